"""A vote among sources: the fused source that it gives, and how far its methods differ."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.files import StrPath
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError
from hiernum.fusion.items import Pair, read_unscored, usual_pairs
from hiernum.fusion.kemeny_solver import TIME_LIMIT, kemeny_order
from hiernum.fusion.voting import borda, condorcet_cycles, copeland, disagreement, rrf, zscore
from hiernum.sources import Source, as_sources
from hiernum.sources.fused import VotedSource
from hiernum.sources.panel import Panel
from hiernum.sources.protocol import spread_sample
from hiernum.sources.votes import as_weights, orders

logger = logging.getLogger(__name__)

MOST_PANEL_PAIRS = 5000
MOST_COMPARED_PAIRS = 1500


def vote(
    sources: Any,
    method: str,
    *,
    weights: Sequence[float] | None = None,
    pairs: Any = None,
    data: StrPath | None = None,
    time_limit: float = TIME_LIMIT,
) -> VotedSource:
    loaded = as_sources(sources)
    shares = as_weights(weights, len(loaded))
    members = [one for one, share in zip(loaded, shares, strict=True) if share]
    chosen = usual_pairs(members, MOST_PANEL_PAIRS) if pairs is None else read_unscored(pairs, data)
    scores = votes_on(members, spread_sample(chosen, MOST_PANEL_PAIRS))
    return voted(members, method, shares[shares > 0], scores, time_limit)


def votes_on(sources: Sequence[Source], pairs: Sequence[Pair]) -> NDArray[np.float64]:
    return np.array([one.score([a for a, _ in pairs], [b for _, b in pairs]) for one in sources])


def voted(
    members: list[Source], method: str, weights: NDArray, scores: NDArray, time_limit: float
) -> VotedSource:
    for member, own in zip(members, scores, strict=True):
        if not orders(own):
            raise HiernumError(
                f"{member.name} puts no two of the {len(own):,} pairs in order, so it has no vote. Leave it "
                "out, or give pairs that it covers with --pairs (pairs= in Python)."
            )
    panel, exact = make_panel(method, weights, scores, time_limit)
    if method == "kemeny":
        logger.info(
            "Kemeny's order is %s.", "exact" if exact else "from local search, and not proved the best"
        )
    return VotedSource(members, panel, method)


def make_panel(method: str, weights: NDArray, scores: NDArray, time_limit: float) -> tuple[Panel, bool]:
    """The panel, and whether its order is exact."""
    if method != "kemeny":
        return Panel(method, weights, scores[:, ~np.isnan(scores).all(axis=0)]), True
    found = kemeny_order(scores, weights, time_limit=time_limit)
    return Panel(method, weights, scores[:, found.order[::-1]]), found.exact


@dataclass(frozen=True)
class Comparison:
    """`disagreements` has, for each two methods, the share of comparisons that they decide oppositely."""

    items: int
    cycles: int
    kemeny_is_exact: bool
    disagreements: list[tuple[str, str, float]]

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "disagreements": [
                dict(zip(("first", "second", "share"), row, strict=True)) for row in self.disagreements
            ]
        }

    def __str__(self) -> str:
        triples = self.items * (self.items - 1) * (self.items - 2) // 6
        rows = [(first, second, f"{share:.2%}") for first, second, share in self.disagreements]
        return (
            f"Among {self.items:,} items, {self.cycles:,} of the {triples:,} triples are Condorcet cycles. "
            f"Kemeny's order is {'exact' if self.kemeny_is_exact else 'from local search'}.\n"
        ) + format_table(("method", "against", "disagreement"), rows)


def compare_methods(scores: Any, weights: Any = None, *, time_limit: float = TIME_LIMIT) -> Comparison:
    """Every method on one table of (voters, items) scores."""
    cycles = condorcet_cycles(scores, weights)
    results = {method.__name__: method(scores, weights) for method in (borda, zscore, rrf, copeland)}
    results["kemeny"], order, exact = kemeny_order(scores, weights, time_limit=time_limit)
    shares = [(a, b, disagreement(results[a], results[b])) for a, b in combinations(results, 2)]
    return Comparison(len(order), cycles, exact, shares)
