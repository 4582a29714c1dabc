"""Widening the dictionary with word vectors: an unknown word takes the concept of a name that is near it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from hiernum.common.arrays import unit_rows
from hiernum.errors import HiernumError
from hiernum.tagging.match import is_abbreviation
from hiernum.text.antonyms import may_be_antonyms
from hiernum.text.folding import fold_token
from hiernum.text.languages import FUNCTION_WORDS
from hiernum.vectors import Vectors

if TYPE_CHECKING:
    from hiernum.ontology import Ontology


# Below this cosine, most new words were no synonym, parent or child of their name in WordNet.
LEAST_THRESHOLD = 0.75
_SAMPLED, _FREQUENT = 1_000, 10_000
# How much nearer a word must be to a concept than to that concept's declared opposite.
_MARGIN = 0.1
_CELLS = 1 << 24  # cosines held at once


def widen(
    onto: Ontology,
    names: Iterable[tuple[str, str, str, int]],
    vectors: Any,
    threshold: float | None,
    tag: Callable[[str], Sized],
) -> dict[str, str]:
    """Map each word of `vectors` in which `tag` finds nothing to the concept id of its nearest name.

    The cosine must reach `threshold`, and the word must not look like the name's opposite. Only a name with a
    vector of its own counts: the mean of "cargo" and "ship" is near every kind of load.
    """
    if threshold is not None and not 0 < threshold <= 1:
        raise HiernumError(f"The threshold is a cosine above 0 and up to 1, not {threshold}. Try 0.75.")
    table = Vectors.of(vectors)
    threshold = threshold or _default_threshold(table)
    anchors = _anchors(names, table)
    if not anchors:
        raise HiernumError(f"No name of {onto.name} has a word vector. Give vectors in the names' language.")
    words, rows = list(anchors), np.array(list(anchors.values()))
    directions = unit_rows(table.matrix[[table.rows[word] for word in words]])
    opposites: defaultdict[int, list[int]] = defaultdict(list)
    for row, opposite in onto.counterparts.tolist():
        opposites[row] += np.flatnonzero(rows == opposite).tolist()

    nearest: dict[str, tuple[float, str]] = {}
    step = max(1, _CELLS // len(words))
    for start in range(0, len(table), step):
        cosines = unit_rows(table.matrix[start : start + step]) @ directions.T
        for i in np.flatnonzero(cosines.max(axis=1) >= threshold):
            word, best = table.words[start + i], int(cosines[i].argmax())
            cosine, row = float(cosines[i, best]), int(rows[best])
            if not _is_plain(word) or tag(word) or may_be_antonyms(fold_token(word), fold_token(words[best])):
                continue
            if cosine - cosines[i, opposites[row]].max(initial=-1) >= _MARGIN:
                nearest[word.lower()] = max(nearest.get(word.lower(), (0, "")), (cosine, onto.ids[row]))
    return {word: nearest[word][1] for word in sorted(nearest)}


def _default_threshold(table: Vectors) -> float:
    """Return the median cosine of frequent words with their nearest neighbours, or `LEAST_THRESHOLD`.

    The greater of the two counts. The median is high for vectors with few dimensions.
    """
    if len(table) < _SAMPLED:
        return LEAST_THRESHOLD
    frequent = unit_rows(table.matrix[:_FREQUENT])
    cosines = frequent[:: len(frequent) // _SAMPLED] @ frequent.T
    return max(LEAST_THRESHOLD, float(np.median(np.partition(cosines, -2)[:, -2])))


def _anchors(names: Iterable[tuple[str, str, str, int]], table: Vectors) -> dict[str, int]:
    """Map the names that have a vector, as `table` spells them, to their concepts' rows. Labels win."""
    anchors: dict[str, int] = {}
    for text, _, kind, row in sorted(names, key=lambda name: name[2] != "label"):
        # The vector of "who" or "aids" is that of the common word.
        cases = [text] if is_abbreviation(text) and " " not in text else [text.lower(), text]
        spellings = (case.replace(" ", joint) for case in cases for joint in " _-")
        word = next((word for word in spellings if word in table), None)
        if word and kind != "loose" and word.lower() not in FUNCTION_WORDS:
            anchors.setdefault(word, row)
    return anchors


def _is_plain(word: str) -> bool:
    """Return whether a word is a content word of three letters or more."""
    return len(word) > 2 and word.replace("-", "").isalpha() and word.lower() not in FUNCTION_WORDS
