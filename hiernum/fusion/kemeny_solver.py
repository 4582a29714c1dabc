"""Kemeny rank aggregation: the order of the items with the fewest pairwise disagreements with the voters."""

import logging
from collections.abc import Iterator
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiernum.errors import HiernumError
from hiernum.fusion.voting import Ballots, Float64Array
from hiernum.sources.votes import Floats, blocks, margins

logger = logging.getLogger(__name__)


Indices = NDArray[np.int64]

TIME_LIMIT = 60.0
# The integer programme has a variable for each two items of a component. Larger ones do not finish in time.
MAX_EXACT_ITEMS = 150
_CUTS_AT_ONCE = 4000


class KemenyOrder(NamedTuple):
    """The result of `kemeny_order`.

    Attributes:
        scores: (items,) the number of items below each, or NaN if no voter covers it. Items that the votes do
            not tell apart share their mean.
        order: The indices of the covered items, the best first.
        exact: Whether the order is proved optimal.
    """

    scores: Float64Array
    order: Indices
    exact: bool


def kemeny(
    scores: ArrayLike, weights: ArrayLike | None = None, *, time_limit: float = TIME_LIMIT
) -> Float64Array:
    """Score items by Kemeny's order, and log a warning if that order is not proved optimal.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.
        time_limit: Seconds to spend on finding Kemeny's order and proving it optimal.

    Returns:
        (items,) the `scores` of `kemeny_order`.

    >>> kemeny([[4, 3, 2, 1], [2, 1, 3, 4], [3, 2, 1, 4]]).tolist()
    [2.0, 1.0, 0.0, 3.0]
    """
    found = kemeny_order(scores, weights, time_limit=time_limit)
    if not found.exact:
        logger.warning("Kemeny's order comes from local search, and is not proved to be the best.")
    return found.scores


def kemeny_order(
    scores: ArrayLike, weights: ArrayLike | None = None, *, time_limit: float = TIME_LIMIT
) -> KemenyOrder:
    """Find Kemeny's order, and say whether it is proved optimal.

    Each strongly connected component of the majority tournament is ordered by local search and then, if it
    has up to 150 items, by an integer programme. One that is not solved keeps the order of the local search.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.
        time_limit: Seconds to spend on finding Kemeny's order and proving it optimal.
    """
    if not isinstance(time_limit, int | float) or not time_limit >= 0:
        raise HiernumError(f"The time limit must be 0 or more seconds, not {time_limit!r}.")
    deadline = monotonic() + time_limit
    ballots = Ballots.of(scores, weights)
    if not ballots.size:
        return KemenyOrder(ballots.with_uncovered(np.empty(0)), np.empty(0, np.int64), True)
    votes, integer_weights, wins = ballots.ranks32, ballots.integer_weights, ballots.wins()
    kinds, order = _canonical_order(ballots, wins)
    parts = [
        _local_search(votes, integer_weights, part, deadline) for part in _strong_components(order, wins)
    ]
    exact = True
    for part in sorted((part for part in parts if len(part) > 2), key=len):
        best = None
        if len(part) <= MAX_EXACT_ITEMS:
            best = _solve_exactly(
                margins(votes[:, part], votes[:, part], integer_weights).astype(np.int64), deadline
            )
        if best is None:
            exact = False
        else:
            part[:] = part[best]
    order = np.concatenate(parts)
    shared = np.bincount(kinds[order], np.arange(len(order))[::-1]) / np.bincount(kinds)
    return KemenyOrder(ballots.with_uncovered(shared[kinds]), np.flatnonzero(ballots.covered)[order], exact)


def _canonical_order(ballots: Ballots, wins: Float64Array) -> tuple[Indices, Indices]:
    """Return each item's equivalence class ("kind"), and a canonical order by Copeland's wins; both (items,).

    Several orders may be optimal, and a solver's choice follows its input, so that input must not depend on
    the order of the items or the voters. Ties are broken by colour refinement and individualisation, as in
    canonical graph labelling. Items are of one kind if neither their ranks nor their margins against each
    kind tell them apart. They are *twins* if they also have the same margin against every item.
    """
    places = np.nan_to_num(ballots.below, nan=-1)
    own = np.sort(places + 1j * ballots.integer_weights[:, None], axis=0)
    twins = _row_ids(places.T)
    kinds = colours = _refine_colours(ballots, twins, _row_ids(np.vstack([-wins, -own.real, own.imag]).T))
    # Speed trick: twins are interchangeable, so they are not separated, which would take a pass for each.
    everyone = np.arange(ballots.size)
    twins = _row_ids(np.column_stack([kinds, _margin_hashes(ballots, _undecided(kinds, twins), everyone)]))
    while len(alike := _undecided(colours, twins)):
        chosen = twins == twins[alike[colours[alike].argmin()]]
        colours = _refine_colours(ballots, twins, _row_ids(np.column_stack([colours, chosen])))
    return kinds, colours.argsort()


def _refine_colours(ballots: Ballots, twins: Indices, colours: Indices) -> Indices:
    """Split the colours by their items' margins against each colour, until none splits further."""
    while len(alike := _undecided(colours, twins)):
        finer = _row_ids(np.column_stack([colours, _margin_hashes(ballots, alike, colours)]))
        if finer.max() == colours.max():
            break
        colours = finer
    return colours


def _margin_hashes(ballots: Ballots, items: Indices, colours: Indices) -> Indices:
    """Hash the multiset of (margin, opponent's colour) of each of `items`. Other items get 0."""
    hashes = np.zeros(ballots.size, np.int64)
    for block in blocks(len(items), ballots.size):
        votes = margins(ballots.ranks32[:, items[block]], ballots.ranks32, ballots.integer_weights)
        terms = (votes.astype(np.int64) * ballots.size + colours) * 0x5851F42D4C957F2D
        hashes[items[block]] = (terms ^ terms >> 29).sum(axis=1)
    return hashes


def _undecided(colours: Indices, twins: Indices) -> Indices:
    """Return the items that share a colour with one that is not their twin."""
    firsts = np.unique(twins, return_index=True)[1]
    return np.flatnonzero(np.bincount(colours[firsts])[colours] > 1)


def _row_ids(rows: NDArray) -> Indices:
    """Number the distinct rows in sorted order, and return each row's number."""
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()


def _strong_components(order: Indices, wins: Float64Array) -> Iterator[Indices]:
    """Split items that are sorted by wins into the tournament's strongly connected components.

    The first k items beat all the others exactly when their wins add up to the most that k items can have.
    """
    ends = np.flatnonzero(wins[order].cumsum() == np.arange(len(order))[::-1].cumsum()) + 1
    return (order[start:end] for start, end in pairwise([0, *ends]))


def _local_search(votes: Floats, integer_weights: Indices, part: Indices, deadline: float) -> Indices:
    """Move one item at a time to its best position, until no move helps or the deadline passes."""
    order, ordered, moved = part.copy(), votes[:, part], len(part) > 2
    while moved:
        moved = False
        for item in order.copy():
            if monotonic() > deadline:
                return order
            # losses[k] is the cost of placing the item behind the first k items.
            losses = np.concatenate([[0], margins(votes[:, [item]], ordered, integer_weights)[0].cumsum()])
            place, gap = int((order == item).argmax()), int(losses.argmin())
            if losses[gap] < losses[place]:
                span, shift = (slice(gap, place + 1), 1) if gap < place else (slice(place, gap), -1)
                order[span], ordered[:, span] = (
                    np.roll(order[span], shift),
                    np.roll(ordered[:, span], shift, 1),
                )
                moved = True
    return order


def _solve_exactly(margin: Indices, deadline: float) -> Indices | None:
    """Return the optimal order for an (items, items) matrix of vote margins, or None if time runs out.

    This is a cutting-plane method. A variable is 1 if two items keep their given order. A triple gets its
    transitivity constraint only once it is violated, and the variables become integers only once the linear
    relaxation violates none. The given order is kept if it is optimal.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    size = len(margin)
    upper = np.triu_indices(size, 1)
    gains = margin[upper]
    variable = np.zeros((size, size), np.int32)
    variable[upper] = np.arange(len(gains))
    before = np.triu(np.ones((size, size), bool), 1)
    a, b, c = np.nonzero(before[:, :, None] & before)
    triples = np.column_stack([variable[a, b], variable[b, c], variable[a, c]])
    signs = np.array([1, 1, -1])
    kept, forbidden, integral = (gains >= 0).astype(np.float64), np.empty((0, 3), np.int32), False
    # The objective is an integer, so a bound less than 1 above the given order's value proves it optimal.
    while gains @ kept > gains.sum() + 0.99:
        excess = np.abs(kept[triples] @ signs - 0.5) - 0.5
        if len(broken := np.flatnonzero(excess > 1e-6)):
            drawn = np.random.default_rng(0).permutation(broken)[:_CUTS_AT_ONCE]
            forbidden = np.vstack([forbidden, triples[drawn]])
        elif np.abs(kept - kept.round()).max() < 1e-6:
            above = np.zeros((size, size))
            above[upper] = kept.round()
            return np.argsort(-(above + (1 - above.T) * before.T).sum(axis=1))
        else:
            integral = True
        if (left := deadline - monotonic()) <= 0:
            return None
        count = len(forbidden)
        rows = csr_array(
            (np.tile(signs, count), forbidden.ravel(), np.arange(count + 1) * 3), (count, len(gains))
        )
        found = milp(
            -gains,
            integrality=int(integral),
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(rows, 0, 1),
            options={"time_limit": left, "mip_rel_gap": 0},
        )
        if not found.success:
            return None
        kept = found.x
    return np.arange(size)
