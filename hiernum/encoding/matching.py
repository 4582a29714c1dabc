"""How alike two texts' concepts are: each takes its best match on the other side, averaged both ways.

A match is *contrary* if its concepts are declared opposites, or if just one of its mentions is negated. It is
chosen by how close its concepts are, so that "war" finds "peace", and then counts against the texts.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hiernum.ontology import Ontology

HIds = Sequence[int]
# The bits of a float32 closeness, shifted left, and a last bit that is set unless the match is contrary.
# The greatest key is thus the closest match and, of two as close, the one that agrees.
Keys = NDArray[np.uint32]

_BLOCK_H_IDS = 2048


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
            result[place] = (worth(matches.max(axis=1)).mean() + worth(matches.max(axis=0)).mean()) / 2
    return result


def crossed(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """`paired` for every text of one side with every text of the other."""
    result = np.full((len(first), len(second)), np.nan, dtype=np.float32)
    right_blocks = list(_blocks(second))
    for left in _blocks(first):
        for right in right_blocks:
            matches = keys(ontology, measure, left.h_ids, right.h_ids)
            forth = left.mean(worth(right.best(matches.T)).T)
            back = right.mean(worth(left.best(matches)).T)
            result[np.ix_(left.places, right.places)] = (forth + back.T) / 2
    return result


class _Block:
    """Texts that have concepts, sorted from the most concepts to the fewest."""

    def __init__(self, texts: Sequence[HIds], places: list[int]) -> None:
        self.places = sorted(places, key=lambda place: -len(texts[place]))
        self._counts = np.array([len(texts[place]) for place in self.places])
        flat = np.fromiter(chain.from_iterable(texts[place] for place in self.places), dtype=np.int64)
        self.h_ids, rows = np.unique(flat, return_inverse=True)
        starts = np.cumsum(self._counts) - self._counts
        # The n-th concept of every text that has one, as a row of `h_ids`.
        self._layers = [rows[starts[self._counts > n] + n] for n in range(self._counts[0])]

    def best(self, values: NDArray) -> NDArray:
        """(h_ids, width) to (texts, width): the greatest over each text's concepts."""
        return self._fold(np.maximum, values)

    def mean(self, values: NDArray) -> NDArray:
        return self._fold(np.add, values) / self._counts[:, None].astype(np.float32)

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
