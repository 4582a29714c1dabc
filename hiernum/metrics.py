"""Rank measures that training and evaluation share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def ranks_of(scores: NDArray[np.floating], right: ArrayLike) -> NDArray[np.int64]:
    """The place, from 1, of each row's right column. It goes behind whatever it ties with.

    >>> ranks_of(np.array([[0.9, 0.1], [0.5, 0.5]]), [0, 0]).tolist()
    [1, 2]
    """
    own = scores[np.arange(len(scores)), np.asarray(right)]
    return (~(scores < own[:, None])).sum(axis=1)


def mean_reciprocal_rank(scores: NDArray[np.floating], right: ArrayLike) -> float:
    return float(np.mean(1 / ranks_of(scores, right)))


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """None if either side is constant, since it then has no order."""
    return pearson(midranks(first), midranks(second))


def pearson(first: ArrayLike, second: ArrayLike) -> float | None:
    """None if either side is constant."""
    sides = np.array([first, second], np.float64)
    if not sides.size or not (spans := np.ptp(sides, axis=1, keepdims=True)).all():
        return None
    return float(np.corrcoef(sides / spans)[0, 1])


def kendall(first: ArrayLike, second: ArrayLike) -> float | None:
    """Tau-b, which allows for ties. None if either side is constant."""
    from scipy.stats import kendalltau

    return None if pearson(first, second) is None else float(kendalltau(first, second).statistic)


def midranks(values: ArrayLike) -> NDArray[np.float64]:
    """Places from 1 for the least. Equal values share their places.

    >>> midranks([5, 1, 5]).tolist()
    [2.5, 1.0, 2.5]
    """
    _, groups, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - (counts - 1) / 2)[groups])
