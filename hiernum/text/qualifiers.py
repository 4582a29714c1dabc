"""English adjectives: those that only qualify something else, and those that belong to an unrelated noun."""

from hiernum.text.tokens import word_set

# Words that say which, where, when, how much or how often, and name no thing of their own.
QUALIFYING_WORDS = word_set("left right mild moderate severe")

# Nouns with the adjectives that no suffix rule leads to.
ADJECTIVES_OF = {"kidney": ["renal"], "brain": ["cerebral"]}
