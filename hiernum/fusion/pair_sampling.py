"""Sampling the words and the pairs that sources are fused on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.errors import HiernumError
from hiernum.fusion.arguments import Pair, read_unscored
from hiernum.fusion.descent import Indices
from hiernum.ontology import Ontology
from hiernum.sources import Source, VectorSource
from hiernum.sources.concepts import sample_labels
from hiernum.sources.fused import VotedSource, shared_objects
from hiernum.sources.protocol import spread_sample
from hiernum.sources.scores import TableSource

_CELLS_AT_ONCE = 1 << 22


def default_words(sources: Sequence[Source], limit: int) -> list[str]:
    """Return up to `limit` of the sources' common words. Refuse sources that have no vocabulary."""
    if len(words := shared_objects(sources, limit)) < 2:
        raise HiernumError(
            "These sources have no words of their own to make vectors of. "
            "Give a list of words with --words (words= in Python)."
        )
    return words


def default_pairs(sources: Sequence[Source], limit: int) -> list[Pair]:
    """Sample pairs for a panel: from tables of scores, and of words, half neighbours and half at random."""
    words = shared_objects(sources, limit // 4) or sample_labels(Ontology.load(), limit // 4)
    pairs = _pairs_among(sources, words) | set(listed_pairs(sources, limit))
    for one in sources:
        # A source may know few of the shared words, say in another language. Add pairs of its own words.
        own = one.common_objects(limit // 16)
        if sum(map(one.knows, words)) < len(own):
            pairs |= _pairs_among([one], own)
    return sorted(pairs)


def _pairs_among(sources: Sequence[Source], words: list[str]) -> set[Pair]:
    places = sample_pairs([with_cached_vectors(one, words) for one in sources], words, near=2, far=2)
    return {(words[a], words[b]) for a, b in places.tolist()}


def listed_pairs(sources: Sequence[Source], limit: int) -> list[Pair]:
    """Return up to `limit` pairs from each source that is a table of scores, as it covers no others."""
    tables = [one.pairs for one in _leaves(sources) if isinstance(one, TableSource)]
    return [pair for one in tables for pair in spread_sample(read_unscored(one), limit)]


def sample_pairs(
    sources: Sequence[Source], words: list[str], *, near: int, far: int, seed: int = 0
) -> Indices:
    """Pair each word with about `near` neighbours and `far` random words. Return (pairs, 2) word indices.

    The sources that have vectors each find an equal share of the neighbours. If none has, the ontologies do.
    """
    leaves = _leaves(sources)
    finders: list[Source] = [one for one in leaves if isinstance(one, VectorSource)]
    finders = finders or [one for one in leaves if one.quick_matrix]
    size = len(words)
    partners = [np.random.default_rng(seed).integers(size, size=(size, far if finders else near + far))]
    if near:
        partners += [_neighbours(one, words, min(size, 1 + -(-near // len(finders)))) for one in finders]
    others = np.hstack(partners)
    return distinct_pairs(np.column_stack([np.arange(size).repeat(others.shape[1]), others.ravel()]), size)


def distinct_pairs(pairs: Indices, size: int) -> Indices:
    """Return the distinct unordered pairs of two different indices below `size`, as (pairs, 2)."""
    low, high = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1).T
    return np.column_stack(np.divmod(np.unique(low * size + high), size))


def score_pairs(source: Source, words: list[str], pairs: Indices) -> NDArray[np.float64]:
    """Score (pairs, 2) indices into `words`, as (pairs,)."""
    return source.score(*([words[place] for place in side] for side in pairs.T.tolist()))


def with_cached_vectors(source: Source, words: list[str]) -> Source:
    """Return a source that scores as this one does, but for `words` only."""
    # Speed trick: a model encodes each word once, however many pairs it is in.
    if isinstance(source, VotedSource):
        return VotedSource(
            [with_cached_vectors(one, words) for one in source.members], source.panel, source.name
        )
    if not isinstance(source, VectorSource) or type(source)._score is not VectorSource._score:
        return source
    cached = _CachedVectors(source.name, {word: row for row, word in enumerate(words)}, source.encode(words))
    cached.distance = source.distance
    return cached


@dataclass(eq=False)
class _CachedVectors(VectorSource):
    name: str
    rows: dict[str, int]
    vectors: NDArray[np.float32]

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        return self.vectors[[self.rows[text] for text in texts]]


def _leaves(sources: Sequence[Source]) -> list[Source]:
    """Return the sources, with each vote replaced by its members, recursively."""
    return [
        leaf for one in sources for leaf in (_leaves(one.members) if isinstance(one, VotedSource) else [one])
    ]


def _neighbours(source: Source, words: list[str], count: int) -> Indices:
    """Return each word's nearest words, itself included, as (words, count). An unknown word gets itself."""
    vectors = unit_rows(source.encode(words)) if isinstance(source, VectorSource) else None
    found, step = [], max(1, _CELLS_AT_ONCE // len(words))
    for start in range(0, len(words), step):
        block = slice(start, start + step)
        scores = source.score_matrix(words[block], words) if vectors is None else vectors[block] @ vectors.T
        nearest = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        covered = ~np.isnan(np.take_along_axis(scores, nearest, axis=1))
        found.append(np.where(covered, nearest, np.arange(start, start + len(scores))[:, None]))
    return np.vstack(found)
