"""Sentence vectors, scores and their explanations."""

from hiernum.encoding.encoder import Encoder
from hiernum.encoding.explanation import Explanation, Match, Phrase
from hiernum.grounding.ranking import Candidate
from hiernum.routes.scoring import Encoded
from hiernum.routes.settings import Routes

__all__ = ["Candidate", "Encoded", "Encoder", "Explanation", "Match", "Phrase", "Routes"]
