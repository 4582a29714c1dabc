"""What an ontology adds on texts that people wrote: an untrained encoder beside its plain base.

    python benchmarks/free_text.py DATA [--dev] [--only NAME ...]

Each folder of DATA/free-text has texts that people labelled with an ontology's concepts. Each text that has
a concept is a query against the others of its file, and the right answers share a concept with it. These
labels come from the ontology, and favour it. Two sets are judged without it, and have no development part:
which job titles are alike, and clinicians' ratings of pairs of terms.

The measure is mean average precision (MAP), or Spearman for the ratings. A ratio is over the base, with a 95%
interval from a paired bootstrap over the queries or pairs. The base is run by sentence-transformers.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer
from sklearn.metrics import average_precision_score

from hiernum import Encoder
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.common.files import read_bytes
from hiernum.common.metrics import spearman
from hiernum.common.terminal import format_table
from hiernum.evaluation.bootstrap import interval, resampled_mean, resampled_spearman

LABELLED = ["cve-cwe", "attack-ttp", "products-gs1", "jobbert-esco", "esco-skills", "hpo-exam", "eu-eurovoc"]
JUDGED = ["job-titles", "ehr-rel"]


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_bytes(path).decode().split("\n")[1:] if line]


class Comparison:
    """Measures the base's cosine, the cosine of `encode`, and `score`, in that order."""

    def __init__(self, data: Path, base: str) -> None:
        self._folder, self._base = data / "free-text", SentenceTransformer(base)
        files = {name: self._folder / name / "concepts.tsv.gz" for name in LABELLED}
        files |= dict.fromkeys(["hpo-exam", "ehr-rel"], data / "ontologies/hp.obo.gz")
        self._ontologies = files | {"job-titles": files["jobbert-esco"]}
        self._encoder = cache(lambda file: Encoder.from_ontology(file, base))

    def alike_texts(self, name: str, part: str) -> list[object]:
        rows = [row for row in rows_of(self._folder / name / f"{part}.tsv.gz") if row[2]]
        texts, concepts = [row[1] for row in rows], [set(row[2].split("|")) for row in rows]
        right = np.array([[not own.isdisjoint(other) for other in concepts] for own in concepts])
        return self._retrieval(name, texts, texts, right, ~np.eye(len(texts), dtype=bool))

    def job_titles(self) -> list[object]:
        titles = [title for (title,) in rows_of(self._folder / "job-titles/corpus.tsv.gz")]
        pairs = set(map(tuple, rows_of(self._folder / "job-titles/relevant.tsv.gz")))
        queries = sorted({query for query, _ in pairs})
        right = np.array([[(query, title) in pairs for title in titles] for query in queries])
        return self._retrieval("job-titles", queries, titles, right, np.ones_like(right))

    def rated_pairs(self) -> list[object]:
        first, second, ratings = zip(*rows_of(self._folder / "ehr-rel/pairs.tsv.gz"), strict=True)
        encoder, gold = self._encoder(self._ontologies["ehr-rel"]), np.array(ratings, float)
        sides = [np.vecdot(a, b) for a, b in self._vectors(encoder, list(first), list(second))]
        sides.append(encoder.score(first, second))
        values = [spearman(side, gold) for side in sides]
        return _row("ehr-rel", values, resampled_spearman(gold, sides, seed=0))

    def _retrieval(
        self, name: str, queries: list[str], documents: list[str], right: np.ndarray, ranked: np.ndarray
    ) -> list[object]:
        """`right` and `ranked` are (queries, documents): the right answers, and those that take part."""
        encoder = self._encoder(self._ontologies[name])
        matrices = [a @ b.T for a, b in self._vectors(encoder, queries, documents)]
        matrices.append(encoder.score_matrix(queries, documents))
        asked = np.flatnonzero((right & ranked).any(axis=1))
        precisions = [
            [average_precision_score(right[row, ranked[row]], scores[row, ranked[row]]) for row in asked]
            for scores in matrices
        ]
        return _row(name, np.mean(precisions, axis=1).tolist(), resampled_mean(precisions, seed=0))

    def _vectors(self, encoder: Encoder, first: list[str], second: list[str]) -> Iterator[list[np.ndarray]]:
        """Yield both sides' unit vectors by the base, and then by the encoder."""
        texts = first if first is second else first + second
        for vectors in self._base.encode(texts, normalize_embeddings=True), encoder.encode(texts):
            yield [vectors[: len(first)], vectors[-len(second) :]]


def _row(name: str, values: list[float], resampled: np.ndarray) -> list[object]:
    row: list[object] = [name, values[0]]
    for value, own in zip(values[1:], resampled[1:], strict=True):
        row += value, "{:.2f} ({:.2f} to {:.2f})".format(value / values[0], *interval(own / resampled[0]))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with free-text/ and ontologies/hp.obo.gz")
    parser.add_argument(
        "--dev", action="store_true", help="measure the development files, not the test files"
    )
    parser.add_argument("--only", nargs="+", choices=LABELLED + JUDGED, default=LABELLED + JUDGED)
    parser.add_argument("--base", default=DEFAULT_BASE)
    given = parser.parse_args()
    comparison = Comparison(given.data, given.base)
    part = "dev" if given.dev else "test"
    rows = [comparison.alike_texts(name, part) for name in LABELLED if name in given.only]
    if not given.dev:
        judged = zip(JUDGED, (comparison.job_titles, comparison.rated_pairs), strict=True)
        rows += [measure() for name, measure in judged if name in given.only]
    print(format_table(("set", "base", "encode", "ratio", "score", "ratio"), rows))


if __name__ == "__main__":
    main()
