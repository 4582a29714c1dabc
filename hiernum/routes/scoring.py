"""Combining the routes into the score of two texts. With c the product of the texts' coverages:

    w = channel_weight * c
    k = correction_weight * sqrt(c)
    score = ((1 - w) * text cosine + w * concept cosine + k * correction) / (1 + k)

Enrichment has no term, as it is already in the text vectors. `paired` and `crossed` compute the similarities,
and `score` applies the formula to them. `score_matrix` applies it block by block, for large matrices.

The measure "paper" keeps the paper's own rule: k ignores coverage, and nothing is divided by 1 + k.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.common.runtime import in_threads
from hiernum.ontology import Ontology
from hiernum.routes import correction
from hiernum.routes.settings import Routes

# The sizes of `score_matrix`'s blocks, which bound its memory, and of its tiles, which fit the CPU's cache.
_BLOCK_ROWS, _BLOCK_PAIRS, _TILE_PAIRS = 1024, 1 << 22, 1 << 16

# What the text cosine, the channel and the correction each add to a score.
Terms = tuple[NDArray, NDArray, NDArray]


@dataclass(frozen=True)
class Encoded:
    """Encoded texts, with all that scoring needs of them. `Encoder.parts` returns one.

    Attributes:
        text: The unit text vectors, of shape (texts, width).
        concepts: The unit concept vectors, of shape (texts, channel size); zeros for a text with no concept.
        coverage: The share of each text's tokens that lie in mentions, of shape (texts,).
        h_ids: Each text's distinct H-ids.
        fingerprint: Identifies the encoder that made them. Only `Encoder.parts` sets it.
    """

    text: NDArray[np.float32]
    concepts: NDArray[np.float32]
    coverage: NDArray[np.float32]
    h_ids: list[list[int]]
    fingerprint: str = ""

    def __len__(self) -> int:
        return len(self.h_ids)

    def __getitem__(self, places: slice) -> Encoded:
        arrays = self.text[places], self.concepts[places], self.coverage[places]
        return Encoded(*arrays, self.h_ids[places], self.fingerprint)


class Similarities(NamedTuple):
    """The inputs of the score's formula: four arrays of one shape, with an entry for each pair of texts.

    Attributes:
        text: The cosine of the text vectors.
        channel: The cosine of the concept vectors; NaN if a text has no concept or the route is off.
        matches: The correction's similarity of the concepts; NaN in the same cases.
        coverage: The product of the two texts' coverages.
    """

    text: NDArray[np.float32]
    channel: NDArray[np.float32]
    matches: NDArray[np.float32]
    coverage: NDArray[np.float32]


def score(ontology: Ontology, routes: Routes, similarities: Similarities) -> NDArray[np.float32]:
    """Return each pair's score, in the shape of the similarities."""
    return _total(routes, shares(ontology, routes, similarities))


def shares(ontology: Ontology, routes: Routes, similarities: Similarities) -> Terms:
    """Return what the text cosine, the channel and the correction each add to the score."""
    text, channel, matches, coverage = similarities
    has_channel, has_matches = ~np.isnan(channel), ~np.isnan(matches)
    w, k = _weights(routes, *_strengths(routes, coverage, has_channel, has_matches))
    return _formula(ontology, routes, text, np.where(has_channel, channel, 0), np.fmax(matches, 0), w, k)


def _formula(
    ontology: Ontology,
    routes: Routes,
    text: NDArray,
    channel: NDArray,
    matches: NDArray,
    w: NDArray,
    k: NDArray,
) -> Terms:
    """Return the three terms of ((1 - w) * text + w * channel + k * correction) / (1 + k)."""
    # Dividing makes the score a weighted mean, which stays in -1..1. The paper does not divide.
    scale = 1 if routes.measure == "paper" else 1 / (1 + k)
    channel_factor = w * scale
    return (
        (scale - channel_factor) * text,
        channel_factor * channel,
        k * scale * correction.signed(ontology, routes, matches),
    )


def _weights(
    routes: Routes, channel_strength: NDArray, correction_strength: NDArray
) -> tuple[NDArray, NDArray]:
    """Return the formula's w and k: the weights that the settings give, scaled by the strengths."""
    return (
        np.float32(routes.channel_weight) * channel_strength,
        np.float32(routes.correction_weight) * correction_strength,
    )


def _strengths(
    routes: Routes, coverage: NDArray, has_channel: NDArray, has_matches: NDArray
) -> tuple[NDArray, NDArray]:
    """Return how much of the channel's weight and of the correction's applies, each from 0 to 1."""
    # The correction fades more slowly than the channel, so that a negation still counts in a long sentence.
    faded = np.ones_like(coverage) if routes.measure == "paper" else np.sqrt(coverage)
    return has_channel * coverage, has_matches * faded


def _total(routes: Routes, terms: Terms) -> NDArray[np.float32]:
    """Add up the terms. A sum within rounding error of -1 or 1 becomes exactly that."""
    total = terms[0] + terms[1] + terms[2]
    if routes.measure != "paper" and (at_end := np.abs(total) > 1 - 1e-6).any():
        total[at_end] = np.sign(total[at_end])
    return total


def paired(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> Similarities:
    """Compare `first[i]` with `second[i]`. The arrays have the shape (pairs,)."""
    matches = np.full(len(first), np.nan, dtype=np.float32)
    if routes.correction_weight:
        matches = correction.paired(ontology, routes.measure, first.h_ids, second.h_ids)
    text, channel = _cosines(first.text, second.text), _cosines(first.concepts, second.concepts)
    return Similarities(text, channel, matches, first.coverage * second.coverage)


def _cosines(first: NDArray, second: NDArray) -> NDArray[np.float32]:
    """Return row-wise cosines, NaN for a zero row. Double precision makes equal rows give exactly 1."""
    dot, left, right = (
        np.einsum("ij,ij->i", a, b, dtype=np.float64)
        for a, b in ((first, second), (first, first), (second, second))
    )
    with np.errstate(invalid="ignore"):
        return (dot / np.sqrt(left * right)).astype(np.float32)


def crossed(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> Similarities:
    """Compare each text of `first` with each of `second`. The arrays have the shape (first, second)."""
    channel = first.concepts @ second.concepts.T
    channel[~first.concepts.any(axis=1)] = np.nan
    channel[:, ~second.concepts.any(axis=1)] = np.nan
    matches = np.full_like(channel, np.nan)
    if routes.correction_weight:
        matches = correction.crossed(ontology, routes.measure, first.h_ids, second.h_ids)
    coverage = np.outer(first.coverage, second.coverage)
    return Similarities(first.text @ second.text.T, channel, matches, coverage)


def score_matrix(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> NDArray[np.float32]:
    """Score all pairs as `score` of `crossed` does, but in blocks. The shape is (first, second)."""
    # To save memory, the result first holds the correction's similarities, and the scores overwrite them.
    if routes.correction_weight:
        result = correction.crossed(ontology, routes.measure, first.h_ids, second.h_ids)
    else:
        result = np.zeros((len(first), len(second)), dtype=np.float32)
    # Speed trick: a pair's strengths are the products of its two texts', so w and k are outer products.
    row_weights = _weights(routes, *_text_strengths(routes, first))
    column_strengths = _text_strengths(routes, second)

    def score_tile(text: NDArray, channel: NDArray, rows: slice, columns: slice, tile: slice) -> None:
        factors = zip(row_weights, column_strengths, strict=True)
        w, k = (left[rows][tile, None] * right[columns] for left, right in factors)
        cells = result[rows, columns][tile]
        cells[:] = _total(
            routes, _formula(ontology, routes, text[tile], channel[tile], np.fmax(cells, 0), w, k)
        )

    block_width = _BLOCK_PAIRS // min(max(len(first), 1), _BLOCK_ROWS)
    tile_height = max(1, _TILE_PAIRS // min(max(len(second), 1), block_width))
    for row, column in product(range(0, len(first), _BLOCK_ROWS), range(0, len(second), block_width)):
        rows, columns = slice(row, row + _BLOCK_ROWS), slice(column, column + block_width)
        text = first.text[rows] @ second.text[columns].T
        channel = first.concepts[rows] @ second.concepts[columns].T
        tiles = [slice(start, start + tile_height) for start in range(0, len(text), tile_height)]
        in_threads(partial(score_tile, text, channel, rows, columns), tiles)
    return result


def _text_strengths(routes: Routes, texts: Encoded) -> tuple[NDArray, NDArray]:
    """Return `_strengths` for single texts, each of shape (texts,)."""
    has_vector = np.vecdot(texts.concepts, texts.concepts) > 0
    return _strengths(routes, texts.coverage, has_vector, np.fromiter(map(bool, texts.h_ids), bool))
