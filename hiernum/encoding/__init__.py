"""Sentence vectors, scores and their explanations."""

from hiernum.encoding.encoder import Encoder
from hiernum.encoding.explanation import Explanation, Match, Phrase
from hiernum.encoding.linking import Candidate
from hiernum.encoding.scoring import Encoded
from hiernum.routes import Routes

__all__ = ["Candidate", "Encoded", "Encoder", "Explanation", "Match", "Phrase", "Routes"]
