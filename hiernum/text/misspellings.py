"""Correcting one slip of the fingers in a long English word, against a list of known words."""

from collections.abc import Iterable

from hiernum.text.english import is_known

SHORTEST = 8  # letters. Shorter words are too often one slip away from another word.
_EDGE = 4  # letters at the start or the end


class TypoIndex:
    """Finds the word that a typo stands for: a letter is missing, added, or swapped with the next.

    A replaced letter is not corrected, as it tells many terms apart: dysphagia and dysphasia.

    >>> index = TypoIndex(["fissure", "undescended", "infarction"])
    >>> index.correct("undesended"), index.correct("infraction")
    ('undescended', None)
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words: dict[str, tuple[str, ...]] = {}
        for word in words:
            for key in _edges(word) if len(word) >= SHORTEST else ():
                self._words[key] = (*self._words.get(key, ()), word)

    def correct(self, typed: str) -> str | None:
        """Return the only word that is one slip from `typed`, unless that is an English word itself."""
        size = len(typed)
        if size < SHORTEST - 1 or not (typed.isascii() and typed.isalpha()):
            return None
        start, end = _edges(typed)
        if not (candidates := self._words.get(start, ()) + self._words.get(end, ())):
            return None
        near = {word for word in candidates if -2 < len(word) - size < 2 and _is_slip(typed, word)}
        return near.pop() if len(near) == 1 and not is_known(typed) else None


def _edges(word: str) -> tuple[str, str]:
    """Return two keys, of which a slip leaves one whole. Another first or last letter makes another word."""
    return f"{word[:_EDGE]}-{word[-1]}", f"{word[0]}-{word[-_EDGE:]}"


def _is_slip(typed: str, word: str) -> bool:
    same, shorter = 1, min(len(typed), len(word))
    while same < shorter and typed[same] == word[same]:
        same += 1
    a, b = typed[same:], word[same:]
    return a[1:] == b or a == b[1:] or (a[2:] == b[2:] and a[:2] == b[1::-1])
