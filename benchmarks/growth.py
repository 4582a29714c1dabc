"""How the time of each command grows: on a small input, a usual one, and one ten times as large.

    python benchmarks/growth.py

The inputs are made up, and none was used in tuning. Times are CPU seconds from start to exit. The model
is a static export, so that the network's time, which speed.py gives, hides nothing. Growth is that of the
time beyond the small input's, so 10 is linear.
"""

import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum import Encoder
from hiernum.cli.output import print_table

SIZES = 100, 10_000, 100_000
# Each file has that many concepts, texts, pairs or words.
COMMANDS = [
    "inspect tree.txt --out numbered.ttl",
    "tag tree.txt --file texts.txt --out tags.csv",
    "encode ../model texts.txt --out vectors.npy",
    "score ../model --pairs pairs.csv --out scores.csv",
    "link ../model --file words.txt --out links.csv",
    "evaluate a.vec tree.txt --benchmark pairs.csv",
    "geometry a.vec",
    "save-scores a.vec --pairs pairs.csv --out saved.csv",
    "fuse a.vec b.vec --benchmark pairs.csv --out fused",
    "align tree.txt other.txt --out matches.tsv",
]


def write_inputs(folder: Path, size: int) -> None:
    rng, words = random.Random(size), set()
    while len(words) < size:
        words.add("".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4)))
    words = rng.sample(sorted(words), size)
    paths = words[:1]
    for place in range(1, size):
        paths.append(f"{paths[rng.randrange(place // 8, place // 4 + 1)]} > {words[place]}")
    others = ["attack", "refugee", "the", "no", "parliament", "and"] * (size // 20)
    pool = words + others
    files = {
        "tree.txt": paths,
        "other.txt": [path.replace("ka", "ca") for path in paths if rng.random() < 0.9],
        "words.txt": words,
        "texts.txt": [" ".join(rng.choices(pool, k=12)) + "." for _ in words],
        "pairs.csv": [
            "word1,word2,score",
            *(f"{w},{rng.choice(words)},{rng.random():.3f}" for w in words),
        ],
    }
    for name in ("a.vec", "b.vec"):
        files[name] = [" ".join([word, *(f"{rng.gauss():.2f}" for _ in range(30))]) for word in words]
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def cpu_seconds(command: str, folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [sys.executable, "-m", "hiernum", *command.split()], cwd=folder, check=True, capture_output=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    with TemporaryDirectory() as scratch:
        Encoder.from_ontology().export(Path(scratch, "model"), "static")
        folders = [Path(scratch, str(size)) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            folder.mkdir()
            write_inputs(folder, size)
        rows = []
        for command in COMMANDS:
            small, usual, large = (cpu_seconds(command, folder) for folder in folders)
            growth = (large - small) / max(usual - small, 0.05)
            rows.append([command.split()[0], *(f"{one:.1f}" for one in (small, usual, large)), round(growth)])
            print(*rows[-1], file=sys.stderr)
    print_table(("command", *(f"{size:,}" for size in SIZES), "growth"), rows)


if __name__ == "__main__":
    main()
