"""The words and pairs that sources vote on, where the user gives none."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.evaluation.benchmarks import as_unscored
from hiernum.evaluation.evaluator import read_benchmarks
from hiernum.ontology import Ontology
from hiernum.sources import Source, VectorSource
from hiernum.sources.concepts import sample_labels
from hiernum.sources.fused import VotedSource, shared_objects
from hiernum.sources.loading import several
from hiernum.sources.protocol import spread_sample
from hiernum.sources.scores import TableSource
from hiernum.tables import read_texts

Indices = NDArray[np.int64]
Pair = tuple[str, str]

_CELLS_AT_ONCE = 1 << 22


def read_words(words: Any, column: str | int | None = None) -> list[str]:
    """Return the distinct words, sorted so that their order in the file changes nothing."""
    texts = read_texts(list(words) if isinstance(words, Set) else words, column=column)
    return sorted({text.strip() for text in texts} - {""})


def read_unscored(tables: Any, data: StrPath | None = None) -> list[Pair]:
    """Return the distinct pairs of some benchmarks or tables, sorted. Their scores are not looked at."""
    read = [as_unscored(table, data=data) for table in several(tables)]
    return sorted({pair for one in read for pair in zip(one.first, one.second, strict=True)})


def read_options(options: dict[str, Any], columns: Any, column: Any, data: StrPath | None) -> dict[str, Any]:
    """Return a method's options with their tables and words read, by the columns that the user named."""
    read = dict(options)
    if (pairs := options.get("pairs")) is not None:
        read["pairs"] = [as_unscored(one, columns=columns, data=data) for one in several(pairs)]
    if (tuning := options.get("tune_on")) is not None:
        read["tune_on"] = read_benchmarks(several(tuning), columns, data)
    if (words := options.get("words")) is not None:
        read["words"] = read_words(words, column)
    elif column is not None:
        raise HiernumError("--column applies to a table of words. Give --words (words= in Python) as well.")
    return read


def own_words(sources: Sequence[Source], limit: int) -> list[str]:
    if len(words := shared_objects(sources, limit)) < 2:
        raise HiernumError(
            "These sources have no words of their own to make vectors of. "
            "Give a list of words with --words (words= in Python)."
        )
    return words


def usual_pairs(sources: Sequence[Source], limit: int) -> list[Pair]:
    """Some of the tables' own pairs, and pairs of the sources' words: half neighbours, and half by chance."""
    words = shared_objects(sources, limit // 4) or sample_labels(Ontology.load(), limit // 4)
    pairs = _pairs_among(sources, words) | set(listed_pairs(sources, limit))
    for one in sources:
        # The words that the others share may crowd out all of this one's, as if it is in another language.
        own = one.common_objects(limit // 16)
        if sum(map(one.knows, words)) < len(own):
            pairs |= _pairs_among([one], own)
    return sorted(pairs)


def _pairs_among(sources: Sequence[Source], words: list[str]) -> set[Pair]:
    places = sample_pairs([remembering(one, words) for one in sources], words, near=2, far=2)
    return {(words[a], words[b]) for a, b in places.tolist()}


def listed_pairs(sources: Sequence[Source], limit: int) -> list[Pair]:
    """Up to `limit` from each table of scores, since it covers no others."""
    tables = [one.pairs for one in _leaves(sources) if isinstance(one, TableSource)]
    return [pair for one in tables for pair in spread_sample(read_unscored(one), limit)]


def sample_pairs(
    sources: Sequence[Source], words: list[str], *, near: int, far: int, seed: int = 0
) -> Indices:
    """(pairs, 2), distinct places in `words`: each word with about `near` neighbours and `far` other words.

    The sources with vectors each name their share of the neighbours; failing those, the ontologies do.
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
    low, high = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1).T
    return np.column_stack(np.divmod(np.unique(low * size + high), size))


def score_pairs(source: Source, words: list[str], pairs: Indices) -> NDArray[np.float64]:
    return source.score(*([words[place] for place in side] for side in pairs.T.tolist()))


def remembering(source: Source, words: list[str]) -> Source:
    """The same source for these words only, which a model then encodes just once."""
    if isinstance(source, VotedSource):
        return VotedSource([remembering(one, words) for one in source.members], source.panel, source.name)
    if not isinstance(source, VectorSource) or type(source)._score is not VectorSource._score:
        return source
    twin = _Remembered(source.name, {word: row for row, word in enumerate(words)}, source.encode(words))
    twin.distance = source.distance
    return twin


@dataclass(eq=False)
class _Remembered(VectorSource):
    name: str
    rows: dict[str, int]
    vectors: NDArray[np.float32]

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        return self.vectors[[self.rows[text] for text in texts]]


def _leaves(sources: Sequence[Source]) -> list[Source]:
    return [
        leaf for one in sources for leaf in (_leaves(one.members) if isinstance(one, VotedSource) else [one])
    ]


def _neighbours(source: Source, words: list[str], count: int) -> Indices:
    """(words, count), each word itself among them. One that is not covered has only itself."""
    vectors = unit_rows(source.encode(words)) if isinstance(source, VectorSource) else None
    found, step = [], max(1, _CELLS_AT_ONCE // len(words))
    for start in range(0, len(words), step):
        some = slice(start, start + step)
        scores = source.score_matrix(words[some], words) if vectors is None else vectors[some] @ vectors.T
        nearest = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        covered = ~np.isnan(np.take_along_axis(scores, nearest, axis=1))
        found.append(np.where(covered, nearest, np.arange(start, start + len(scores))[:, None]))
    return np.vstack(found)
