"""Words, and their character n-grams in Latin letters, by which names in any script can be compared."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import numpy as np
from anyascii import anyascii
from scipy.sparse import csr_array

from hiernum.alignment.graphs import MAX_NAME
from hiernum.alignment.sparse import matrix
from hiernum.text.english import respell
from hiernum.text.folding import fold_token
from hiernum.text.tokens import split

_FILLERS = {"of", "the"}
_PIECE = re.compile(r"(\d+)(?:(?:st|nd|rd|th)$)?|([^\d.,]+)")
# Spellings of one sound, which transliterations and languages choose among.
_SOUNDS = {
    "shch": "s", "dzh": "j", "dj": "j", "zh": "j", "tch": "q", "sch": "s", "ch": "q", "sh": "s", "kh": "h",
    "ph": "f", "th": "t", "ck": "k", "ts": "s", "ce": "se", "ci": "si", "cy": "si", "c": "k", "qu": "kv",
    "q": "k", "x": "ks", "w": "v", "z": "s", "y": "i",
}  # fmt: skip
_SOUND = re.compile("|".join(_SOUNDS))
_SILENT = re.compile(r"(?<=.)[aeiouh]")
_DOUBLE = re.compile(r"([a-z])\1+")


def word_splitter() -> Callable[[str], tuple[str, ...]]:
    """A function from a name to its folded words. Digits part from letters, and ordinals lose their endings.

    >>> word_splitter()("The 3rd_Lumbar Vertebra (L3)")
    ('3', 'lumbar', 'vertebra', 'l', '3')
    """

    @cache
    def pieces(token: str) -> list[str]:
        form = fold_token(token)
        return [a or b for a, b in _PIECE.findall(form)] if form[0].isalnum() and form not in _FILLERS else []

    def words(name: str) -> tuple[str, ...]:
        found = tuple(chain.from_iterable(map(pieces, split(name[:MAX_NAME])[1::2])))
        return found or tuple(name[:MAX_NAME].casefold().split())

    return words


def latin(word: str) -> str:
    """
    >>> latin("джастин"), latin("周"), latin("oesophagus")
    ('dzhastin', 'zhou', 'esophagus')
    """
    return respell(anyascii(word).lower().replace("'", "")) or word


def consonants(word: str) -> str:
    """What is left of a word in Latin letters however it was transliterated.

    >>> consonants("dzhastin"), consonants("justin")
    ('jstn', 'jstn')
    """
    skeleton = _DOUBLE.sub(r"\1", _SILENT.sub("", _SOUND.sub(lambda found: _SOUNDS[found[0]], word)))
    return re.sub("^[aeiou]", "a", skeleton)


def n_grams(words: Sequence[str]) -> csr_array:
    """(words, n-grams): a one for each run of two or three characters, the word's ends included."""
    places: dict[str, int] = {}
    rows, columns = [], []
    for row, word in enumerate(words):
        padded = f" {word} "
        grams = [padded[i : i + n] for n in (2, 3) for i in range(len(padded) - n + 1)]
        columns += [places.setdefault(gram, len(places)) for gram in grams]
        rows += [row] * len(grams)
    return matrix(np.array(rows), np.array(columns), (len(words), len(places)))
