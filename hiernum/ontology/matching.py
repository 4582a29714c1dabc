"""How alike two texts' concepts are: each takes its best match on the other side, averaged both ways.

A match is *contrary* if its concepts are declared opposites, or if just one of its mentions is negated. It is
chosen by how close its concepts are, so that "war" finds "peace", and then counts against the texts.

The average is the quadratic mean, in which one close match counts for more than two that are half as close.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hiernum.ontology.core import Ontology
from hiernum.ontology.names import LOOSE, fold

HIds = Sequence[int]
# The bits of a float32 closeness, shifted left, and a last bit that is set unless the match is contrary.
# The greatest key is thus the closest match and, of two as close, the one that agrees.
Keys = NDArray[np.uint32]

_BLOCK_H_IDS = 2048


class Senses(list[int]):
    """The H-ids of a text that is just one name of several concepts. Its closest sense stands for it."""


def h_id(ontology: Ontology, concept: str, negated: bool = False) -> int:
    """A concept's row plus one, with a minus sign for a negated mention."""
    return (ontology.row(concept) + 1) * (-1 if negated else 1)


def concepts_of(ontology: Ontology, text: str, h_ids: HIds) -> list[int]:
    """A text's distinct H-ids, given its mentions'; or its `Senses`, if it has no context to choose by."""
    if len(h_ids) == 1 and len(rows := ontology.rows_by_name.get(name := fold(text), ())) > 1:
        names = ontology.contents.names
        exact = {row + 1 for row in rows if any(k != LOOSE and fold(t) == name for t, _, k in names[row])}
        if len(exact) > 1 and h_ids[0] in exact:
            return Senses(sorted(exact))
    return sorted(set(h_ids))


def keys(ontology: Ontology, measure: str, first: HIds | NDArray, second: HIds | NDArray) -> Keys:
    """(len(first), len(second)): the key of every match."""
    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    rows, columns = np.abs(left) - 1, np.abs(right) - 1
    closeness = np.array(ontology.similarity_of_rows(rows, columns, measure), dtype=np.float32, order="C")
    agrees = (left > 0)[:, None] == (right > 0)
    if measure == "paper":
        agrees[:] = True
    elif len(ontology.counterparts):
        # "No peace" is not the opposite of "war", so only mentions of one sign are opposed.
        opposed = _opposites(ontology, rows, columns) & agrees
        closeness[opposed] = 1
        agrees &= ~opposed
    return closeness.view(np.uint32) << 1 | agrees


def _opposites(ontology: Ontology, rows: NDArray, columns: NDArray) -> NDArray[np.bool_]:
    declared = ontology.counterparts
    opposed = np.zeros((len(rows), len(columns)), dtype=bool)
    for one, other in declared[np.isin(declared[:, 0], rows) & np.isin(declared[:, 1], columns)]:
        opposed[np.ix_(rows == one, columns == other)] = True
    return opposed


def worth(matches: Keys) -> NDArray[np.float32]:
    """What matches count for. A contrary one counts the less, the closer its concepts are."""
    closeness = (matches >> 1).view(np.float32)
    return np.where(matches & 1, closeness, np.minimum(closeness, 1 - closeness))


def paired(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """The similarity of each pair of texts, given as their distinct H-ids; NaN where one has none."""
    result = np.full(len(first), np.nan, dtype=np.float32)
    for place, (left, right) in enumerate(zip(first, second, strict=True)):
        if left and right:
            matches = keys(ontology, measure, left, right)
            forth, back = _pooled(left, matches.max(axis=1)), _pooled(right, matches.max(axis=0))
            result[place] = np.sqrt((forth + back) / 2)
    return result


def _pooled(h_ids: HIds, matches: Keys) -> np.floating:
    return np.square(worth(matches.max(keepdims=True) if isinstance(h_ids, Senses) else matches)).mean()


def crossed(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """`paired` for every text of one side with every text of the other."""
    result = np.full((len(first), len(second)), np.nan, dtype=np.float32)
    right_blocks = list(_blocks(second))
    for left in _blocks(first):
        for right in right_blocks:
            matches = keys(ontology, measure, left.h_ids, right.h_ids)
            forth, back = left.pooled(right.best(matches.T).T), right.pooled(left.best(matches).T)
            result[np.ix_(left.places, right.places)] = np.sqrt((forth + back.T) / 2)
    return result


class _Block:
    """Texts that have concepts, sorted from the most concepts to the fewest."""

    def __init__(self, texts: Sequence[HIds], places: list[int]) -> None:
        self.places = sorted(places, key=lambda place: -len(texts[place]))
        self._counts = np.array([len(texts[place]) for place in self.places])
        self._senses = [row for row, place in enumerate(self.places) if isinstance(texts[place], Senses)]
        flat = np.fromiter(chain.from_iterable(texts[place] for place in self.places), dtype=np.int64)
        self.h_ids, rows = np.unique(flat, return_inverse=True)
        starts = np.cumsum(self._counts) - self._counts
        # The n-th concept of every text that has one, as a row of `h_ids`.
        self._layers = [rows[starts[self._counts > n] + n] for n in range(self._counts[0])]

    def best(self, values: NDArray) -> NDArray:
        """(h_ids, width) to (texts, width): the greatest over each text's concepts."""
        return self._fold(np.maximum, values)

    def pooled(self, matches: Keys) -> NDArray:
        """`_pooled` for each text and column."""
        means = self._fold(np.add, np.square(worth(matches))) / self._counts[:, None].astype(np.float32)
        if self._senses:
            means[self._senses] = np.square(worth(self.best(matches)[self._senses]))
        return means

    def _fold(self, combine: np.ufunc, values: NDArray) -> NDArray:
        values = np.ascontiguousarray(values)
        result = values[self._layers[0]]
        for layer in self._layers[1:]:
            combine(result[: len(layer)], values[layer], out=result[: len(layer)])
        return result


def _blocks(texts: Sequence[HIds]) -> Iterator[_Block]:
    """Few enough texts and H-ids at a time to keep memory bounded."""
    places: list[int] = []
    seen: set[int] = set()
    for place, h_ids in enumerate(texts):
        if h_ids:
            places.append(place)
            seen.update(h_ids)
        if max(len(seen), len(places)) >= _BLOCK_H_IDS:
            yield _Block(texts, places)
            places, seen = [], set()
    if places:
        yield _Block(texts, places)
