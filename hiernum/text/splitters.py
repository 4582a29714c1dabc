"""Two ways to reduce a name to folded words without punctuation. Both build on `tokens.whole_words`.

    Function                Drops                                  Digits        Used by
    tokens.split            nothing; keeps case and offsets        "L3"          tagging
    words_of                repeats, "of", "the", "in", "is"...    "l3"          linking
    letter_digit_splitter   only "of" and "the"                    "l", "3"      alignment

Linking and alignment have weights that were fitted to their own splitter, so the two are kept apart.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import chain

from hiernum.text import english
from hiernum.text.folding import fold_token
from hiernum.text.tokens import whole_words

_FILLERS = (english.LINKS | english.DETERMINERS | english.COPULAS) - {"a"}  # vitamin A
_OF_THE = {"of", "the"}
_DIGITS_OR_LETTERS = re.compile(r"(\d+)(?:(?:st|nd|rd|th)$)?|([^\d.,]+)")


def words_of(text: str) -> list[str]:
    """Return a text's distinct words, folded and without fillers. A text that has none counts as one word.

    >>> words_of("Loss of the Café's C++ code"), words_of("***")
    (['loss', 'cafe', 'c++', 'code'], ['***'])
    """
    forms = [
        form for token in whole_words(text) if (form := fold_token(token))[0].isalnum() and " " not in form
    ]
    return list(dict.fromkeys(form for form in forms if form not in _FILLERS)) or ["".join(text.split())]


def letter_digit_splitter(max_length: int) -> Callable[[str], tuple[str, ...]]:
    """Return a function that splits a name into folded words, also between letters and digits.

    Ordinals lose their endings. Only the first `max_length` characters of a name are read.

    >>> letter_digit_splitter(100)("The 3rd_Lumbar Vertebra (L3)")
    ('3', 'lumbar', 'vertebra', 'l', '3')
    """

    @cache  # Speed trick: names repeat their tokens. The cache is freed with the returned function.
    def pieces(token: str) -> list[str]:
        form = fold_token(token)
        if not form[0].isalnum() or form in _OF_THE:
            return []
        return [digits or letters for digits, letters in _DIGITS_OR_LETTERS.findall(form)]

    def words(name: str) -> tuple[str, ...]:
        found = tuple(chain.from_iterable(map(pieces, whole_words(name[:max_length]))))
        return found or tuple(name[:max_length].casefold().split())

    return words
