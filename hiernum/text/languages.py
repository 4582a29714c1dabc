"""The languages together: their joint word lists, and the choice of rules for a word.

The modules `english` and `russian` have the same three functions: `lemma_guesses` lists a word's possible
lemmas, `likeliest_lemma` picks one of them, and `root` strips derivational suffixes.
"""

from types import ModuleType

from hiernum.text import english, russian
from hiernum.text.cues import LANGUAGES

FUNCTION_WORDS = english.FUNCTION_WORDS | russian.FUNCTION_WORDS
NEGATIONS = frozenset(word for language in LANGUAGES for word in language.denying)
# The tokens at which the tagger looks for a cue, or for a form's empty box.
CUE_WORDS = frozenset(word for language in LANGUAGES for word in language.cues) | frozenset("([☐□✗✘❌")
UNINFLECTED = FUNCTION_WORDS | russian.UNINFLECTED


def has_rules(language: str) -> bool:
    """Return whether a language tag has rules in this package. Other languages use a Snowball stemmer."""
    return language in ("", "en", "ru")


def rules_for(form: str) -> ModuleType:
    """Return the module `russian` if a folded word ends in a Cyrillic letter, and otherwise `english`."""
    return russian if "а" <= form[-1] <= "я" else english


def roots(form: str) -> set[str]:
    """Return every root that a folded word could have, for use when no ontology can choose among them."""
    rules = rules_for(form)
    return {rules.root(guess)[0] for guess in rules.lemma_guesses(form)}
