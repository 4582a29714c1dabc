"""The score of two texts, from what the model and the tagger made of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.common.runtime import in_threads
from hiernum.ontology import Ontology
from hiernum.routes import correction as matching
from hiernum.routes.settings import Routes

DEFAULT_MU = 0.5
# Pairs go through the matrix products so many at a time, and through the rest in tiles that fit the cache.
_BLOCK_ROWS, _BLOCK_PAIRS, _TILE_PAIRS = 1024, 1 << 22, 1 << 16


@dataclass(frozen=True)
class Encoded:
    """Texts as unit text vectors, unit or zero concept vectors, coverage by mentions, and distinct H-ids.

    `fingerprint` is that of the encoder which made them, where they are handed to the user.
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
    """Arrays of one shape, an entry a pair of texts.

    `channel` and `matches` are NaN where a text has no concept, or where their route is off. `coverage` is
    the product of the two texts' own, and scales the weights of both.
    """

    text: NDArray[np.float32]
    channel: NDArray[np.float32]
    matches: NDArray[np.float32]
    coverage: NDArray[np.float32]


def paired(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> Similarities:
    matches = np.full(len(first), np.nan, dtype=np.float32)
    if routes.correction_weight:
        matches = matching.paired(ontology, routes.measure, first.h_ids, second.h_ids)
    text, channel = _cosines(first.text, second.text), _cosines(first.concepts, second.concepts)
    return Similarities(text, channel, matches, first.coverage * second.coverage)


def _cosines(first: NDArray, second: NDArray) -> NDArray[np.float32]:
    """Row by row, and in double precision, so that equal rows give exactly 1. NaN for a row of zeros."""
    dot, left, right = (
        np.einsum("ij,ij->i", a, b, dtype=np.float64)
        for a, b in ((first, second), (first, first), (second, second))
    )
    with np.errstate(invalid="ignore"):
        return (dot / np.sqrt(left * right)).astype(np.float32)


def score_matrix(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> NDArray[np.float32]:
    """`score` of `crossed`, in bounded memory: the scores take the place of the matches."""
    if routes.correction_weight:
        result = matching.crossed(ontology, routes.measure, first.h_ids, second.h_ids)
    else:
        result = np.zeros((len(first), len(second)), dtype=np.float32)
    left, right = _weights(routes, *_presence(first)), _weights(routes, *_presence(second), scaled=False)

    def finish(
        block: NDArray, text: NDArray, channel: NDArray, row: int, columns: slice, tile: slice
    ) -> None:
        pairs = zip(left, right, strict=True)
        weights = [own[row:][: len(block)][tile, None] * other[columns] for own, other in pairs]
        matches = np.fmax(block[tile], 0)
        block[tile] = _total(routes, _shares(ontology, routes, text[tile], channel[tile], matches, *weights))

    width = _BLOCK_PAIRS // min(max(len(first), 1), _BLOCK_ROWS)
    step = max(1, _TILE_PAIRS // min(max(len(second), 1), width))
    for row, column in product(range(0, len(first), _BLOCK_ROWS), range(0, len(second), width)):
        rows, columns = slice(row, row + _BLOCK_ROWS), slice(column, column + width)
        text, channel = (
            first.text[rows] @ second.text[columns].T,
            first.concepts[rows] @ second.concepts[columns].T,
        )
        tiles = [slice(start, start + step) for start in range(0, len(text), step)]
        in_threads(partial(finish, result[rows, columns], text, channel, row, columns), tiles)
    return result


def _presence(texts: Encoded) -> tuple[NDArray, NDArray, NDArray]:
    """The arguments of `_weights` for single texts. Those of a pair are the products of its texts'."""
    has_h_ids = np.fromiter(map(bool, texts.h_ids), bool)
    return np.vecdot(texts.concepts, texts.concepts) > 0, has_h_ids, texts.coverage


def crossed(ontology: Ontology, routes: Routes, first: Encoded, second: Encoded) -> Similarities:
    channel = first.concepts @ second.concepts.T
    channel[~first.concepts.any(axis=1)] = np.nan
    channel[:, ~second.concepts.any(axis=1)] = np.nan
    matches = np.full_like(channel, np.nan)
    if routes.correction_weight:
        matches = matching.crossed(ontology, routes.measure, first.h_ids, second.h_ids)
    coverage = np.outer(first.coverage, second.coverage)
    return Similarities(first.text @ second.text.T, channel, matches, coverage)


def correction(ontology: Ontology, routes: Routes, similarity: NDArray) -> NDArray:
    """Negative up to mu and positive above it: from -1 at 0 to 1 at 1, or the paper's bare change of sign."""
    if routes.measure == "paper":
        mu = ontology.deepest / 2 if routes.mu is None else routes.mu
        return np.where(similarity > mu, similarity, -similarity)
    mu = DEFAULT_MU if routes.mu is None else routes.mu
    distance = similarity - mu
    if mu == 0.5:
        return distance * 2
    return np.maximum(distance, 0) / (1 - mu) + np.minimum(distance, 0) / mu


def shares(
    ontology: Ontology, routes: Routes, similarities: Similarities
) -> tuple[NDArray, NDArray, NDArray]:
    """What the text vectors, the concept channel and the correction each add to the score."""
    text, channel, matches, coverage = similarities
    has_channel, has_matches = ~np.isnan(channel), ~np.isnan(matches)
    weights = _weights(routes, has_channel, has_matches, coverage)
    return _shares(ontology, routes, text, np.where(has_channel, channel, 0), np.fmax(matches, 0), *weights)


def score(ontology: Ontology, routes: Routes, similarities: Similarities) -> NDArray[np.float32]:
    return _total(routes, shares(ontology, routes, similarities))


def _weights(
    routes: Routes, has_channel: NDArray, has_matches: NDArray, coverage: NDArray, *, scaled: bool = True
) -> tuple[NDArray, NDArray]:
    """Of the channel and of the correction; unless `scaled`, as shares of the routes' full weights."""
    # The correction fades more slowly than the channel, so that a negation still tells in a long sentence.
    reach = np.ones_like(coverage) if routes.measure == "paper" else np.sqrt(coverage)
    full = (routes.channel_weight, routes.correction_weight) if scaled else (1, 1)
    return np.float32(full[0]) * has_channel * coverage, np.float32(full[1]) * has_matches * reach


def _shares(
    ontology: Ontology,
    routes: Routes,
    text: NDArray,
    channel: NDArray,
    matches: NDArray,
    channel_weight: NDArray,
    correction_weight: NDArray,
) -> tuple[NDArray, NDArray, NDArray]:
    # The paper adds its correction as it is; otherwise the score is a weighted mean, and stays in -1..1.
    scale = 1 if routes.measure == "paper" else 1 / (1 + correction_weight)
    weight = channel_weight * scale
    return (
        (scale - weight) * text,
        weight * channel,
        correction_weight * scale * correction(ontology, routes, matches),
    )


def _total(routes: Routes, parts: tuple[NDArray, NDArray, NDArray]) -> NDArray[np.float32]:
    total = parts[0] + parts[1] + parts[2]
    # Rounding must neither pass the ends of the scale nor stop just short of them.
    if routes.measure != "paper" and (at_end := np.abs(total) > 1 - 1e-6).any():
        total[at_end] = np.sign(total[at_end])
    return total
