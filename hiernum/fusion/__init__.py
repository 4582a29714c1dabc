"""Fusing several similarity sources into one: by rank aggregation, GNMDS or the quadruplet correction."""

from hiernum.fusion.consensus import Comparison, compare_methods
from hiernum.fusion.embedding import Scaling, gnmds
from hiernum.fusion.kemeny_solver import KemenyOrder, kemeny, kemeny_order
from hiernum.fusion.methods import fuse
from hiernum.fusion.quadruplets import Correction, correct
from hiernum.fusion.voting import borda, condorcet_cycles, copeland, disagreement, rrf, zscore
from hiernum.fusion.weight_search import Search, search

__all__ = [
    "Comparison",
    "Correction",
    "KemenyOrder",
    "Scaling",
    "Search",
    "borda",
    "compare_methods",
    "condorcet_cycles",
    "copeland",
    "correct",
    "disagreement",
    "fuse",
    "gnmds",
    "kemeny",
    "kemeny_order",
    "rrf",
    "search",
    "zscore",
]
