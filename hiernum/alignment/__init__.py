"""Entity alignment: matching the entities of two knowledge graphs, or the concepts of two ontologies."""

from hiernum.alignment.accuracy import Scores
from hiernum.alignment.matches import Alignment, Correspondence
from hiernum.alignment.run import align

__all__ = ["Alignment", "Correspondence", "Scores", "align"]
