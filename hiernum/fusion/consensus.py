"""Building a fused source by a vote, and comparing the voting methods.

A fused source ranks each new pair against its *panel*: its members' scores of a fixed sample of pairs.
"""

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
from hiernum.fusion.arguments import Pair, read_unscored
from hiernum.fusion.kemeny_solver import TIME_LIMIT, kemeny_order
from hiernum.fusion.pair_sampling import default_pairs
from hiernum.fusion.voting import borda, condorcet_cycles, copeland, disagreement, rrf, zscore
from hiernum.sources import Source, as_sources
from hiernum.sources.fused import VotedSource
from hiernum.sources.panel import Panel
from hiernum.sources.protocol import spread_sample
from hiernum.sources.votes import as_weights, orders

logger = logging.getLogger(__name__)

MAX_PANEL_PAIRS = 5000
MAX_COMPARED_PAIRS = 1500


def vote(
    sources: Any,
    method: str,
    *,
    weights: Sequence[float] | None = None,
    pairs: Any = None,
    data: StrPath | None = None,
    time_limit: float = TIME_LIMIT,
) -> VotedSource:
    """Fuse sources by a voting method. The arguments are those of `fuse`."""
    loaded = as_sources(sources)
    shares = as_weights(weights, len(loaded))
    members = [one for one, share in zip(loaded, shares, strict=True) if share]
    chosen = default_pairs(members, MAX_PANEL_PAIRS) if pairs is None else read_unscored(pairs, data)
    scores = score_table(members, spread_sample(chosen, MAX_PANEL_PAIRS))
    return make_voted_source(members, method, shares[shares > 0], scores, time_limit)


def score_table(sources: Sequence[Source], pairs: Sequence[Pair]) -> NDArray[np.float64]:
    """Score each pair by each source, as (sources, pairs), with NaN where a source does not cover a pair."""
    return np.array([one.score([a for a, _ in pairs], [b for _, b in pairs]) for one in sources])


def make_voted_source(
    members: list[Source], method: str, weights: NDArray, scores: NDArray, time_limit: float
) -> VotedSource:
    """Build the fused source from its members' (members, pairs) scores. Refuse one that ranks nothing."""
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
    """Return the panel for (voters, pairs) scores, and whether its order is exact, as Kemeny's may not be."""
    if method != "kemeny":
        return Panel(method, weights, scores[:, ~np.isnan(scores).all(axis=0)]), True
    found = kemeny_order(scores, weights, time_limit=time_limit)
    return Panel(method, weights, scores[:, found.order[::-1]]), found.exact


@dataclass(frozen=True)
class Comparison:
    """The result of `compare_methods`. Printing it shows a table.

    Attributes:
        items: The number of items that some voter covers.
        cycles: The number of triples of items that form a Condorcet cycle.
        kemeny_is_exact: Whether Kemeny's order was proved optimal.
        disagreements: The names of each two methods, and the share of item pairs that they order oppositely.
    """

    items: int
    cycles: int
    kemeny_is_exact: bool
    disagreements: list[tuple[str, str, float]]

    def as_dict(self) -> dict[str, Any]:
        """Return the fields as values that JSON can hold."""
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
    """Run every voting method on one table, count its Condorcet cycles, and measure how the results differ.

    Args:
        scores: (voters, items). Higher is better, and NaN means that the voter does not cover the item.
        weights: (voters,), each 0 or more. By default 1 each.
        time_limit: Seconds to spend on finding Kemeny's order and proving it optimal.
    """
    cycles = condorcet_cycles(scores, weights)
    results = {method.__name__: method(scores, weights) for method in (borda, zscore, rrf, copeland)}
    results["kemeny"], order, exact = kemeny_order(scores, weights, time_limit=time_limit)
    shares = [(a, b, disagreement(results[a], results[b])) for a, b in combinations(results, 2)]
    return Comparison(len(order), cycles, exact, shares)
