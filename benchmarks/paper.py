"""Kashirin's experiment: distilbert-base-cased with an ontology of political news, on the news of STS-B.

    python benchmarks/paper.py DATA

The models learn from the bundled ontology and the news pairs of the training set, with the same data, steps
and seed. They are scored on the news pairs of the test set, and on the third of those that people found least
alike. "paper" is training/paper.toml, "hiernum" the defaults, and the control has no H-ids.
"""

from pathlib import Path

import numpy as np
from diseases import arguments

from hiernum import evaluate, train
from hiernum.evaluation import Benchmark
from hiernum.sources import as_source
from hiernum.tables import read_pairs

BASE = "distilbert/distilbert-base-cased"
SETTINGS = {
    "control": {"routes": "off"},
    "paper": {"config": Path(__file__).parents[1] / "training/paper.toml"},
    "hiernum": {},
}


def news(path: Path) -> list[tuple[str, str, float]]:
    pairs = read_pairs(path)
    rows = zip(pairs.first, pairs.second, pairs.scores.tolist(), strict=True)
    return [row for row, genre in zip(rows, pairs.extra["1"], strict=True) if genre == "main-news"]


def benchmark(name: str, rows: list[tuple[str, str, float]]) -> Benchmark:
    first, second, scores = zip(*rows, strict=True)
    return Benchmark(name=name, first=list(first), second=list(second), scores=np.array(scores))


def main() -> None:
    given = arguments(__doc__).parse_args()
    training, test = (
        news(given.data / f"sentences/stsbenchmark/sts-{part}.csv") for part in ("train", "test")
    )
    models = {"untrained": BASE} | {
        name: train(
            base=BASE, pairs=training, output_dir=given.models / f"news-{name}", resume=True, **settings
        )
        for name, settings in SETTINGS.items()
    }
    least = sorted(test, key=lambda row: row[2])[: len(test) // 3]
    sources = [as_source(model).named(name) for name, model in models.items()]
    print(evaluate(sources, [benchmark("all", test), benchmark("least similar third", least)]))


if __name__ == "__main__":
    main()
