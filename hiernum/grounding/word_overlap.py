"""Soft word overlap between a mention and an ontology's names, in the manner of soft TF-IDF."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import concat_ranges
from hiernum.ontology.names import Fields
from hiernum.tagging.vocabulary import Vocabulary
from hiernum.text.languages import roots
from hiernum.text.splitters import words_of

MAX_SIMILARITY = 0.9  # the greatest similarity of two different words
LEAST_OVERLAP = 0.25  # a smaller cosine of two words' trigrams is coincidence, and counts as 0
SUBSTITUTION_GAIN = 2.0
_MOST_SWAPPED = 4  # pairs of words between two names; more show nothing about any one pair
_MAX_NAMES = 30  # of one concept, to learn from


class MentionWord(NamedTuple):
    """A word of a mention, compared with every word of the names.

    Args:
        weight: How much the word counts.
        places: The indices of the names' words that are similar to it, of shape (similar,).
        likeness: Their similarities in (0, 1], of shape (similar,).
    """

    weight: float
    places: NDArray
    likeness: NDArray


def learn(concepts: Sequence[Sequence[Fields]]) -> dict[str, NDArray]:
    """Return the arrays that a `WordOverlap` is built from, given each concept's names.

    words, roots    the distinct words and roots, as UTF-8 lines
    root_of         (words,): each word's root
    name_words      the words of all names, one name after another
    name_offsets    (names + 1,): where each name starts in `name_words`
    weights         (roots + 1,): how much each root counts; the last is for unknown words
    swap_pairs      (2, pairs): roots that synonyms substitute for each other
    swaps           (pairs,): the similarity that this gives each pair, up to 1
    """
    worded = [[words_of(text) for text, _, _ in names] for names in concepts]
    by_language = defaultdict(set)
    for (_, language, _), words in zip(chain(*concepts), chain(*worded), strict=True):
        by_language[language.partition("-")[0]].update(words)
    vocabulary = Vocabulary(by_language)
    places = {word: place for place, word in enumerate(sorted(set().union(*by_language.values())))}
    stems: dict[str, int] = {}
    root_of = {
        word: stems.setdefault(vocabulary[word].root if word[0].isalnum() else word, len(stems))
        for word in places
    }
    bags = [
        list(dict.fromkeys(frozenset(map(root_of.__getitem__, words)) for words in names)) for names in worded
    ]
    return {
        "words": _pack(list(places)),
        "roots": _pack(list(stems)),
        "root_of": np.fromiter(root_of.values(), np.int32),
        "name_words": np.fromiter(map(places.__getitem__, chain.from_iterable(chain(*worded))), np.int32),
        "name_offsets": np.cumsum([0, *map(len, chain(*worded))]),
        **_weights_and_substitutions(bags, len(stems)),
    }


def _weights_and_substitutions(concepts: list[list[frozenset[int]]], count: int) -> dict[str, NDArray]:
    """Return `weights`, `swap_pairs` and `swaps`, given each concept's names as sets of `count` roots.

    A root's weight is its IDF over concepts, times the square root of the rate at which synonyms keep it.
    """
    uses, with_synonyms, kept = [0] * count, [0] * count, [0.0] * count
    support: defaultdict[tuple[int, int], float] = defaultdict(float)
    for bags in concepts:
        for root, times in Counter(chain(*bags)).items():
            uses[root] += 1
            if len(bags) > 1:
                with_synonyms[root] += 1
                kept[root] += (times - 1) / (len(bags) - 1)
        swapped: dict[tuple[int, int], float] = {}
        for a, b in combinations(bags[:_MAX_NAMES], 2):
            if 0 < (pairs := len(a - b) * len(b - a)) <= _MOST_SWAPPED:
                for pair in chain(product(a - b, b - a), product(b - a, a - b)):
                    swapped[pair] = max(swapped.get(pair, 0), 1 / pairs)
        for pair, share in swapped.items():
            support[pair] += share
    seen = np.array(with_synonyms)
    first, second = np.array(list(support), np.int32).reshape(-1, 2).T
    rates = np.fromiter(support.values(), float) / (np.sqrt(seen[first] * seen[second]) + 1)
    # A last root, which no name has, gives unknown words their weight.
    idf = np.log1p(len(concepts) / (np.append(uses, 0) + 1))
    weights = idf * np.sqrt((np.append(kept, 0) + 1) / (np.append(seen, 0) + 2))
    return {
        "weights": weights.astype(np.float32),
        "swap_pairs": np.stack([first, second]),
        "swaps": np.minimum(SUBSTITUTION_GAIN * np.sqrt(rates), 1).astype(np.float32),
    }


class WordOverlap:
    """Measures how well the words of a mention and those of each name cover each other.

    Two words are similar by their character trigrams, by their root, or because synonyms substitute one for
    the other. A word counts for more if few concepts have it, and if their synonyms keep it. Names are
    identified by their index among all names.
    """

    def __init__(self, arrays: Mapping[str, NDArray]) -> None:
        from scipy import sparse  # Speed trick: it is slow to import, and only linking needs it.

        words, stems = (arrays[key].tobytes().decode().split("\n") for key in ("words", "roots"))
        self._places = dict(zip(words, range(len(words)), strict=True))
        self._roots = dict(zip(stems, range(len(stems)), strict=True))
        self._root_of, self._weights = arrays["root_of"], arrays["weights"]
        self._name_words, self._offsets = arrays["name_words"], arrays["name_offsets"]
        self._swaps = sparse.csr_array((arrays["swaps"], tuple(arrays["swap_pairs"])), (len(stems),) * 2)

        weights = self._weights[self._root_of[self._name_words]]
        weights /= np.add.reduceat(weights, self._offsets[:-1]).repeat(np.diff(self._offsets))
        self._shares = sparse.csr_array((weights, self._name_words, self._offsets)).T.tocsr()

        owners, codes = _trigrams(words)
        self._codes, columns = np.unique(codes, return_inverse=True)
        counts = sparse.csr_array((np.ones(len(codes), np.float32), (columns, owners)))
        self._idf = (1 + np.log((len(words) + 1) / (np.diff(counts.indptr) + 1))).astype(np.float32)
        weighted = counts * self._idf[:, None]
        self._trigrams = sparse.csr_array(weighted / np.sqrt((weighted * weighted).sum(axis=0)))

    def word(self, word: str) -> MentionWord:
        """Compare a folded word with every word of the names. The evidence is combined by noisy-or."""
        place = self._places.get(word)
        if place is None:
            own = [self._roots[root] for root in roots(word) if root in self._roots]
        else:
            own = [self._root_of.item(place)]
        swaps = np.zeros(len(self._roots), np.float32)
        for root in own:
            run = slice(*self._swaps.indptr[root : root + 2])
            np.maximum.at(swaps, self._swaps.indices[run], self._swaps.data[run])
        swaps[own] = 1
        overlap = self._overlap(word)
        likeness = np.minimum(
            1 - (1 - overlap * (overlap > LEAST_OVERLAP)) * (1 - swaps[self._root_of]), MAX_SIMILARITY
        )
        if place is not None:
            likeness[place] = 1
        places = np.flatnonzero(likeness > 0)
        return MentionWord(float(self._weights[own or [-1]].min()), places, likeness[places])

    def share_of_names(self, mention: Sequence[MentionWord]) -> NDArray:
        """Return the weighted share of each name's words that the mention covers, of shape (names,)."""
        best = np.zeros(len(self._places), np.float32)
        for word in mention:
            best[word.places] = np.maximum(best[word.places], word.likeness)
        places = np.flatnonzero(best > 0)
        return best[places] @ self._shares[places]

    def found_in(self, mention: Sequence[MentionWord], starts: NDArray, stops: NDArray) -> NDArray:
        """Return each mention word's best similarity in each run of names, of shape (words, runs).

        Run i is the names `starts[i]:stops[i]`.
        """
        sizes = self._offsets[stops] - self._offsets[starts]
        places, edges = self._name_words[concat_ranges(self._offsets[starts], sizes)], sizes.cumsum() - sizes
        found = np.empty((len(mention), len(starts)), np.float32)
        for row, word in enumerate(mention):
            likeness = np.zeros(len(self._places), np.float32)
            likeness[word.places] = word.likeness
            found[row] = np.maximum.reduceat(likeness[places], edges)
        return found

    def _overlap(self, word: str) -> NDArray:
        """Return the cosine of trigram TF-IDF vectors with each word of the names, of shape (words,)."""
        codes, counts = np.unique(_trigrams([word])[1], return_counts=True)
        rows = self._codes.searchsorted(codes).clip(max=len(self._codes) - 1)
        known = self._codes[rows] == codes
        weights = counts.astype(np.float32) * np.where(known, self._idf[rows], self._idf.max())
        return (weights[known] / np.linalg.norm(weights)) @ self._trigrams[rows[known]]


def _trigrams(words: Sequence[str]) -> tuple[NDArray, NDArray]:
    """Return each character trigram's word index and integer code, both of shape (trigrams,).

    Words are padded with a space at each end.
    """
    points = np.frombuffer(f" {' '.join(words)} ".encode("utf-32-le"), np.uint32).astype(np.int64)
    gaps = points[1:-1] == ord(" ")
    return gaps.cumsum()[~gaps], (points[:-2] << 42 | points[1:-1] << 21 | points[2:])[~gaps]


def _pack(words: list[str]) -> NDArray:
    return np.frombuffer("\n".join(words).encode(), np.uint8)
