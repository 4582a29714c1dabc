"""Voting over a table of scores.

Each method takes (voters, items) scores, where higher is better and NaN an abstention, and gives (items,)
scores in the same sense. An item on which every voter abstains gets NaN, and takes no place.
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

Result = NDArray[np.float64]

MOST_CYCLE_ITEMS = 10_000


@dataclass(frozen=True, eq=False)
class Ballots:
    """Checked scores, without the voters of weight 0, and without the items that are not `covered`."""

    scores: Result
    weights: Result
    covered: NDArray[np.bool_]

    @classmethod
    def of(cls, scores: Any, weights: ArrayLike | None) -> "Ballots":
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
    def whole(self) -> NDArray[np.int64]:
        return whole_weights(self.weights)

    @cached_property
    def below(self) -> Result:
        """How many items each voter puts below each. One that covers few has its places spread over all."""
        counts = (~np.isnan(self.scores)).sum(axis=1, keepdims=True).clip(min=1)
        return (np.array([midranks(row) for row in self.scores]) - 0.5) * self.size / counts - 0.5

    @cached_property
    def narrow(self) -> Floats:
        """The same orders in float32, which compares twice as fast, if that can tell the places apart."""
        return self.below.astype(np.float32) if self.size < 1 << 22 else self.below

    def wins(self) -> Result:
        """Copeland's scores. Each two items are compared once."""
        net = np.zeros(self.size, np.int64)
        for block in blocks(self.size, self.size):
            votes = np.sign(margins(self.narrow[:, block], self.narrow[:, block.start :], self.whole))
            net[block] += votes.sum(axis=1, dtype=np.int32)
            net[block.stop :] -= votes[:, len(votes) :].sum(axis=0, dtype=np.int32)
        return (self.size - 1 + net) / 2

    def total(self, points: Floats) -> Result:
        """The weighted sum. A voter that abstains is taken to give what the others give on average."""
        return self.spread(weighted_mean(points, self.weights) * np.sort(self.weights).sum())

    def spread(self, values: Floats) -> Result:
        result = np.full(len(self.covered), np.nan)
        result[self.covered] = values
        return result


def borda(scores: ArrayLike, weights: ArrayLike | None = None) -> Result:
    """Place k of n gets n - k points.

    >>> borda([[4, 3, 2, 1], [2, 1, 3, 4], [3, 2, 1, 4]]).tolist()
    [6.0, 3.0, 3.0, 6.0]
    """
    ballots = Ballots.of(scores, weights)
    return ballots.total(ballots.below)


def copeland(scores: ArrayLike, weights: ArrayLike | None = None) -> Result:
    """A point for each item that a majority puts below, and half for each draw. Memory is linear.

    >>> copeland([[4, 3, 2, 1], [2, 1, 3, 4], [3, 2, 1, 4]]).tolist()
    [2.0, 1.0, 0.0, 3.0]
    """
    ballots = Ballots.of(scores, weights)
    return ballots.spread(ballots.wins())


def rrf(scores: ArrayLike, weights: ArrayLike | None = None) -> Result:
    """Reciprocal-rank fusion: place k gets 1 / (60 + k) points."""
    ballots = Ballots.of(scores, weights)
    return ballots.total(reciprocal(ballots.below, ballots.size))


def zscore(scores: ArrayLike, weights: ArrayLike | None = None) -> Result:
    """The sum of the standardised scores."""
    ballots = Ballots.of(scores, weights)
    return ballots.total(np.array([standardised(row, row) for row in ballots.scores]))


def condorcet_cycles(scores: ArrayLike, weights: ArrayLike | None = None) -> int:
    """How many triples of items have A beat B, B beat C, and C beat A by a majority.

    >>> condorcet_cycles([[3, 2, 1], [1, 3, 2], [2, 1, 3]])
    1
    """
    ballots = Ballots.of(scores, weights)
    if ballots.size > MOST_CYCLE_ITEMS:
        raise HiernumError(
            f"Cycles are counted in up to {MOST_CYCLE_ITEMS:,} items, not {ballots.size:,}. Give a sample."
        )
    beats = (margins(ballots.narrow, ballots.narrow, ballots.whole) > 0).astype(np.float32)
    return int(np.sum(beats @ beats * beats.T, dtype=np.float64)) // 3


def disagreement(first: ArrayLike, second: ArrayLike) -> float:
    """The share of all comparisons of two items that these two results decide in opposite ways.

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
