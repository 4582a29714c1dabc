"""Word vectors from an ontology's names, definitions and links."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from Stemmer import Stemmer

from hiernum.common.arrays import unit_rows, whitening
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.sources.protocol import VectorSource
from hiernum.text.folding import fold_name
from hiernum.text.tokens import LETTER
from hiernum.vectors import Vectors

WIDTH = 300
# These were chosen on RG-65 and Rare Words.
PARENT_WEIGHT, CHILD_WEIGHT = 0.7, 0.4
ROUNDS = 6
WHITENING = 0.5
_WORD = re.compile(rf"\w{LETTER}*")


def gloss_vectors(ontology: Ontology, start: VectorSource | None = None) -> Vectors:
    """Return a vector for every name, and for every word in a name or definition, the most used first.

    A concept is the IDF-weighted sum of the words that describe it, its parents and its children. A name is
    the sum of its concepts.

    Args:
        ontology: The ontology whose names, definitions and links are used.
        start: The source of the describing words' vectors. Without one they start at random (random
            indexing), and over some rounds become the sum of the concepts that they name.
    """
    names = [_WORD.findall(fold_name(" ".join(name[0] for name in own))) for own in ontology.contents.names]
    definitions = [_WORD.findall(fold_name(text)) for text in ontology.contents.definitions]
    counts = Counter(word for words in names + definitions for word in words)
    if not counts:
        raise HiernumError(f"{ontology.name} has no words in its names or definitions to make vectors of.")
    words = sorted(counts, key=lambda word: (-counts[word], word))
    # Each stemmer leaves the other's script alone.
    stems = dict(zip(words, Stemmer("russian").stemWords(Stemmer("english").stemWords(words)), strict=True))
    commonest = {stems[word]: word for word in reversed(words)}
    terms = {stem: place for place, stem in enumerate(commonest)}
    term_of = {word: terms[stem] for word, stem in stems.items()}
    named, defined = (
        _incidence([{term_of[word] for word in own} for own in texts], len(terms))
        for texts in (names, definitions)
    )
    idf = sparse.diags_array(np.log((len(ontology) + 1) / (named + defined > 0).sum(axis=0), dtype="f4"))
    named = _sparse_unit_rows(named @ idf)
    described = _sparse_unit_rows(named + _sparse_unit_rows(defined @ idf))
    links = np.vstack(list(ontology.contents.links.values()))
    parents = sparse.csr_array((np.ones(len(links), "f4"), links.T), (len(ontology),) * 2)
    described = _sparse_unit_rows(
        described
        + PARENT_WEIGHT * _sparse_unit_rows(parents @ described)
        + CHILD_WEIGHT * _sparse_unit_rows(parents.T @ described)
    )

    if start is None:
        initial = np.random.default_rng(0).standard_normal((len(terms), min(WIDTH, len(terms))), "f4")
        concepts = _whiten(described @ initial)
        for _ in range(ROUNDS):
            concepts = _whiten(described @ unit_rows(named.T @ concepts))
    else:
        concepts = _whiten(described @ _initial_vectors(start, list(commonest.values()), ontology))

    senses = ontology.rows_by_name
    by_stem: dict[str, set[int]] = {}
    for word in filter(senses.__contains__, words):
        by_stem.setdefault(stems[word], set()).update(senses[word])
    vocabulary = words + [name for name in senses if name not in stems]
    meanings = [senses.get(text) or by_stem.get(stems[text], ()) for text in vocabulary]
    # A sense with many narrower ones is likelier to be the one that is meant.
    prominence = sparse.diags_array(np.log(2 + parents.sum(axis=0)))
    matrix = _incidence(meanings, len(ontology)) @ prominence @ concepts
    unnamed = [place for place, own in enumerate(meanings) if not own]
    matrix[unnamed] = (named + defined).T.tocsr()[[term_of[words[place]] for place in unnamed]] @ concepts
    return Vectors(vocabulary, unit_rows(matrix))


def _initial_vectors(source: VectorSource, words: list[str], ontology: Ontology) -> NDArray[np.float32]:
    """Return the source's whitened vectors, of shape (words, width). An unknown word gets zeros."""
    vectors = unit_rows(source.encode(words))
    known = ~np.isnan(vectors[:, 0])
    if not known.any():
        raise HiernumError(
            f"{source.name} has no word of {ontology.name}. Give vectors of the same language."
        )
    vectors[known] = _whiten(vectors[known])
    return np.nan_to_num(vectors)


def _whiten(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Centre, partly whiten and normalise the rows, which weakens the directions that all of them share."""
    vectors = unit_rows(vectors)
    vectors -= vectors.mean(axis=0)
    return unit_rows(vectors @ whitening(vectors, WHITENING))


def _incidence(rows: Sequence[Iterable[int]], width: int) -> Any:
    """Return a sparse matrix of shape (rows, width), with 1 in each row's listed columns."""
    columns = [sorted(set(row)) for row in rows]
    flat = np.array([column for row in columns for column in row], np.int32)
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(flat), "f4"), flat, starts), (len(rows), width))


def _sparse_unit_rows(matrix: Any) -> Any:
    return sparse.diags_array(1 / np.sqrt((matrix * matrix).sum(axis=1)).clip(min=1e-12)) @ matrix
