"""The names of both graphs, and how alike two of them are before anything is matched."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, hstack

from hiernum.alignment import sparse
from hiernum.alignment.graphs import MAX_NAME, Graph
from hiernum.alignment.spelling import consonants, latin, n_grams, word_splitter
from hiernum.common.arrays import batches, spread, unit_rows
from hiernum.errors import HiernumError
from hiernum.sources import VectorSource

MAX_NAMES = 32
_PAIRS_AT_ONCE = 500_000
_NEAREST, _SEARCH_BUDGET = 8, 2500
# What character n-grams give a name's fifth nearest. Each source's cosines are bent to agree.
_RIVAL, _RIVAL_COSINE = 5, 0.4


class Names:
    """One list of names, the left graph's first. Entities are numbered through both graphs in the same way.

    Attributes:
        starts: Entity e has the names `starts[e]:starts[e + 1]`, its first name first.
        spellings: A number for each name, shared by those with the same words in the same order.
        by_characters: Whether character n-grams and words count, beside the sources' vectors.
    """

    def __init__(
        self, left: Graph, right: Graph, by_characters: bool, sources: Sequence[VectorSource]
    ) -> None:
        self.shape, self.by_characters = (len(left), len(right)), by_characters
        split = word_splitter()
        self.texts: list[str] = []
        self.words: list[tuple[str, ...]] = []
        loose, sizes = [], []
        for entity in left.entities + right.entities:
            distinct: dict[tuple[str, ...], tuple[str, tuple[str, ...], bool]] = {}
            for place, text in enumerate((*entity.names, *entity.loose)):
                if len(distinct) < MAX_NAMES and (words := split(text)):
                    distinct.setdefault(
                        tuple(sorted(words)), (text[:MAX_NAME], words, place >= len(entity.names))
                    )
            for text, words, is_loose in distinct.values():
                self.texts.append(text)
                self.words.append(words)
                loose.append(is_loose)
            sizes.append(len(distinct))
        self.loose, self.sizes = np.array(loose, bool), np.array(sizes)
        self.starts = np.r_[0, self.sizes.cumsum()]
        self.owners = np.arange(len(sizes)).repeat(sizes)
        self.middle = int(self.starts[len(left)])
        spellings: dict[tuple[str, ...], int] = {}
        self.spellings = np.array([spellings.setdefault(words, len(spellings)) for words in self.words], int)
        self.forms = sorted({word for words in self.words for word in words})
        places = dict(zip(self.forms, range(len(self.forms)), strict=True))
        self.uses = sparse.matrix(
            np.arange(len(self.words)).repeat(np.fromiter(map(len, self.words), int)),
            np.array([places[word] for words in self.words for word in words]),
            (len(self.words), len(places)),
        )
        self.vectors = [self._encode(source) for source in sources] if self.texts else []

    @cached_property
    def form_grams(self) -> tuple[csr_array, csr_array]:
        """The n-grams of each form's letters, and of its consonants."""
        spelt = list(map(latin, self.forms))
        return n_grams(spelt), n_grams(list(map(consonants, spelt)))

    @cached_property
    def grams(self) -> list[csr_array]:
        """`form_grams` for each name, as unit rows of TF-IDF."""
        return [weighted(self.uses @ grams) for grams in self.form_grams]

    @cached_property
    def searchable(self) -> csr_array:
        return sparse.unit(hstack([self.grams[0], self.grams[1] * 0.6], format="csr"))

    def candidates(self, count: int, askers: ndarray, others: ndarray, side: int = 0) -> ndarray:
        """(pairs, 2): for these entities of a side, the others with the nearest names by each source."""
        shifted = askers + side * self.shape[0], others + (1 - side) * self.shape[0]
        own, other = (spread(self.starts[rows], self.sizes[rows]) for rows in shifted)
        found = [sparse.nearest_dense(vectors[own], vectors[other], count) for vectors, _ in self.vectors]
        if self.by_characters:
            found.append(sparse.nearest(self.searchable[own], self.searchable[other], count, _SEARCH_BUDGET))
        a, b = np.concatenate([np.empty((0, 2), np.int64), *found]).T
        pairs = self.owners[np.stack([other[b], own[a]] if side else [own[a], other[b]], axis=1)]
        return sparse.joined(pairs - np.array([0, self.shape[0]]))

    def both_ways(self, left: ndarray, right: ndarray) -> ndarray:
        """The few nearest for each of these entities of either side."""
        return sparse.joined(
            self.candidates(_NEAREST, left, right), self.candidates(_NEAREST, right, left, 1)
        )

    def name_pairs(self, pairs: ndarray) -> tuple[ndarray, ndarray]:
        """Each name of one entity with each of the other: the place of their pair, and the two names."""
        left, right = pairs[:, 0], pairs[:, 1] + self.shape[0]
        counts = self.sizes[left] * self.sizes[right]
        places = np.arange(len(pairs)).repeat(counts)
        a, b = np.divmod(spread(np.zeros_like(counts), counts), self.sizes[right][places])
        return places, np.stack([self.starts[left][places] + a, self.starts[right][places] + b], axis=1)

    def in_batches(self, pairs: ndarray) -> list[slice]:
        counts = self.sizes[pairs[:, 0]] * self.sizes[pairs[:, 1] + self.shape[0]]
        return list(batches(counts + 1, _PAIRS_AT_ONCE))

    def likeness(self, name_pairs: ndarray) -> ndarray:
        """From 0 to 1: the mean of the sources' cosines."""
        parts = [sparse.paired_dots(v, v, name_pairs).clip(0, 1) ** power for v, power in self.vectors]
        if self.by_characters:
            parts.append(sparse.paired_dots(self.grams[0], self.grams[0], name_pairs))
        return np.mean(parts, axis=0) if parts else np.zeros(0, np.float32)

    def best_likeness(self, pairs: ndarray) -> ndarray:
        """The likeness of each pair of entities by their nearest names."""
        result = np.zeros(len(pairs), np.float32)
        for some in self.in_batches(pairs):
            places, both = self.name_pairs(pairs[some])
            result[some] = sparse.best_of(places, self.likeness(both), some.stop - some.start)
        return result

    def equal(self) -> ndarray:
        """The pairs of entities whose first names have the same words, and are each alone in that."""
        sides: tuple[dict[tuple[str, ...], int], ...] = {}, {}
        for entity in np.flatnonzero(self.sizes).tolist():
            side, words = sides[entity >= self.shape[0]], self.words[self.starts[entity]]
            side[words] = -1 if words in side else entity
        pairs = np.array([(a, sides[1].get(words, -1)) for words, a in sides[0].items()], np.int64).reshape(
            -1, 2
        )
        return pairs[(pairs >= 0).all(axis=1)] - np.array([0, self.shape[0]])

    def embedded(self, width: int) -> ndarray:
        """(entities of both graphs, width): unit rows for the first names, and zeros where there is none."""
        random = np.random.default_rng(0)
        named = np.flatnonzero(self.sizes)
        firsts = self.starts[named]
        parts: list[ndarray] = []
        for vectors, _ in self.vectors:
            axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -width:]
            turn = np.linalg.qr(random.standard_normal((width, axes.shape[1]), np.float32))[0]
            parts.append(vectors[firsts] @ (axes @ turn.T))
        if self.by_characters:
            grams = self.searchable[firsts]
            parts.append(grams @ random.standard_normal((grams.shape[1], width), np.float32))
        result = np.zeros((len(self.sizes), width), np.float32)
        for part in parts:
            result[named] += unit_rows(part)
        return unit_rows(result)

    def _encode(self, source: VectorSource) -> tuple[ndarray, float]:
        """Unit rows, with zeros for names that the source lacks; and the power that bends their cosines."""
        vectors = source.encode(self.texts)
        known = ~np.isnan(vectors[:, 0])
        if not known[: self.middle].any() or not known[self.middle :].any():
            raise HiernumError(f"{source.name} has a vector for no name of one side. Choose another source.")
        vectors = unit_rows(np.nan_to_num(vectors))
        # What all names of a side share is mostly its language. Few names have no mean to speak of.
        for side in slice(self.middle), slice(self.middle, None):
            vectors[side][known[side]] -= vectors[side].sum(axis=0) / (known[side].sum() + 20)
        vectors = unit_rows(vectors)
        sample = vectors[: self.middle][known[: self.middle]][:200]
        cosines = np.sort(sample @ vectors[self.middle :].T)[:, -_RIVAL:][:, 0]
        return vectors, max(1.0, float(np.log(_RIVAL_COSINE) / np.log(np.median(cosines).clip(0.01, 0.9))))


def weighted(counts: csr_array) -> csr_array:
    """Unit rows of TF-IDF."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    return sparse.unit(sparse.scaled(counts.sqrt(), sparse.rarity(frequencies, counts.shape[0])))
