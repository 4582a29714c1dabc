"""Kemeny's order: the one that the fewest votes disagree with."""

import logging
from collections.abc import Iterator
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiernum.errors import HiernumError
from hiernum.fusion.voting import Ballots, Result
from hiernum.sources.votes import Floats, blocks, margins

logger = logging.getLogger(__name__)

Indices = NDArray[np.int64]

TIME_LIMIT = 60.0
# The integer programme has a variable for each two items of a part, and past this no real one gets solved.
MOST_EXACT_ITEMS = 150
_CUTS_AT_ONCE = 4000


class KemenyOrder(NamedTuple):
    """`order` lists the covered items, the best first. It is proved optimal if `exact`.

    `scores` counts the items below each. Items that the votes do not tell apart share their places.
    """

    scores: Result
    order: Indices
    exact: bool


def kemeny(scores: ArrayLike, weights: ArrayLike | None = None, *, time_limit: float = TIME_LIMIT) -> Result:
    """The scores of `kemeny_order`, with a warning in the log if they come from local search.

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
    """Each strongly connected part of the tournament gets a local search and then an integer programme.

    Whatever is not proved after `time_limit` seconds keeps the order of the local search.
    """
    if not isinstance(time_limit, int | float) or not time_limit >= 0:
        raise HiernumError(f"The time limit must be 0 or more seconds, not {time_limit!r}.")
    deadline = monotonic() + time_limit
    ballots = Ballots.of(scores, weights)
    if not ballots.size:
        return KemenyOrder(ballots.spread(np.empty(0)), np.empty(0, np.int64), True)
    votes, whole, wins = ballots.narrow, ballots.whole, ballots.wins()
    kinds, order = _canonical(ballots, wins)
    parts = [_search(votes, whole, part, deadline) for part in _parts(order, wins)]
    exact = True
    for part in sorted((part for part in parts if len(part) > 2), key=len):
        best = None
        if len(part) <= MOST_EXACT_ITEMS:
            best = _solve(margins(votes[:, part], votes[:, part], whole).astype(np.int64), deadline)
        if best is None:
            exact = False
        else:
            part[:] = part[best]
    order = np.concatenate(parts)
    shared = np.bincount(kinds[order], np.arange(len(order))[::-1]) / np.bincount(kinds)
    return KemenyOrder(ballots.spread(shared[kinds]), np.flatnonzero(ballots.covered)[order], exact)


def _canonical(ballots: Ballots, wins: Result) -> tuple[Indices, Indices]:
    """Each item's kind, and an order by wins that owes nothing to the order of the items or the voters.

    Several orders may be optimal, and a solver's choice follows that of its input. Items are of one kind if
    neither their own places nor their margins against each kind tell them apart.
    """
    places = np.nan_to_num(ballots.below, nan=-1)
    own = np.sort(places + 1j * ballots.whole[:, None], axis=0)
    twins = _numbered(places.T)
    kinds = colours = _refined(ballots, twins, _numbered(np.vstack([-wins, -own.real, own.imag]).T))
    # Items of one kind that have the same margin against every item need no parting, and each takes a pass.
    everyone = np.arange(ballots.size)
    twins = _numbered(np.column_stack([kinds, _digests(ballots, _undecided(kinds, twins), everyone)]))
    while len(alike := _undecided(colours, twins)):
        chosen = twins == twins[alike[colours[alike].argmin()]]
        colours = _refined(ballots, twins, _numbered(np.column_stack([colours, chosen])))
    return kinds, colours.argsort()


def _refined(ballots: Ballots, twins: Indices, colours: Indices) -> Indices:
    while len(alike := _undecided(colours, twins)):
        finer = _numbered(np.column_stack([colours, _digests(ballots, alike, colours)]))
        if finer.max() == colours.max():
            break
        colours = finer
    return colours


def _digests(ballots: Ballots, items: Indices, colours: Indices) -> Indices:
    """For these items, a sum of scrambled terms that stands for their margins with their rivals' colours."""
    digests = np.zeros(ballots.size, np.int64)
    for block in blocks(len(items), ballots.size):
        votes = margins(ballots.narrow[:, items[block]], ballots.narrow, ballots.whole)
        terms = (votes.astype(np.int64) * ballots.size + colours) * 0x5851F42D4C957F2D
        digests[items[block]] = (terms ^ terms >> 29).sum(axis=1)
    return digests


def _undecided(colours: Indices, twins: Indices) -> Indices:
    """The items that share a colour with one that is not their twin."""
    firsts = np.unique(twins, return_index=True)[1]
    return np.flatnonzero(np.bincount(colours[firsts])[colours] > 1)


def _numbered(rows: NDArray) -> Indices:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()


def _parts(order: Indices, wins: Result) -> Iterator[Indices]:
    """The first k items beat all the others exactly when their wins add up to the most that k can have."""
    ends = np.flatnonzero(wins[order].cumsum() == np.arange(len(order))[::-1].cumsum()) + 1
    return (order[start:end] for start, end in pairwise([0, *ends]))


def _search(votes: Floats, whole: Indices, part: Indices, deadline: float) -> Indices:
    """Move one item at a time to its best place, until none gains by moving."""
    order, ordered, moved = part.copy(), votes[:, part], len(part) > 2
    while moved:
        moved = False
        for item in order.copy():
            if monotonic() > deadline:
                return order
            # What is lost by standing behind the first so many items.
            losses = np.concatenate([[0], margins(votes[:, [item]], ordered, whole)[0].cumsum()])
            place, gap = int((order == item).argmax()), int(losses.argmin())
            if losses[gap] < losses[place]:
                span, shift = (slice(gap, place + 1), 1) if gap < place else (slice(place, gap), -1)
                order[span], ordered[:, span] = (
                    np.roll(order[span], shift),
                    np.roll(ordered[:, span], shift, 1),
                )
                moved = True
    return order


def _solve(margin: Indices, deadline: float) -> Indices | None:
    """The best order of a part's items; None if time runs out. The given order is kept if it is as good.

    A variable is 1 if two items keep their order. A triple is only forbidden to be a cycle once it has been
    one, and the variables need only be whole once the relaxation has no cycle left.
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
    kept, forbidden, whole = (gains >= 0).astype(np.float64), np.empty((0, 3), np.int32), False
    # The bound is on a sum of whole numbers.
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
            whole = True
        if (left := deadline - monotonic()) <= 0:
            return None
        count = len(forbidden)
        rows = csr_array(
            (np.tile(signs, count), forbidden.ravel(), np.arange(count + 1) * 3), (count, len(gains))
        )
        found = milp(
            -gains,
            integrality=int(whole),
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(rows, 0, 1),
            options={"time_limit": left, "mip_rel_gap": 0},
        )
        if not found.success:
            return None
        kept = found.x
    return np.arange(size)
