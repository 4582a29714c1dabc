"""Matching the entities of two knowledge graphs, or the concepts of two ontologies."""

from hiernum.alignment.results import Alignment, Match
from hiernum.alignment.run import align
from hiernum.alignment.scoring import Scores

__all__ = ["Alignment", "Match", "Scores", "align"]
