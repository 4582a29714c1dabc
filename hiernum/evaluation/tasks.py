"""The two ways to evaluate a source: correlation with scored pairs, and retrieval.

A task turns a source into one value for each row, and any subset of those values into metrics. Rows are
sorted by content, so that no result depends on the order of a file.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.metrics import kendall, pearson, spearman
from hiernum.evaluation.benchmarks import Benchmark, Retrieval
from hiernum.evaluation.bootstrap import Floats, resampled_mean, resampled_spearman
from hiernum.sources import Source

Rows = NDArray[np.int64]

HITS = (1, 5, 10)
_SCORES_AT_ONCE = 1 << 26


class Task(ABC):
    """A way to evaluate sources on one benchmark. `order` has its row indices, sorted by content."""

    order: Rows

    @abstractmethod
    def run(self, source: Source) -> Floats:
        """Return one value for each row, of shape (rows,). NaN means that the source does not cover it."""

    @abstractmethod
    def counted_rows(self, values: Floats, rows: Rows) -> Rows:
        """Return those of the rows that count towards the source's metrics."""

    @abstractmethod
    def why_unscorable(self, values: Floats, rows: Rows) -> str | None:
        """Return the reason why these rows give no metric, or None if they give one."""

    @abstractmethod
    def metrics(self, values: Floats, rows: Rows) -> dict[str, Any]:
        """Return all the metrics on these rows, keyed by their fields in `Result`."""

    @abstractmethod
    def main_metric(self, values: Floats, rows: Rows) -> float:
        """Return the metric that the intervals and tests are about."""

    @abstractmethod
    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        """Return the main metric on each bootstrap resample, of shape (sides, resamples)."""


class Correlation(Task):
    """Correlation with gold scores. A row's value is the source's score. Uncovered pairs are left out."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark, self._reference = benchmark, np.asarray(benchmark.scores, np.float64)
        self.order = _sorted_rows(benchmark.first, benchmark.second, self._reference.tolist())

    def run(self, source: Source) -> Floats:
        return source.score(self._benchmark.first, self._benchmark.second)

    def counted_rows(self, values: Floats, rows: Rows) -> Rows:
        return rows[~np.isnan(values[rows])]

    def why_unscorable(self, values: Floats, rows: Rows) -> str | None:
        if len(rows) < 3:
            return f"it covers {len(rows) or 'none'} of the pairs, and a correlation needs 3"
        if np.ptp(self._reference[rows]) == 0:
            return (
                "the benchmark gives every covered pair the same score, so there is no order to compare with"
            )
        if np.ptp(values[rows]) == 0:
            return f"it gives every pair the same score, {values[rows[0]]:g}, so it has no order"
        return None

    def metrics(self, values: Floats, rows: Rows) -> dict[str, Any]:
        measures = (spearman, pearson, kendall)
        return {measure.__name__: measure(values[rows], self._reference[rows]) for measure in measures}

    def main_metric(self, values: Floats, rows: Rows) -> float:
        return spearman(values[rows], self._reference[rows]) or 0.0

    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        return resampled_spearman(self._reference[rows], [side[rows] for side in sides], seed)


class Ranking(Task):
    """Retrieval. A query's value is the rank of its best relevant document, with ties broken against it.

    A query that the source does not cover counts as a miss. So does one for which all documents tie: its rank
    is infinite.
    """

    def __init__(self, benchmark: Retrieval) -> None:
        self._benchmark = benchmark
        answers = [sorted(benchmark.documents[place] for place in own) for own in benchmark.right]
        self.order = _sorted_rows(benchmark.queries, answers)

    def run(self, source: Source) -> Floats:
        queries, documents, right = self._benchmark.queries, self._benchmark.documents, self._benchmark.right
        ranks = np.full(len(queries), np.nan)
        # Speed trick: a model encodes the documents anew for each block, so blocks are as large as fits.
        step = max(256, _SCORES_AT_ONCE // len(documents))
        for start in range(0, len(queries), step):
            for row, scores in enumerate(
                source.score_matrix(queries[start : start + step], documents), start
            ):
                own = scores[right[row]]
                if not np.isnan(own).all():
                    best = np.nanmax(own)
                    rank = 1 + np.count_nonzero(scores >= best) - np.count_nonzero(own >= best)
                    ranks[row] = np.inf if rank > 1 and (scores == best).all() else rank
        return ranks

    def counted_rows(self, values: Floats, rows: Rows) -> Rows:
        return rows

    def why_unscorable(self, values: Floats, rows: Rows) -> str | None:
        if np.isnan(values[rows]).all():
            return "it covers no query together with its answer"
        if not np.isfinite(values[rows]).any():
            return "it gives every document the same score, so it has no order"
        return None

    def metrics(self, values: Floats, rows: Rows) -> dict[str, Any]:
        return {
            "mrr": self.main_metric(values, rows),
            "hits": {k: float(np.mean(values[rows] <= k)) for k in HITS},
        }

    def main_metric(self, values: Floats, rows: Rows) -> float:
        return float(np.nan_to_num(1 / values[rows]).mean())

    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        return resampled_mean([np.nan_to_num(1 / side[rows]) for side in sides], seed)


def _sorted_rows(*columns: Sequence[Any]) -> Rows:
    keys = list(zip(*columns, strict=True))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
