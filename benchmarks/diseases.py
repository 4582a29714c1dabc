"""Matching two independent descriptions of a rare disease: default training on HPO, its control and its base.

    python benchmarks/diseases.py DATA

DATA/diseases holds queries.tsv (Orphanet's findings) and corpus.tsv (OMIM's). A query's right answer has its
id, and goes behind whatever it ties with. The base is run by sentence-transformers. The control has the same
data, steps and seed as hiernum, and no H-ids. Intervals are 95%, from a paired bootstrap over the queries.
Nothing is trained, fitted or chosen on these files, or on STS-B dev, which shows the general ability left.

Models are kept in --models, and one that is already there is not trained again.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from hiernum import Encoder, evaluate, train
from hiernum.cli.output import print_table
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.common.metrics import ranks_of
from hiernum.evaluation.bootstrap import interval, resampled_mean
from hiernum.sources import as_source


@dataclass(frozen=True)
class Diseases:
    queries: list[str]
    documents: list[str]
    right: list[int]

    @classmethod
    def read(cls, data: Path) -> "Diseases":
        asked, corpus = (texts_by_id(data / "diseases" / name) for name in ("queries.tsv", "corpus.tsv"))
        return cls(list(asked.values()), list(corpus.values()), list(map(list(corpus).index, asked)))

    def reciprocal_ranks(self, scores: np.ndarray) -> np.ndarray:
        return 1 / ranks_of(scores, self.right)

    def by_vectors(self, model: Encoder | SentenceTransformer) -> np.ndarray:
        """Both kinds of model give unit vectors."""
        return self.reciprocal_ranks(model.encode(self.queries) @ model.encode(self.documents).T)


def texts_by_id(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8", newline="") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["id"]: row["text"] for row in rows}


def print_comparison(rows: dict[str, np.ndarray]) -> None:
    """Each row holds reciprocal ranks as (seeds, queries). Two of them are named base and control."""
    means = {name: np.mean(ranks, axis=0) for name, ranks in rows.items()}
    resampled = dict(zip(rows, resampled_mean(list(means.values()), seed=0), strict=True))

    def cells(name: str) -> list[str]:
        ratios = [
            "{:.2f} ({:.2f} to {:.2f})".format(
                means[name].mean() / means[other].mean(), *interval(resampled[name] / resampled[other])
            )
            for other in ("base", "control")
        ]
        seeds = " ".join(f"{np.mean(ranks):.3f}" for ranks in rows[name])
        return [
            name,
            "{:.3f} ({:.3f} to {:.3f})".format(means[name].mean(), *interval(resampled[name])),
            *ratios,
            seeds,
        ]

    print_table(("", "MRR", "over the base", "over the control", "by seed"), map(cells, rows))


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path, default=Path("models"))
    return parser


def main() -> None:
    given = arguments(__doc__).parse_args()
    diseases, hpo = Diseases.read(given.data), given.data / "ontologies/hp.obo.gz"
    ours = train(hpo, output_dir=given.models / "hpo", resume=True)
    control = train(hpo, routes="off", output_dir=given.models / "hpo-control", resume=True)
    base = SentenceTransformer(DEFAULT_BASE)
    rows = {
        "base": diseases.by_vectors(base),
        "control": diseases.by_vectors(control),
        "hiernum, encode": diseases.by_vectors(ours),
        "hiernum, score_matrix": diseases.reciprocal_ranks(
            ours.score_matrix(diseases.queries, diseases.documents)
        ),
    }
    print_comparison({name: ranks[None] for name, ranks in rows.items()})
    models = {"base": base, "control": control, "hiernum": ours}
    sources = [as_source(model).named(name) for name, model in models.items()]
    print(evaluate(sources, given.data / "sentences/stsbenchmark/sts-dev.csv"))


if __name__ == "__main__":
    main()
