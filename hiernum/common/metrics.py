"""Rank measures that training and evaluation share."""

import math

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
    """Tau-b, which allows for ties. None if either side is constant.

    Importing scipy.stats for this would take more time and memory than the rest of an evaluation.
    """
    x, y = (np.unique(np.asarray(side), return_inverse=True)[1] for side in (first, second))
    both = np.unique(x * len(y) + y, return_inverse=True)[1]
    pairs = len(x) * (len(x) - 1) // 2
    apart_x, apart_y, apart = (pairs - int((n := np.bincount(side)) @ (n - 1)) // 2 for side in (x, y, both))
    if not apart_x or not apart_y:
        return None
    return (apart_x + apart_y - apart - 2 * _inversions(y[both.argsort()])) / math.sqrt(apart_x * apart_y)


def _inversions(values: NDArray[np.int64]) -> int:
    """How often a greater value stands before a lesser. Each case is counted at the top bit that differs."""
    count = 0
    for bit in range(int(values.max()).bit_length()):
        grouped = values[np.argsort(values >> bit + 1, kind="stable")]
        groups, ones = grouped >> bit + 1, grouped >> bit & 1
        before = ones.cumsum() - ones
        count += int((before - before[groups.searchsorted(groups)])[ones == 0].sum())
    return count


def midranks(values: ArrayLike) -> NDArray[np.float64]:
    """Places from 1 for the least. Equal values share their places.

    >>> midranks([5, 1, 5]).tolist()
    [2.5, 1.0, 2.5]
    """
    _, groups, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - (counts - 1) / 2)[groups])
