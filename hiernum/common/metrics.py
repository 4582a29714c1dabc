"""Ranks and correlations, shared by training, evaluation and fusion."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def ranks_of(scores: NDArray[np.floating], targets: ArrayLike) -> NDArray[np.int64]:
    """Return the rank, from 1, of each row's target column in (rows, columns) scores. Ties rank it last.

    >>> ranks_of(np.array([[0.9, 0.1], [0.5, 0.5]]), [0, 0]).tolist()
    [1, 2]
    """
    target_scores = scores[np.arange(len(scores)), np.asarray(targets)]
    return (~(scores < target_scores[:, None])).sum(axis=1)


def mean_reciprocal_rank(scores: NDArray[np.floating], targets: ArrayLike) -> float:
    return float(np.mean(1 / ranks_of(scores, targets)))


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Spearman's rank correlation, or None if either side is constant."""
    return pearson(midranks(first), midranks(second))


def pearson(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Pearson's correlation, or None if either side is constant."""
    sides = np.array([first, second], np.float64)
    if not sides.size or not (spans := np.ptp(sides, axis=1, keepdims=True)).all():
        return None
    return float(np.corrcoef(sides / spans)[0, 1])


def kendall(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Kendall's tau-b, which allows for ties, or None if either side is constant."""
    if any(len(np.unique(np.asarray(side))) < 2 for side in (first, second)):
        return None
    # Speed trick: scipy.stats is slow to import, so only callers of this function pay for it.
    from scipy.stats import kendalltau

    return float(kendalltau(first, second).statistic)


def midranks(values: ArrayLike) -> NDArray[np.float64]:
    """Rank values in ascending order from 1. Tied values get their average rank, and NaN stays NaN.

    >>> midranks([5, 1, 5]).tolist()
    [2.5, 1.0, 2.5]
    """
    _, groups, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - (counts - 1) / 2)[groups])
