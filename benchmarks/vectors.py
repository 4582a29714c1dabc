"""Time and memory to load word vectors from text and score three benchmarks, beside gensim.

    python benchmarks/vectors.py DATA [--words 400000] [--width 300] [--rounds 1]

DATA holds the files of WordSim-353, MEN and SimLex-999. The vectors are made up: normal numbers with five
significant digits, as in GloVe's files, for the benchmarks' words scattered among others. Each side is a
whole process, from its start to its exit, and the best of the rounds counts. hiernum runs as
`hiernum evaluate`, which also computes Kendall's tau and the bootstrap intervals. Peak memory is the
process's greatest resident size, so this needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from hiernum.cli.output import print_table
from hiernum.evaluation.published import fetch, find_published

HIERNUM = "from hiernum.cli import main; main()"
GENSIM = """
import json, sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1])
found = [vectors.evaluate_word_pairs(file, restrict_vocab=len(vectors))[1][0] for file in sys.argv[2:]]
print(json.dumps({"results": [{"spearman": value} for value in found]}))
"""


def write_vectors(path: Path, benchmarks: list[Path], count: int, width: int) -> None:
    random = np.random.default_rng(0)
    real = sorted({word for file in benchmarks for line in file.open() for word in line.lower().split()[:2]})
    words = random.permutation(real + [f"word{n}" for n in range(count - len(real))])
    numbers = np.array([f"{value:.5g}" for value in random.normal(0, 0.35, 1 << 16)], object)
    with path.open("w") as stream:
        print(len(words), width, file=stream)
        for word in words:
            print(word, " ".join(numbers[random.integers(len(numbers), size=width)]), file=stream)


def run(*arguments: object) -> tuple[float, float, float, list[float]]:
    """Seconds on the clock and on the processor, peak megabytes, and each benchmark's Spearman."""
    start = perf_counter()
    with subprocess.Popen([sys.executable, "-c", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        results = json.load(process.stdout)["results"]
        usage = os.wait4(process.pid, 0)[2]
    spent = perf_counter() - start, usage.ru_utime + usage.ru_stime
    return *spent, usage.ru_maxrss * 1024 / 1e6, [result["spearman"] for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--width", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    files = [fetch(find_published(name), options.data) for name in ("ws353", "men", "simlex")]
    with TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        write_vectors(path, files, options.words, options.width)
        print(f"{options.words:,} vectors of {options.width} numbers, {path.stat().st_size / 1e6:,.0f} MB")
        command = "evaluate", path, "--json", *(f"--benchmark={file}" for file in files)
        rounds = [(run(HIERNUM, *command), run(GENSIM, path, *files)) for _ in range(options.rounds)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    rows = [
        (name, f"{seconds:.1f}", f"{processor:.1f}", f"{memory:.0f}")
        for name, (seconds, processor, memory, _) in (
            ("hiernum", ours),
            (f"gensim {version('gensim')}", theirs),
        )
    ]
    ratios = (f"{peer / own:.2f}x" for own, peer in zip(ours[:3], theirs[:3], strict=True))
    print_table(("", "seconds", "processor seconds", "peak MB"), [*rows, ("gensim / hiernum", *ratios)])
    print(f"Greatest difference in Spearman: {np.abs(np.subtract(ours[3], theirs[3])).max():.1e}")


if __name__ == "__main__":
    main()
