"""Matching two independent descriptions of a rare disease: a trained model beside its base.

    hiernum train DATA/ontologies/hp.obo.gz --out models/hpo
    python benchmarks/diseases.py models/hpo DATA/diseases

The folder holds queries.tsv (Orphanet's findings) and corpus.tsv (OMIM's), each with the columns id and text.
A query's right answer has its id, and goes behind whatever it ties with. The base is run by
sentence-transformers. Intervals are 95%, from a paired bootstrap over the queries. Nothing is trained, fitted
or chosen on these files.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from sentence_transformers import SentenceTransformer

from hiernum import Encoder
from hiernum.cli.output import print_table
from hiernum.metrics import ranks_of


def read(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8", newline="") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["id"]: row["text"] for row in rows}


def ratio(ours: np.ndarray, base: np.ndarray) -> str:
    found = bootstrap((ours, base), lambda a, b: a.mean() / b.mean(), paired=True, method="percentile", rng=0)
    low, high = found.confidence_interval
    return f"{ours.mean() / base.mean():.2f} ({low:.2f} to {high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    asked, corpus = read(arguments.folder / "queries.tsv"), read(arguments.folder / "corpus.tsv")
    queries, documents = list(asked.values()), list(corpus.values())
    right = [list(corpus).index(disease) for disease in asked]

    encoder = Encoder.from_pretrained(arguments.model)
    base = SentenceTransformer(encoder.model.config.base_name)
    scores = {
        "base": base.similarity(base.encode(queries), base.encode(documents)).numpy(),
        "encode": encoder.encode(queries) @ encoder.encode(documents).T,
        "score_matrix": encoder.score_matrix(queries, documents),
    }
    reciprocal = {name: 1 / ranks_of(matrix, right) for name, matrix in scores.items()}
    print(f"{len(queries)} queries, {len(documents)} documents; {encoder}")
    print_table(
        ("scored by", "MRR", "Hits@1", "MRR over the base's"),
        (
            (
                name,
                ranks.mean(),
                np.mean(ranks == 1),
                "" if name == "base" else ratio(ranks, reciprocal["base"]),
            )
            for name, ranks in reciprocal.items()
        ),
    )


if __name__ == "__main__":
    main()
