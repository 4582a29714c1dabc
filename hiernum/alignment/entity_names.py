"""The names of both graphs' entities, their similarity, and the search for candidates by name."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, hstack

from hiernum.alignment import sparse
from hiernum.alignment.graphs import MAX_NAME, Graph
from hiernum.alignment.spelling import n_grams
from hiernum.common.arrays import batches, concat_ranges, unit_rows
from hiernum.errors import HiernumError
from hiernum.sources import VectorSource
from hiernum.text.splitters import letter_digit_splitter
from hiernum.text.transliteration import consonants, latin

MAX_NAMES = 32
_CLOSED_NON = re.compile(r"\b[Nn]on(?=[a-z]{4})")  # "nonsmall" is read as "non-small"
_PAIRS_AT_ONCE = 500_000
_NEAREST, _SEARCH_BUDGET = 8, 2500
# With character n-grams, a name's fifth nearest neighbour has a cosine of about 0.4. Each source's cosines
# are raised to the power that gives the same, so that all sources share one scale.
_CALIBRATION_RANK, _CALIBRATION_COSINE = 5, 0.4


class EntityNames:
    """The names of both graphs in one list, the left graph's first. Entities are numbered in the same way.

    Attributes:
        shape: The numbers of left and of right entities.
        by_characters: Whether character n-grams and words count, beside the sources' vectors.
        texts: Each name as it is written. `words` has its normalised words.
        loose: (names,) whether a name is only a related, broad or narrow synonym.
        sizes: (entities,) the number of each entity's names.
        starts: (entities + 1,) entity e has the names `starts[e]:starts[e + 1]`, its main name first.
        owners: (names,) the entity of each name.
        middle: The index of the right graph's first name.
        spellings: (names,) an id shared by the names that have the same words in the same order.
        forms: The vocabulary: all distinct words, sorted.
        uses: (names, forms) a one for each word of each name.
        vectors: For each source, (names, dimension) unit vectors and the exponent that calibrates their
            cosines.
    """

    def __init__(
        self, left: Graph, right: Graph, by_characters: bool, sources: Sequence[VectorSource]
    ) -> None:
        self.shape, self.by_characters = (len(left), len(right)), by_characters
        split = letter_digit_splitter(MAX_NAME)
        self.texts: list[str] = []
        self.words: list[tuple[str, ...]] = []
        loose, sizes = [], []
        for entity in left.entities + right.entities:
            distinct: dict[tuple[str, ...], tuple[str, tuple[str, ...], bool]] = {}
            for place, text in enumerate((*entity.names, *entity.loose)):
                if len(distinct) < MAX_NAMES and (words := split(_CLOSED_NON.sub("non ", text))):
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
        """Return two (forms, n-grams) matrices: of each word in Latin letters, and of its consonants."""
        transliterated = list(map(latin, self.forms))
        return n_grams(transliterated), n_grams(list(map(consonants, transliterated)))

    @cached_property
    def grams(self) -> list[csr_array]:
        """Return two (names, n-grams) matrices of unit TF-IDF rows: of letters, and of consonants."""
        return [tfidf(self.uses @ grams) for grams in self.form_grams]

    @cached_property
    def searchable(self) -> csr_array:
        """Return both `grams` side by side as unit rows, for nearest-neighbour search."""
        return sparse.unit(hstack([self.grams[0], self.grams[1] * 0.6], format="csr"))

    def candidates(self, count: int, queries: ndarray, targets: ndarray, side: int = 0) -> ndarray:
        """Find the targets with the nearest names: about `count` for each name of a query and each source.

        `queries` are rows of the graph `side` (0 is left), and `targets` are rows of the other. The result is
        (pairs, 2), with the left row first.
        """
        shifted = queries + side * self.shape[0], targets + (1 - side) * self.shape[0]
        own, other = (concat_ranges(self.starts[rows], self.sizes[rows]) for rows in shifted)
        found = [sparse.nearest_dense(vectors[own], vectors[other], count) for vectors, _ in self.vectors]
        if self.by_characters:
            found.append(sparse.nearest(self.searchable[own], self.searchable[other], count, _SEARCH_BUDGET))
        a, b = np.concatenate([np.empty((0, 2), np.int64), *found]).T
        pairs = self.owners[np.stack([other[b], own[a]] if side else [own[a], other[b]], axis=1)]
        return sparse.joined(pairs - np.array([0, self.shape[0]]))

    def candidates_both_ways(self, left: ndarray, right: ndarray) -> ndarray:
        """Search from these left rows among these right rows, and back. Return the union, (pairs, 2)."""
        return sparse.joined(
            self.candidates(_NEAREST, left, right), self.candidates(_NEAREST, right, left, 1)
        )

    def name_pairs(self, pairs: ndarray) -> tuple[ndarray, ndarray]:
        """Expand pairs of entities into all pairs of their names.

        Return each name pair's index into `pairs`, (name pairs,), and its two names, (name pairs, 2).
        """
        left, right = pairs[:, 0], pairs[:, 1] + self.shape[0]
        counts = self.sizes[left] * self.sizes[right]
        places = np.arange(len(pairs)).repeat(counts)
        a, b = np.divmod(concat_ranges(np.zeros_like(counts), counts), self.sizes[right][places])
        return places, np.stack([self.starts[left][places] + a, self.starts[right][places] + b], axis=1)

    def in_batches(self, pairs: ndarray) -> list[slice]:
        """Slice pairs of entities into batches with a bounded number of name pairs."""
        counts = self.sizes[pairs[:, 0]] * self.sizes[pairs[:, 1] + self.shape[0]]
        return list(batches(counts + 1, _PAIRS_AT_ONCE))

    def likeness(self, name_pairs: ndarray) -> ndarray:
        """Return the mean of the sources' calibrated cosines, from 0 to 1, as (name pairs,)."""
        parts = [sparse.paired_dots(v, v, name_pairs).clip(0, 1) ** power for v, power in self.vectors]
        if self.by_characters:
            parts.append(sparse.paired_dots(self.grams[0], self.grams[0], name_pairs))
        return np.mean(parts, axis=0) if parts else np.zeros(0, np.float32)

    def best_likeness(self, pairs: ndarray) -> ndarray:
        """Return the similarity of each entity pair's two nearest names, as (pairs,)."""
        result = np.zeros(len(pairs), np.float32)
        for batch in self.in_batches(pairs):
            places, both = self.name_pairs(pairs[batch])
            result[batch] = sparse.best_of(places, self.likeness(both), batch.stop - batch.start)
        return result

    def equal_pairs(self) -> ndarray:
        """Return the entities, (pairs, 2), whose main names are equal and unique within their graphs."""
        sides: tuple[dict[tuple[str, ...], int], ...] = {}, {}
        for entity in np.flatnonzero(self.sizes).tolist():
            side, words = sides[entity >= self.shape[0]], self.words[self.starts[entity]]
            side[words] = -1 if words in side else entity
        pairs = np.array([(a, sides[1].get(words, -1)) for words, a in sides[0].items()], np.int64).reshape(
            -1, 2
        )
        return pairs[(pairs >= 0).all(axis=1)] - np.array([0, self.shape[0]])

    def embedded(self, width: int) -> ndarray:
        """Embed the main names as unit rows, (entities of both graphs, width). A nameless entity gets zeros.

        The result is the sum of each source's principal components, randomly rotated, and a random projection
        of the character n-grams.
        """
        rng = np.random.default_rng(0)
        named = np.flatnonzero(self.sizes)
        firsts = self.starts[named]
        parts: list[ndarray] = []
        for vectors, _ in self.vectors:
            axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -width:]
            rotation = np.linalg.qr(rng.standard_normal((width, axes.shape[1]), np.float32))[0]
            parts.append(vectors[firsts] @ (axes @ rotation.T))
        if self.by_characters:
            grams = self.searchable[firsts]
            parts.append(grams @ rng.standard_normal((grams.shape[1], width), np.float32))
        result = np.zeros((len(self.sizes), width), np.float32)
        for part in parts:
            result[named] += unit_rows(part)
        return unit_rows(result)

    def _encode(self, source: VectorSource) -> tuple[ndarray, float]:
        """Return the names' centred unit vectors, zero if unknown, and the exponent for their cosines."""
        vectors = source.encode(self.texts)
        known = ~np.isnan(vectors[:, 0])
        if not known[: self.middle].any() or not known[self.middle :].any():
            raise HiernumError(f"{source.name} has a vector for no name of one side. Choose another source.")
        vectors = unit_rows(np.nan_to_num(vectors))
        # A side's mean vector mostly encodes its language. The mean of few names is noisy, so it is shrunk.
        for side in slice(self.middle), slice(self.middle, None):
            vectors[side][known[side]] -= vectors[side].sum(axis=0) / (known[side].sum() + 20)
        vectors = unit_rows(vectors)
        sample = vectors[: self.middle][known[: self.middle]][:200]
        cosines = np.sort(sample @ vectors[self.middle :].T)[:, -_CALIBRATION_RANK:][:, 0]
        return vectors, max(
            1.0, float(np.log(_CALIBRATION_COSINE) / np.log(np.median(cosines).clip(0.01, 0.9)))
        )


def tfidf(counts: csr_array) -> csr_array:
    """Turn (texts, terms) counts into unit TF-IDF rows, with the square root of the term frequency."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    return sparse.unit(sparse.scaled(counts.sqrt(), sparse.rarity(frequencies, counts.shape[0])))
