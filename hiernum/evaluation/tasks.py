"""The two ways to judge a source: by correlation with scored pairs, and by retrieval.

A task turns a source into one value a row, and any subset of those values into figures. Rows are put in an
order of their own, so that no result depends on the order of a file.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common import metrics
from hiernum.evaluation.benchmarks import Benchmark, Retrieval
from hiernum.evaluation.bootstrap import Floats, resampled_mean, resampled_spearman
from hiernum.sources import Source

Rows = NDArray[np.int64]

HITS = (1, 5, 10)
_SCORES_AT_ONCE = 1 << 26


class Task(ABC):
    """`order` has the benchmark's rows, sorted by their content."""

    order: Rows

    @abstractmethod
    def run(self, source: Source) -> Floats:
        """A value for each row of the benchmark; NaN where the source does not cover it."""

    @abstractmethod
    def counted(self, values: Floats, rows: Rows) -> Rows:
        """Those of the rows on which a source is judged."""

    @abstractmethod
    def obstacle(self, values: Floats, rows: Rows) -> str | None:
        """Why these rows give no figure, if they do not."""

    @abstractmethod
    def figures(self, values: Floats, rows: Rows) -> dict[str, Any]:
        """By their names in `Result`."""

    @abstractmethod
    def main(self, values: Floats, rows: Rows) -> float:
        """The figure that intervals and tests are about."""

    @abstractmethod
    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        """(sides, resamples) of the main figure."""


class Correlation(Task):
    """The values are the source's scores. Pairs that it does not cover are left out."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark, self._reference = benchmark, np.asarray(benchmark.scores, np.float64)
        self.order = _sorted_rows(benchmark.first, benchmark.second, self._reference.tolist())

    def run(self, source: Source) -> Floats:
        return source.score(self._benchmark.first, self._benchmark.second)

    def counted(self, values: Floats, rows: Rows) -> Rows:
        return rows[~np.isnan(values[rows])]

    def obstacle(self, values: Floats, rows: Rows) -> str | None:
        if len(rows) < 3:
            return f"it covers {len(rows) or 'none'} of the pairs, and a correlation needs 3"
        if np.ptp(self._reference[rows]) == 0:
            return (
                "the benchmark gives every covered pair the same score, so there is no order to compare with"
            )
        if np.ptp(values[rows]) == 0:
            return f"it gives every pair the same score, {values[rows[0]]:g}, so it has no order"
        return None

    def figures(self, values: Floats, rows: Rows) -> dict[str, Any]:
        measures = (metrics.spearman, metrics.pearson, metrics.kendall)
        return {measure.__name__: measure(values[rows], self._reference[rows]) for measure in measures}

    def main(self, values: Floats, rows: Rows) -> float:
        return metrics.spearman(values[rows], self._reference[rows]) or 0.0

    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        return resampled_spearman(self._reference[rows], [side[rows] for side in sides], seed)


class Ranking(Task):
    """The values are the places of each query's best right answer, behind every wrong one that it ties with.

    A query that the source does not cover counts as a miss. So does one for which all documents tie: its
    place is infinite.
    """

    def __init__(self, benchmark: Retrieval) -> None:
        self._benchmark = benchmark
        answers = [sorted(benchmark.documents[place] for place in own) for own in benchmark.right]
        self.order = _sorted_rows(benchmark.queries, answers)

    def run(self, source: Source) -> Floats:
        queries, documents, right = self._benchmark.queries, self._benchmark.documents, self._benchmark.right
        places = np.full(len(queries), np.nan)
        # A model encodes the documents again for each block, so blocks are as large as memory allows.
        step = max(256, _SCORES_AT_ONCE // len(documents))
        for start in range(0, len(queries), step):
            for row, scores in enumerate(
                source.score_matrix(queries[start : start + step], documents), start
            ):
                own = scores[right[row]]
                if not np.isnan(own).all():
                    best = np.nanmax(own)
                    place = 1 + np.count_nonzero(scores >= best) - np.count_nonzero(own >= best)
                    places[row] = np.inf if place > 1 and (scores == best).all() else place
        return places

    def counted(self, values: Floats, rows: Rows) -> Rows:
        return rows

    def obstacle(self, values: Floats, rows: Rows) -> str | None:
        if np.isnan(values[rows]).all():
            return "it covers no query together with its answer"
        if not np.isfinite(values[rows]).any():
            return "it gives every document the same score, so it has no order"
        return None

    def figures(self, values: Floats, rows: Rows) -> dict[str, Any]:
        return {"mrr": self.main(values, rows), "hits": {k: float(np.mean(values[rows] <= k)) for k in HITS}}

    def main(self, values: Floats, rows: Rows) -> float:
        return float(np.nan_to_num(1 / values[rows]).mean())

    def resampled(self, sides: Sequence[Floats], rows: Rows, seed: int) -> Floats:
        return resampled_mean([np.nan_to_num(1 / side[rows]) for side in sides], seed)


def _sorted_rows(*columns: Sequence[Any]) -> Rows:
    keys = list(zip(*columns, strict=True))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
