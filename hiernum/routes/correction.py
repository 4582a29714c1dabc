"""Route 3, the correction: raising or lowering a score by how alike the two texts' concepts are.

1. Each concept of either text is matched with the closest concept of the other (`best_matches`).
2. A match is *contrary* if its concepts are declared opposites, or if just one of its mentions is negated.
   Opposites count as fully close, so that "war" finds "peace". A match's value is its closeness or, if it is
   contrary, min(closeness, 1 - closeness) (`match_values`). The measure "paper" has no contrary matches.
3. The texts' similarity is the quadratic mean of these values, with equal weight for each text
   (`pair_similarity`). One close match thus counts for more than two that are half as close. Within a text,
   each concept counts by its mention's weight.
4. The correction is that similarity, mapped to be negative below mu and positive above it (`signed`).
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import batches, concat_ranges
from hiernum.common.runtime import in_threads
from hiernum.errors import HiernumError
from hiernum.ontology.core import Ontology
from hiernum.ontology.nearest import nearest_members, pack, unpack
from hiernum.routes.hids import HIds, Senses, Weighted
from hiernum.routes.settings import Routes

DEFAULT_MU = 0.5

# Speed trick: a match is one integer key, so that `max` finds the best. It has the bits of the float32
# closeness, shifted left, and a last bit that is set unless the match is contrary, which breaks ties.
Keys = NDArray[np.uint32]

# A cell is a pair of concepts. Two texts with more cells than this are quicker to compare on their own.
_LISTED_CELLS = 600
_CELLS_AT_ONCE = 1 << 16
# A table of keys has at most so many entries, and so many H-ids on its short side.
_TABLE_KEYS, _TABLE_WIDTH = 1 << 24, 1024
_TILE = 256  # texts of the long side
# The paper's measure is a sum over ancestors, so it has to compare every concept with every other.
MAX_PAPER_CELLS = 25_000_000


class BestMatches(NamedTuple):
    """For each H-id of a text, the key of its best match and that match's index in the other text."""

    keys: Keys
    places: NDArray


def signed(ontology: Ontology, routes: Routes, similarity: NDArray) -> NDArray:
    """Map similarities to corrections, linearly from -1 at 0 to 0 at mu, and from there to 1 at 1.

    The measure "paper" only flips the sign of a similarity that is not above mu.
    """
    if routes.measure == "paper":
        mu = ontology.deepest / 2 if routes.mu is None else routes.mu
        return np.where(similarity > mu, similarity, -similarity)
    mu = DEFAULT_MU if routes.mu is None else routes.mu
    distance = similarity - mu
    if mu == 0.5:  # Speed trick: both slopes are 2.
        return distance * 2
    return np.maximum(distance, 0) / (1 - mu) + np.minimum(distance, 0) / mu


def pair_similarity(ontology: Ontology, measure: str, first: HIds, second: HIds) -> float:
    """Return the quadratic mean of the best matches of two texts' distinct H-ids, taken both ways.

    This is the definition, of which `paired` and `crossed` are the fast forms. Neither text may be empty.
    """
    forth, back = best_matches(ontology, measure, first, second)
    return sqrt((_mean_square(first, forth.keys) + _mean_square(second, back.keys)) / 2)


def _mean_square(h_ids: HIds, matches: Keys) -> float:
    """Average the squared values of one text's best matches. Of `Senses`, only the closest counts."""
    squares = _squared(matches.max(keepdims=True) if isinstance(h_ids, Senses) else matches)
    if isinstance(h_ids, Weighted):
        return float(np.average(squares, weights=h_ids.weights))
    # `reduceat` adds in the order that `paired` does, so the two agree to the last bit.
    return np.add.reduceat(squares, [0]).item() / len(squares)


def best_matches(
    ontology: Ontology, measure: str, first: HIds | NDArray, second: HIds | NDArray
) -> tuple[BestMatches, BestMatches]:
    """Match two texts' distinct H-ids, both ways. Of equally good matches the first is taken."""
    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    cells = len(left) * len(right)
    if cells > _CELLS_AT_ONCE and measure != "paper":
        return _search_best(ontology, measure, left, right), _search_best(ontology, measure, right, left)
    if cells > MAX_PAPER_CELLS:
        raise HiernumError(
            f"Two texts have {len(left):,} and {len(right):,} distinct concepts, and the measure 'paper' "
            f"compares at most {MAX_PAPER_CELLS:,} pairs of them. Split the texts, or use another measure."
        )
    table = keys(ontology, measure, left, right)
    return BestMatches(table.max(axis=1), table.argmax(axis=1)), BestMatches(
        table.max(axis=0), table.argmax(axis=0)
    )


def keys(ontology: Ontology, measure: str, first: HIds | NDArray, second: HIds | NDArray) -> Keys:
    """Return the key of every pair of H-ids, of shape (len(first), len(second))."""
    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    closeness = ontology.similarity_of_rows(np.abs(left) - 1, np.abs(right) - 1, measure)
    return _keys(ontology, measure, closeness, left[:, None], right)


def _keys(ontology: Ontology, measure: str, closeness: NDArray, left: NDArray, right: NDArray) -> Keys:
    """Mark the contrary matches, and pack the keys. The H-ids broadcast to the shape of `closeness`."""
    closeness = closeness.astype(np.float32, order="C")
    agrees: NDArray | bool = True
    if measure != "paper":
        agrees = (left > 0) == (right > 0)
        has_opposite, declared = ontology.opposite_codes
        if len(declared):
            # "No peace" is not the opposite of "war", so only mentions of one sign are opposed.
            rows, columns = abs(left) - 1, abs(right) - 1
            possible = np.nonzero(has_opposite[rows] & has_opposite[columns] & agrees)
            a, b = (np.broadcast_to(side, closeness.shape)[possible] for side in (rows, columns))
            codes = a * len(ontology) + b
            is_opposed = declared.take(declared.searchsorted(codes), mode="clip") == codes
            opposed = tuple(places[is_opposed] for places in possible)
            closeness[opposed], agrees[opposed] = 1, False
    bits: NDArray = closeness.view(np.uint32)
    return bits << 1 | agrees


def match_values(matches: Keys) -> NDArray[np.float32]:
    """Return the matches' values, in the shape of their keys. A contrary match is worth at most 0.5."""
    closeness = (matches >> 1).view(np.float32)
    contrary = (matches & 1) == 0
    if contrary.any():
        np.minimum(closeness, 1 - closeness, out=closeness, where=contrary)
    return closeness


# The rest computes the same values faster, for long texts and for many pairs.


def _search_best(ontology: Ontology, measure: str, own: NDArray, others: NDArray) -> BestMatches:
    """Find the best matches in linear time. Each is the nearest concept of one sign, or an opposite."""
    candidates, own_order, order = [], own.argsort(), others.argsort()
    for sign in 1, -1:
        if len(places := np.flatnonzero(others * sign > 0)):
            found = nearest_members(ontology, measure, abs(own) - 1, abs(others[places]) - 1)
            candidates.append([np.arange(len(own)), places[found]])
        opposed = sign * (ontology.counterparts + 1)
        a, b = opposed[np.isin(opposed[:, 0], own) & np.isin(opposed[:, 1], others)].T
        candidates.append(
            [own_order[own.searchsorted(a, sorter=own_order)], order[others.searchsorted(b, sorter=order)]]
        )
    rows, columns = np.concatenate(candidates, axis=1)
    best = np.zeros(len(own), np.uint64)
    np.maximum.at(best, rows, pack(_paired_keys(ontology, measure, own[rows], others[columns]), columns))
    return BestMatches(*unpack(best))


def _paired_keys(ontology: Ontology, measure: str, left: NDArray, right: NDArray) -> Keys:
    """Return the key of each H-id of `left` with the one at the same place in `right`."""
    closeness = ontology.paired_similarity(abs(left) - 1, abs(right) - 1, measure)
    return _keys(ontology, measure, closeness, left, right)


def paired(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """Return `pair_similarity` of `first[i]` and `second[i]`, of shape (pairs,); NaN where one is empty."""
    result = np.full(len(first), np.nan, dtype=np.float32)
    cells = np.array([len(a) * len(b) for a, b in zip(first, second, strict=True)], dtype=np.int64)
    for pair in np.flatnonzero(cells > _LISTED_CELLS).tolist():
        result[pair] = pair_similarity(ontology, measure, first[pair], second[pair])
    small = np.flatnonzero((cells > 0) & (cells <= _LISTED_CELLS)).tolist()
    if not small:
        return result
    # Speed trick: the concept pairs of many small texts are listed, and compared in one call.
    left, right = (_RaggedHIds([side[pair] for pair in small]) for side in (first, second))
    forth, back = np.zeros(len(left.h_ids), np.uint32), np.zeros(len(right.h_ids), np.uint32)
    for batch in batches(cells[small], _CELLS_AT_ONCE):
        each = np.arange(batch.start, batch.stop).repeat(left.counts[batch])
        rows = concat_ranges(left.starts[batch], left.counts[batch]).repeat(right.counts[each])
        columns = concat_ranges(right.starts[each], right.counts[each])
        matches = _paired_keys(ontology, measure, left.h_ids[rows], right.h_ids[columns])
        np.maximum.at(forth, rows, matches)
        np.maximum.at(back, columns, matches)
    result[small] = np.sqrt((left.mean_squares(forth) + right.mean_squares(back)) / 2)
    return result


def crossed(ontology: Ontology, measure: str, first: Sequence[HIds], second: Sequence[HIds]) -> NDArray:
    """Return `pair_similarity` for all pairs of texts, of shape (first, second); NaN where one is empty."""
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
    """Fill `target`, of shape (short, long). Return the rows left out, whose texts have too many H-ids.

    Each distinct pair of H-ids is compared once for a block of texts, into a table of keys that they share.
    """
    target[[not h_ids for h_ids in short]] = np.nan
    others = _RaggedHIds(long)
    h_ids, rows = np.unique(others.h_ids, return_inverse=True)
    fitting = _TABLE_KEYS // max(len(h_ids), 1)
    largest = max(_TABLE_WIDTH, fitting)
    small = [text if len(text) <= largest else () for text in short]
    tiles = [
        (slice(n, n + _TILE), _JaggedRows(others, rows, slice(n, n + _TILE)))
        for n in range(0, len(long), _TILE)
    ]

    def fill(places: list[int]) -> None:
        texts = _RaggedHIds([short[place] for place in places])
        own, columns = np.unique(texts.h_ids, return_inverse=True)
        block, table = _JaggedRows(texts, columns, slice(None)), np.empty((len(h_ids), len(own)), np.uint32)
        best = np.empty((len(h_ids), len(places)), np.uint32)
        for start in range(0, len(h_ids), _TABLE_WIDTH):
            some = slice(start, start + _TABLE_WIDTH)
            matches = keys(ontology, measure, own, h_ids[some])
            table[some], best[some] = matches.T, block.best(matches).T
        squares = _squared(best)
        for span, tile in tiles:
            closest = np.ascontiguousarray(tile.best(table).T)
            total = block.mean_squares(closest, _squared(closest)) + tile.mean_squares(best, squares).T
            target[places, span] = np.sqrt(total / 2)

    in_threads(fill, list(_blocks(small, min(_TABLE_WIDTH, fitting))))
    return [place for place, text in enumerate(short) if len(text) > largest]


def _squared(matches: Keys) -> NDArray[np.float32]:
    values = match_values(matches)
    return np.square(values, out=values)


class _RaggedHIds:
    """Several texts' H-ids, concatenated."""

    def __init__(self, texts: Sequence[HIds]) -> None:
        self.h_ids = np.fromiter(chain.from_iterable(texts), dtype=np.int64)
        self.counts = np.fromiter(map(len, texts), dtype=np.int64)
        self.starts = self.counts.cumsum() - self.counts
        self.are_senses = np.array([isinstance(text, Senses) for text in texts], dtype=bool)
        # Each H-id's weight over the mean of its text's, so that a plain mean becomes the weighted one.
        self.factors: NDArray[np.float32] | None = None
        if weighted := [(place, text) for place, text in enumerate(texts) if isinstance(text, Weighted)]:
            places = np.array([place for place, _ in weighted])
            counts = self.counts[places]
            weights = np.fromiter(chain.from_iterable([text.weights for _, text in weighted]), np.float32)
            means = np.add.reduceat(weights, counts.cumsum() - counts) / counts
            self.factors = np.ones(len(self.h_ids), np.float32)
            self.factors[concat_ranges(self.starts[places], counts)] = weights / means.repeat(counts)

    def mean_squares(self, matches: Keys) -> NDArray:
        """Return `_mean_square` for each text, given the key of each H-id's best match."""
        squares = _squared(matches) if self.factors is None else _squared(matches) * self.factors
        means = np.add.reduceat(squares, self.starts) / self.counts
        return np.where(self.are_senses, _squared(np.maximum.reduceat(matches, self.starts)), means)


class _JaggedRows:
    """The table rows of the `chosen` texts' H-ids, for reducing over each text. `rows` has each H-id's."""

    def __init__(self, texts: _RaggedHIds, rows: NDArray, chosen: slice) -> None:
        counts = texts.counts[chosen]
        order = np.argsort(-counts, kind="stable")
        starts, self._ranks = texts.starts[chosen][order], order.argsort()
        # Speed trick: the jagged diagonal format. Layer n has the n-th H-id of every text that has one,
        # longest text first, so a reduction takes one array operation for each layer.
        places = [starts[: np.count_nonzero(counts > n)] + n for n in range(counts.max())]
        self._layers = [rows[layer] for layer in places]
        self._factors = [] if texts.factors is None else [texts.factors[layer, None] for layer in places]
        self._counts = np.where(counts, counts, np.nan).astype(np.float32)[:, None]
        self._senses = np.flatnonzero(texts.are_senses[chosen])

    def best(self, table: Keys) -> Keys:
        """Return the maximum over each text's rows of `table`, of shape (texts, columns)."""
        return self._reduce(np.maximum, table)

    def mean_squares(self, table: Keys, squares: NDArray) -> NDArray:
        """Return `_mean_square` for each text and column, given `_squared(table)`; NaN for an empty text."""
        means = self._reduce(np.add, squares, self._factors)
        means /= self._counts
        if len(self._senses):
            means[self._senses] = _squared(self.best(table)[self._senses])
        return means

    def _reduce(self, combine: np.ufunc, table: NDArray, factors: Sequence[NDArray] = ()) -> NDArray:
        result = np.zeros((len(self._ranks), table.shape[1]), table.dtype)
        for n, layer in enumerate(self._layers):
            taken = table.take(layer, axis=0)
            if factors:
                taken *= factors[n]
            combine(result[: len(layer)], taken, out=result[: len(layer)])
        return result.take(self._ranks, axis=0)


def _blocks(texts: Sequence[HIds], most: int) -> Iterator[list[int]]:
    """Yield the indices of the texts that have H-ids, about `most` texts or distinct H-ids at a time."""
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
