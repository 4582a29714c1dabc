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
    from scipy.stats import spearmanr

    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(spearmanr(first, second).statistic)
