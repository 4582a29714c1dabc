"""Finding an ontology's concepts in text."""

from hiernum.tagging.tagger import Mention, Tagger

__all__ = ["Mention", "Tagger"]
