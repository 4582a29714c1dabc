"""Correcting one slip of the fingers in a long English word, against a list of known words."""

from collections import defaultdict
from collections.abc import Iterable

from hiernum.text.english import is_known

SHORTEST = 8  # letters. Shorter words are too often one slip away from another word.
_EDGE = 4  # letters at the start or the end, of which one slip leaves one lot whole


class TypoIndex:
    """Finds the word that a typo stands for: a letter is missing, added, or swapped with the next.

    A replaced letter is not corrected, as it tells many terms apart: dysphagia and dysphasia.

    >>> index = TypoIndex(["fissure", "undescended", "infarction"])
    >>> index.correct("undesended"), index.correct("infraction")
    ('undescended', None)
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            if len(word) >= SHORTEST:
                self._words[word[:_EDGE], len(word)].append(word)
                self._words[word[0] + word[-_EDGE:], len(word)].append(word)

    def correct(self, typed: str) -> str | None:
        """Return the only word that is one slip from `typed`, unless that is an English word itself."""
        size, get = len(typed), self._words.get
        if size < SHORTEST - 1 or not (typed.isascii() and typed.isalpha()):
            return None
        near = {
            word
            for edge in (typed[:_EDGE], typed[0] + typed[-_EDGE:])
            for length in (size - 1, size, size + 1)
            for word in get((edge, length), ())
            if word[-1] == typed[-1] and _is_slip(typed, word)  # another ending makes another word
        }
        return near.pop() if len(near) == 1 and not is_known(typed) else None


def _is_slip(typed: str, word: str) -> bool:
    same, shorter = 1, min(len(typed), len(word))
    while same < shorter and typed[same] == word[same]:
        same += 1
    a, b = typed[same:], word[same:]
    return a[1:] == b or a == b[1:] or (a[2:] == b[2:] and a[:2] == b[1::-1])
