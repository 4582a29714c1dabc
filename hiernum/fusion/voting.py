"""Rank aggregation over a table of scores.

Each method maps (voters, items) scores to (items,) scores. Higher is better, and NaN is an abstention. An
item on which every voter abstains gets NaN, and is not ranked.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiernum.common.metrics import kendall, midranks
from hiernum.errors import HiernumError
from hiernum.sources.votes import (
    Floats,
    as_weights,
    blocks,
    margins,
    reciprocal,
    standardised,
    weighted_mean,
    whole_weights,
)

Float64Array = NDArray[np.float64]

MAX_CYCLE_ITEMS = 10_000


@dataclass(frozen=True, eq=False)
class Ballots:
    """A validated table of scores, without the voters of weight 0 and the items that nobody covers.

    Attributes:
        scores: (voters, covered items).
        weights: (voters,).
        covered: (all items,) marks the items that were kept.
    """

    scores: Float64Array
    weights: Float64Array
    covered: NDArray[np.bool_]

    @classmethod
    def of(cls, scores: Any, weights: ArrayLike | None) -> "Ballots":
        """Validate a user's scores and weights."""
        try:
            table = np.asarray(scores, np.float64)
        except (TypeError, ValueError):
            table = np.empty(0)
        if table.ndim != 2 or not len(table):
            raise HiernumError(
                "Expected a table of numbers with a row for each voter and a column for each item, "
                f"not {scores!r:.60}. Write NaN where a voter does not cover an item."
            )
        if np.isinf(table).any():
            raise HiernumError("A score is infinite. Give a number, or NaN where a voter has no opinion.")
        checked = as_weights(weights, len(table))
        voting = whole_weights(checked) > 0
        covered = np.asarray(~np.isnan(table[voting]).all(axis=0))
        return cls(table[voting].compress(covered, axis=1), checked[voting], covered)

    @property
    def size(self) -> int:
        return self.scores.shape[1]

    @cached_property
    def integer_weights(self) -> NDArray[np.int64]:
        """Return the weights as integers, so that majorities are counted exactly."""
        return whole_weights(self.weights)

    @cached_property
    def below(self) -> Float64Array:
        """Return how many items each voter ranks below each item, as (voters, covered items).

        Ties share their mean rank. The ranks of a voter that covers few items are stretched over the full
        range.
        """
        counts = (~np.isnan(self.scores)).sum(axis=1, keepdims=True).clip(min=1)
        return (np.array([midranks(row) for row in self.scores]) - 0.5) * self.size / counts - 0.5

    @cached_property
    def ranks32(self) -> Floats:
        """Return `below` in float32, unless there are too many items for float32 to tell the ranks apart."""
        # Speed trick: float32 compares twice as fast.
        return self.below.astype(np.float32) if self.size < 1 << 22 else self.below

    def wins(self) -> Float64Array:
        """Return Copeland's scores, as (covered items,)."""
        net = np.zeros(self.size, np.int64)
        # Speed trick: margins are antisymmetric, so each block is compared only with the items from it on.
        for block in blocks(self.size, self.size):
            votes = np.sign(
                margins(self.ranks32[:, block], self.ranks32[:, block.start :], self.integer_weights)
            )
            net[block] += votes.sum(axis=1, dtype=np.int32)
            net[block.stop :] -= votes[:, len(votes) :].sum(axis=0, dtype=np.int32)
        return (self.size - 1 + net) / 2

    def total(self, points: Floats) -> Float64Array:
        """Sum (voters, covered items) points by weight, as (all items,). An abstention counts as the mean."""
        return self.with_uncovered(weighted_mean(points, self.weights) * np.sort(self.weights).sum())

    def with_uncovered(self, values: Floats) -> Float64Array:
        """Expand (covered items,) values to (all items,), with NaN for the rest."""
        result = np.full(len(self.covered), np.nan)
        result[self.covered] = values
        return result


def borda(scores: ArrayLike, weights: ArrayLike | None = None) -> Float64Array:
    """Score items by the Borda count: each voter gives n - k points to the item that it ranks k-th of n.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.

    Returns:
        (items,) the weighted sum of the points, or NaN for an item that no voter covers.

    >>> borda([[4, 3, 2, 1], [2, 1, 3, 4], [3, 2, 1, 4]]).tolist()
    [6.0, 3.0, 3.0, 6.0]
    """
    ballots = Ballots.of(scores, weights)
    return ballots.total(ballots.below)


def copeland(scores: ArrayLike, weights: ArrayLike | None = None) -> Float64Array:
    """Score items by Copeland's method: 1 for each item beaten by a majority, and a half for each draw.

    Time is quadratic in the number of items, and memory is linear.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.

    Returns:
        (items,) the points, or NaN for an item that no voter covers.

    >>> copeland([[4, 3, 2, 1], [2, 1, 3, 4], [3, 2, 1, 4]]).tolist()
    [2.0, 1.0, 0.0, 3.0]
    """
    ballots = Ballots.of(scores, weights)
    return ballots.with_uncovered(ballots.wins())


def rrf(scores: ArrayLike, weights: ArrayLike | None = None) -> Float64Array:
    """Score items by reciprocal rank fusion: each voter gives 1 / (60 + k) to the item that it ranks k-th.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.

    Returns:
        (items,) the weighted sum of the points, or NaN for an item that no voter covers.
    """
    ballots = Ballots.of(scores, weights)
    return ballots.total(reciprocal(ballots.below, ballots.size))


def zscore(scores: ArrayLike, weights: ArrayLike | None = None) -> Float64Array:
    """Score items by summing each voter's standardised scores.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.

    Returns:
        (items,) the weighted sum, or NaN for an item that no voter covers.
    """
    ballots = Ballots.of(scores, weights)
    return ballots.total(np.array([standardised(row, row) for row in ballots.scores]))


def condorcet_cycles(scores: ArrayLike, weights: ArrayLike | None = None) -> int:
    """Count the triples of items in which, by a majority, A beats B, B beats C and C beats A.

    More than 10,000 items are refused.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.

    >>> condorcet_cycles([[3, 2, 1], [1, 3, 2], [2, 1, 3]])
    1
    """
    ballots = Ballots.of(scores, weights)
    if ballots.size > MAX_CYCLE_ITEMS:
        raise HiernumError(
            f"Cycles are counted in up to {MAX_CYCLE_ITEMS:,} items, not {ballots.size:,}. Give a sample."
        )
    beats = (margins(ballots.ranks32, ballots.ranks32, ballots.integer_weights) > 0).astype(np.float32)
    return int(np.sum(beats @ beats * beats.T, dtype=np.float64)) // 3


def disagreement(first: ArrayLike, second: ArrayLike) -> float:
    """Return the share of item pairs that two rankings order oppositely: the normalised Kendall distance.

    A tie on either side is no disagreement. Items with a NaN on either side are left out.

    Args:
        first: (items,) scores.
        second: (items,) other scores of the same items.

    >>> disagreement([1, 2, 3, 4], [1, 1, 4, 3]) == 1 / 6
    True
    """
    both = Ballots.of([first, second], None).scores
    left, right = both[:, ~np.isnan(both).any(axis=0)]
    # Each side's ties are broken by the other, which leaves only the real reversals.
    order = right[np.lexsort((right, left))].argsort(kind="stable")
    if (tau := kendall(np.arange(len(order)), order)) is None:
        return 0.0
    comparisons = len(order) * (len(order) - 1) // 2
    return round((1 - tau) / 2 * comparisons) / comparisons
