"""Scoring new pairs by rank aggregation against a fixed reference set, the panel.

Voting ranks items against each other, so a pair's result would depend on the rest of the call. A panel holds
the voters' scores of a fixed set of pairs, and each new pair is ranked against those alone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiernum.sources.votes import (
    Floats,
    blocks,
    margins,
    reciprocal,
    standardised,
    weighted_mean,
    whole_weights,
)

POINT_METHODS = ("borda", "zscore", "rrf")
VOTING_METHODS = (*POINT_METHODS, "copeland", "kemeny")
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Panel:
    """The reference scores of a vote.

    Attributes:
        method: One of `VOTING_METHODS`.
        weights: Shape (voters,).
        scores: Shape (voters, pairs). For Kemeny the pairs are in the consensus order, the least alike first.
    """

    method: str
    weights: NDArray[np.float64]
    scores: NDArray[np.float64]

    def standing(self, scores: Floats) -> NDArray[np.float64]:
        """Fuse scores of shape (voters, items) into (items,). An item that no voter covers gets NaN."""
        if self.method in POINT_METHODS:
            # Rounded, so that equal sums of different points tie.
            return weighted_mean(self.points(scores), self.weights).round(12)
        size, whole = self.scores.shape[1], whole_weights(self.weights)
        scores = np.array(list(map(_snapped, scores, self.scores)))
        result = np.empty(scores.shape[1])
        for block in blocks(len(result), size):
            votes = margins(scores[:, block], self.scores, whole)
            result[block] = _wins(votes) if self.method == "copeland" else _best_gap(votes)
        return np.where(np.isnan(scores[whole > 0]).all(axis=0), np.nan, result / size)

    def points(self, scores: Floats) -> NDArray[np.float64]:
        """Turn scores of shape (voters, items) into Borda, z-score or reciprocal-rank points."""
        by_voter = standardised if self.method == "zscore" else _share_below
        points = np.array(list(map(by_voter, scores, self.scores)))
        if self.method != "rrf":
            return points
        size = self.scores.shape[1]
        return reciprocal(points * size - 0.5, size) / reciprocal(np.array(size - 0.5), size)


def _share_below(scores: Floats, reference: Floats) -> NDArray[np.float64]:
    """Return each score's quantile in the reference, from 0 to 1.

    It keeps rising between the reference's scores and beyond them, so it makes no new ties.
    """
    values, counts = np.unique(reference[~np.isnan(reference)], return_counts=True)
    if not values.size:
        return np.full(len(scores), np.nan)
    shares = (counts.cumsum() - counts / 2) / counts.sum()
    beyond = (scores - scores.clip(values[0], values[-1])) / (np.ptp(values) or 1)
    room = np.where(beyond > 0, 1 - shares[-1], shares[0])
    return np.interp(scores, values, shares) + room * beyond / (1 + np.abs(beyond))


def _snapped(scores: Floats, reference: Floats) -> Floats:
    """Round each score to the nearest of the reference's, if the two differ only by rounding.

    A model's last digits change with its batch, which must not break a pair's tie with itself in the panel.
    """
    values = np.unique(reference[~np.isnan(reference)])
    if not values.size:
        return scores
    nearest = values[((values[1:] + values[:-1]) / 2).searchsorted(scores)]
    return np.where(np.abs(scores - nearest) <= _ROUNDING * np.ptp(values), nearest, scores)


def _wins(votes: NDArray) -> Floats:
    """Return each item's Copeland score, from margins of shape (items, pairs). A tie is half a win."""
    return (votes.shape[1] + np.sign(votes).sum(axis=1)) / 2


def _best_gap(votes: NDArray) -> Floats:
    """Return where each item is best inserted in the Kemeny order, from margins of shape (items, pairs).

    That is the position that the fewest votes disagree with or, if there are several, their mean.
    """
    gains = np.pad(votes, ((0, 0), (1, 0))).cumsum(axis=1)
    best = gains == gains.max(axis=1, keepdims=True)
    return best @ np.arange(best.shape[1]) / best.sum(axis=1)
