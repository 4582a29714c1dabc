"""Time and memory for a made-up OBO ontology of 40,000 and of 400,000 concepts, each in a new process.

    python benchmarks/scaling.py

As in SNOMED CT, many concepts have several parents, which are near relatives of each other. Each
figure is the best of three runs. Growth in step with the input is a ratio near that of the sizes, times that
of the ancestors a concept, since the larger ontology is also deeper.
"""

import argparse
import random
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from hiernum import Ontology
from hiernum.common.terminal import format_table


def write_ontology(path: Path, count: int) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        file.write("format-version: 1.2\n")
        for term in range(count):
            file.write(f'\n[Term]\nid: X:{term:07}\nname: concept {term}\ndef: "The concept at {term}." []\n')
            file.write(f'synonym: "notion {term}" EXACT []\n')
            first = (term - 1) // 4
            others = (max(0, first - rng.randint(1, 20)) for _ in range(rng.choice((0, 0, 0, 1, 2))))
            file.writelines(f"is_a: X:{parent:07}\n" for parent in sorted({first, *others}) if term)


def measure(path: Path) -> dict[str, float]:
    times = [perf_counter()]
    ontology = Ontology.load(path)
    times.append(perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    ids = random.Random(0).sample(ontology.ids, 2000)
    ontology.similarity_matrix(ids, ids)
    times.append(perf_counter())
    ontology.save(path.with_suffix(".json"))
    times.append(perf_counter())
    Ontology.load(path.with_suffix(".json"))
    times.append(perf_counter())
    steps = "load, s", "2,000 x 2,000 similarities, s", "save, s", "load the snapshot, s"
    return {step: times[place + 1] - times[place] for place, step in enumerate(steps)} | {
        "peak memory of loading, MB": peak,
        "ancestors a concept": len(ontology.ancestry[1]) / len(ontology),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[40_000, 400_000])
    sizes = parser.parse_args().sizes
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.obo") for size in sizes]
        for path, size in zip(paths, sizes, strict=True):
            write_ontology(path, size)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            runs = list(pool.map(measure, paths * 3))
    best = {
        step: [min(run[step] for run in runs[i :: len(sizes)]) for i in range(len(sizes))] for step in runs[0]
    }
    lines = [(step, *values, f"{values[-1] / values[0]:.1f}") for step, values in best.items()]
    print(format_table(("concepts", *(f"{size:,}" for size in sizes), "ratio"), lines))


if __name__ == "__main__":
    main()
