"""A dictionary tagger, which finds an ontology's concepts in text. Start with the example in `match`.

    Indexing names     catalogues, brackets, variants, vocabulary, substitutions, neighbours
                       -> lexicon, lexicon_cache
    Finding names      scan, match, interruption -> look_alikes, senses, abbreviations
    Names in pieces    coordination, descriptions, and headings with their sections
    Their context      negation (through cue_search, clauses, scopes and answers), everyday -> mention

`tagger` runs these steps in order.
"""

from hiernum.tagging.mention import Mention
from hiernum.tagging.tagger import Tagger

# Raise it with any change that can give a text other mentions: vectors made before then no longer fit.
RULES_VERSION = 2

__all__ = ["RULES_VERSION", "Mention", "Tagger"]
