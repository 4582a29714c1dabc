"""How alike two texts' concepts are: each takes its best match on the other side, averaged both ways.

A match is *contrary* if its concepts are declared opposites, or if just one of its mentions is negated. It is
chosen by how close its concepts are, so that "war" finds "peace", and then counts against the texts.

The average is the quadratic mean, in which one close match counts for more than two that are half as close.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import batches, spread
from hiernum.common.runtime import in_threads
from hiernum.errors import HiernumError
from hiernum.ontology.core import Ontology
from hiernum.ontology.nearest import nearest, pack, unpack
from hiernum.routes.hids import HIds, Senses, h_id  # noqa: F401

# The bits of a float32 closeness, shifted left, and a last bit that is set unless the match is contrary.
# The greatest key is thus the closest match and, of two as close, the one that agrees.
Keys = NDArray[np.uint32]

# A pair of texts with more pairs of concepts than this is quicker as a matrix of its own.
_LISTED_CELLS = 600
_CELLS_AT_ONCE = 1 << 16
# A table of keys has at most so many entries, and so many H-ids on its short side.
_TABLE_KEYS, _TABLE_WIDTH = 1 << 24, 1024
_TILE = 256  # texts of the long side
# The paper's measure is a sum over ancestors, so it has to compare every concept with every other.
MAX_PAPER_CELLS = 25_000_000


class Best(NamedTuple):
    """For each H-id of a text, the key of its best match and that match's place in the other text."""

    keys: Keys
    places: NDArray


def keys(ontology: Ontology, measure: str, first: HIds | NDArray, second: HIds | NDArray) -> Keys:
    """(len(first), len(second)): the key of every match."""
    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    closeness = ontology.similarity_of_rows(np.abs(left) - 1, np.abs(right) - 1, measure)
    return _keys(ontology, measure, closeness, left[:, None], right)


def best_matches(
    ontology: Ontology, measure: str, first: HIds | NDArray, second: HIds | NDArray
) -> tuple[Best, Best]:
    """Match two texts' distinct H-ids, both ways. Of equally good matches the first is taken."""
    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    cells = len(left) * len(right)
    if cells > _CELLS_AT_ONCE and measure != "paper":
        return _searched(ontology, measure, left, right), _searched(ontology, measure, right, left)
    if cells > MAX_PAPER_CELLS:
        raise HiernumError(
            f"Two texts have {len(left):,} and {len(right):,} distinct concepts, and the measure 'paper' "
            f"compares at most {MAX_PAPER_CELLS:,} pairs of them. Split the texts, or use another measure."
        )
    table = keys(ontology, measure, left, right)
    return Best(table.max(axis=1), table.argmax(axis=1)), Best(table.max(axis=0), table.argmax(axis=0))


def _searched(ontology: Ontology, measure: str, own: NDArray, others: NDArray) -> Best:
    """Find the best matches in linear time. Each is the nearest concept of one sign, or an opposite."""
    candidates, own_order, order = [], own.argsort(), others.argsort()
    for sign in 1, -1:
        if len(places := np.flatnonzero(others * sign > 0)):
            found = nearest(ontology, measure, abs(own) - 1, abs(others[places]) - 1)
            candidates.append([np.arange(len(own)), places[found]])
        opposed = sign * (ontology.counterparts + 1)
        a, b = opposed[np.isin(opposed[:, 0], own) & np.isin(opposed[:, 1], others)].T
        candidates.append(
            [own_order[own.searchsorted(a, sorter=own_order)], order[others.searchsorted(b, sorter=order)]]
        )
    rows, columns = np.concatenate(candidates, axis=1)
    best = np.zeros(len(own), np.uint64)
    np.maximum.at(best, rows, pack(_paired_keys(ontology, measure, own[rows], others[columns]), columns))
    return Best(*unpack(best))


def _paired_keys(ontology: Ontology, measure: str, left: NDArray, right: NDArray) -> Keys:
    """Return the key of each H-id of `left` with the one at the same place in `right`."""
    closeness = ontology.paired_similarity(abs(left) - 1, abs(right) - 1, measure)
    return _keys(ontology, measure, closeness, left, right)


def _keys(ontology: Ontology, measure: str, closeness: NDArray, left: NDArray, right: NDArray) -> Keys:
    """From the closeness of the H-ids `left` and `right`, which broadcast to its shape."""
    closeness = closeness.astype(np.float32, order="C")
    agrees: NDArray | bool = True
    if measure != "paper":
        agrees = (left > 0) == (right > 0)
        has_opposite, declared = ontology.opposite_codes
        if len(declared):
            # "No peace" is not the opposite of "war", so only mentions of one sign are opposed.
            rows, columns = abs(left) - 1, abs(right) - 1
            able = np.nonzero(has_opposite[rows] & has_opposite[columns] & agrees)
            a, b = (np.broadcast_to(side, closeness.shape)[able] for side in (rows, columns))
            codes = a * len(ontology) + b
            is_opposed = declared.take(declared.searchsorted(codes), mode="clip") == codes
            opposed = tuple(places[is_opposed] for places in able)
            closeness[opposed], agrees[opposed] = 1, False
    bits: NDArray = closeness.view(np.uint32)
    return bits << 1 | agrees


def worth(matches: Keys) -> NDArray[np.float32]:
    """What matches count for. A contrary one counts the less, the closer its concepts are."""
    closeness = (matches >> 1).view(np.float32)
    contrary = (matches & 1) == 0
    if contrary.any():
        np.minimum(closeness, 1 - closeness, out=closeness, where=contrary)
    return closeness


def paired(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """The similarity of each pair of texts, given as their distinct H-ids; NaN where one has none."""
    result = np.full(len(first), np.nan, dtype=np.float32)
    places = [place for place, sides in enumerate(zip(first, second, strict=True)) if all(sides)]
    if not places:
        return result
    left, right = _Texts([first[place] for place in places]), _Texts([second[place] for place in places])
    forth, back = np.zeros(len(left.h_ids), np.uint32), np.zeros(len(right.h_ids), np.uint32)
    cells = left.counts * right.counts
    for pair in np.flatnonzero(cells > _LISTED_CELLS):
        i, j = (slice(side.starts[pair], side.starts[pair] + side.counts[pair]) for side in (left, right))
        forth[i], back[j] = (
            best.keys for best in best_matches(ontology, measure, left.h_ids[i], right.h_ids[j])
        )
    listed = np.flatnonzero(cells <= _LISTED_CELLS)
    for batch in batches(cells[listed], _CELLS_AT_ONCE):
        pairs = listed[batch]
        each = pairs.repeat(left.counts[pairs])
        rows = spread(left.starts[pairs], left.counts[pairs]).repeat(right.counts[each])
        columns = spread(right.starts[each], right.counts[each])
        matches = _paired_keys(ontology, measure, left.h_ids[rows], right.h_ids[columns])
        np.maximum.at(forth, rows, matches)
        np.maximum.at(back, columns, matches)
    result[places] = np.sqrt((left.pooled(forth) + right.pooled(back)) / 2)
    return result


def crossed(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """`paired` for every text of one side with every text of the other."""
    result = np.empty((len(first), len(second)), dtype=np.float32)
    short, long, target = (first, second, result) if len(first) <= len(second) else (second, first, result.T)
    large = _fill_by_tables(ontology, measure, short, long, target)
    if large:
        # With the sides swapped, only pairs of two large texts remain.
        texts, rest = [short[place] for place in large], np.empty((len(long), len(large)), np.float32)
        for place in _fill_by_tables(ontology, measure, long, texts, rest):
            rest[place] = paired(ontology, measure, [long[place]] * len(texts), texts)
        target[large] = rest.T
    return result


def _fill_by_tables(
    ontology: Ontology, measure: str, short: Sequence[HIds], long: Sequence[HIds], target: NDArray
) -> list[int]:
    """Fill `target`, of shape (short, long). Return the rows left out, whose texts have too many H-ids."""
    target[[not h_ids for h_ids in short]] = np.nan
    others = _Texts(long)
    h_ids, rows = np.unique(others.h_ids, return_inverse=True)
    fitting = _TABLE_KEYS // max(len(h_ids), 1)
    largest = max(_TABLE_WIDTH, fitting)
    small = [text if len(text) <= largest else () for text in short]
    tiles = [
        (slice(n, n + _TILE), _Layers(others, rows, slice(n, n + _TILE))) for n in range(0, len(long), _TILE)
    ]

    def fill(places: list[int]) -> None:
        texts = _Texts([short[place] for place in places])
        own, columns = np.unique(texts.h_ids, return_inverse=True)
        block, table = _Layers(texts, columns, slice(None)), np.empty((len(h_ids), len(own)), np.uint32)
        best = np.empty((len(h_ids), len(places)), np.uint32)
        for start in range(0, len(h_ids), _TABLE_WIDTH):
            some = slice(start, start + _TABLE_WIDTH)
            matches = keys(ontology, measure, own, h_ids[some])
            table[some], best[some] = matches.T, block.best(matches).T
        squares = _squared(best)
        for span, tile in tiles:
            closest = np.ascontiguousarray(tile.best(table).T)
            total = block.pooled(closest, _squared(closest)) + tile.pooled(best, squares).T
            target[places, span] = np.sqrt(total / 2)

    in_threads(fill, list(_blocks(small, min(_TABLE_WIDTH, fitting))))
    return [place for place, text in enumerate(short) if len(text) > largest]


def _squared(matches: Keys) -> NDArray[np.float32]:
    worths = worth(matches)
    return np.square(worths, out=worths)


class _Texts:
    """Texts' H-ids, end to end."""

    def __init__(self, texts: Sequence[HIds]) -> None:
        self.h_ids = np.fromiter(chain.from_iterable(texts), dtype=np.int64)
        self.counts = np.fromiter(map(len, texts), dtype=np.int64)
        self.starts = self.counts.cumsum() - self.counts
        self.are_senses = np.array([isinstance(text, Senses) for text in texts], dtype=bool)

    def pooled(self, matches: Keys) -> NDArray:
        """For each text the mean squared worth of its H-ids' matches or, for senses, that of the closest."""
        means = np.add.reduceat(_squared(matches), self.starts) / self.counts
        return np.where(self.are_senses, _squared(np.maximum.reduceat(matches, self.starts)), means)


class _Layers:
    """Some of the texts, laid out to combine whole rows of a table. `rows` has the row of each H-id."""

    def __init__(self, texts: _Texts, rows: NDArray, chosen: slice) -> None:
        counts = texts.counts[chosen]
        order = np.argsort(-counts, kind="stable")
        starts, self._ranks = texts.starts[chosen][order], order.argsort()
        # The n-th H-id of every text that has one, from the longest text to the shortest.
        self._layers = [rows[starts[: np.count_nonzero(counts > n)] + n] for n in range(counts.max())]
        self._counts = np.where(counts, counts, np.nan).astype(np.float32)[:, None]
        self._senses = np.flatnonzero(texts.are_senses[chosen])

    def best(self, table: Keys) -> Keys:
        """(texts, width): the greatest over each text's rows."""
        return self._fold(np.maximum, table)

    def pooled(self, table: Keys, squares: NDArray) -> NDArray:
        """`_Texts.pooled` for each column, given the table's squared worths. NaN for a text with no H-id."""
        means = self._fold(np.add, squares)
        means /= self._counts
        if len(self._senses):
            means[self._senses] = _squared(self.best(table)[self._senses])
        return means

    def _fold(self, combine: np.ufunc, table: NDArray) -> NDArray:
        result = np.zeros((len(self._ranks), table.shape[1]), table.dtype)
        for layer in self._layers:
            combine(result[: len(layer)], table.take(layer, axis=0), out=result[: len(layer)])
        return result.take(self._ranks, axis=0)


def _blocks(texts: Sequence[HIds], most: int) -> Iterator[list[int]]:
    """The places of the texts that have H-ids, about `most` texts or distinct H-ids at a time."""
    places: list[int] = []
    seen: set[int] = set()
    for place, h_ids in enumerate(texts):
        if h_ids:
            places.append(place)
            seen.update(h_ids)
        if places and max(len(seen), len(places)) >= most:
            yield places
            places, seen = [], set()
    if places:
        yield places
