"""Finding an ontology's concepts in text."""

from hiernum.tagging.tagger import Mention, Tagger

# Raise it with any change that can give a text other mentions: vectors made before then no longer fit.
RULES_VERSION = 1

__all__ = ["RULES_VERSION", "Mention", "Tagger"]
