"""The arithmetic of votes. Voters are rows and items columns; NaN is a voter's abstention.

No result here depends on the order of the voters, even in its last digit.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.errors import HiernumError

Floats = NDArray[np.floating]

# Reciprocal-rank fusion's usual constant, which keeps the very first places from deciding alone.
RECIPROCAL_OFFSET = 60
_FINEST_WEIGHT = 1 << 20
# Speed trick: this many comparisons at a time stay in the processor's cache.
_BLOCK_CELLS = 1 << 18


def as_weights(weights: Any, count: int) -> NDArray[np.float64]:
    """Check that there is one weight for each of `count` voters, and return them. None gives all 1."""
    try:
        values = np.ones(count) if weights is None else np.array(weights, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != (count,) or not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise HiernumError(
            f"Expected {count} weights, none below 0 and not all 0, but got {weights!r:.80}. "
            "Give one number for each source, in their order."
        )
    return values


def whole_weights(weights: Floats) -> NDArray[np.int64]:
    """Return integer weights in the same proportions, so that a tied vote is exactly tied.

    >>> whole_weights(np.array([0.1, 0.2, 0.3])).tolist()
    [1, 2, 3]
    """
    shares = weights / weights.max()
    scale = math.lcm(*(Fraction(share).limit_denominator(_FINEST_WEIGHT).denominator for share in shares))
    return np.rint(shares * min(scale, _FINEST_WEIGHT)).astype(np.int64)


def orders(scores: Floats) -> bool:
    """Return whether one voter's scores, of shape (items,), rank any item above another."""
    return len(np.unique(scores[~np.isnan(scores)])) > 1


def weighted_mean(points: Floats, weights: Floats) -> NDArray[np.float64]:
    """Average points of shape (voters, items) over the voters that cover each item. NaN if none does."""
    whole = whole_weights(weights)
    known = ~np.isnan(points)
    terms = np.where(known, points, 0) * whole[:, None]
    terms.sort(axis=0)
    with np.errstate(invalid="ignore"):
        return terms.sum(axis=0) / (whole @ known)


def standardised(scores: Floats, reference: Floats) -> NDArray[np.float64]:
    """Return one voter's z-scores, by the mean and standard deviation of its `reference` scores."""
    known = np.sort(reference[~np.isnan(reference)])
    if not known.size or known[0] == known[-1]:
        return np.where(np.isnan(scores), np.nan, 0.0)
    return (scores - known.mean()) / known.std()


def reciprocal(below: Floats, count: int) -> Floats:
    """Return the reciprocal-rank points of items that each outrank `below` of `count` items."""
    return 1 / (RECIPROCAL_OFFSET + count - below)


def margins(left: Floats, right: Floats, whole: NDArray[np.int64]) -> NDArray[np.signedinteger]:
    """Return the pairwise margins, of shape (left items, right items).

    `left` and `right` are scores of shape (voters, items), and `whole` has the voters' integer weights. A
    margin is the weight that prefers the left item, less the weight that prefers the right one.
    """
    kind = np.min_scalar_type(-1 - int(whole.sum()))
    total = np.zeros((left.shape[1], right.shape[1]), kind)
    for own, others, weight in zip(left[:, :, None], right, whole.astype(kind), strict=True):
        vote = (own > others).view(np.int8) - (own < others).view(np.int8)
        total += vote if weight == 1 else vote * weight
    return total


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Cut the rows into slices whose `margins` take a bounded amount of memory."""
    size = max(1, _BLOCK_CELLS // max(columns, 1))
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
