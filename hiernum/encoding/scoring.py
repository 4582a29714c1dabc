"""The score of two texts, from what the model and the tagger made of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.ontology import Ontology, matching
from hiernum.routes import Routes

DEFAULT_MU = 0.5
_BLOCK = 2048


@dataclass(frozen=True)
class Encoded:
    """Texts as unit text vectors, unit or zero concept vectors, coverage by mentions, and distinct H-ids."""

    text: NDArray[np.float32]
    concepts: NDArray[np.float32]
    coverage: NDArray[np.float32]
    h_ids: list[list[int]]

    def __len__(self) -> int:
        return len(self.h_ids)

    def __getitem__(self, places: slice) -> Encoded:
        return Encoded(self.text[places], self.concepts[places], self.coverage[places], self.h_ids[places])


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
    result = np.empty((len(first), len(second)), dtype=np.float32)
    for row in range(0, len(first), _BLOCK):
        for column in range(0, len(second), _BLOCK):
            rows, columns = slice(row, row + _BLOCK), slice(column, column + _BLOCK)
            result[rows, columns] = score(
                ontology, routes, crossed(ontology, routes, first[rows], second[columns])
            )
    return result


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
    return (similarity - mu) / np.where(similarity > mu, np.float32(1 - mu), np.float32(mu))


def shares(
    ontology: Ontology, routes: Routes, similarities: Similarities
) -> tuple[NDArray, NDArray, NDArray]:
    """What the text vectors, the concept channel and the correction each add to the score."""
    text, channel, matches, coverage = similarities
    channel_weight = np.float32(routes.channel_weight) * ~np.isnan(channel) * coverage
    correction_weight = np.float32(routes.correction_weight) * ~np.isnan(matches)
    total: NDArray | int = 1
    # The paper adds its correction as it is; otherwise the score is a weighted mean, and stays in -1..1.
    if routes.measure != "paper":
        # It fades more slowly than the channel, so that a negation still tells in a long sentence.
        correction_weight *= np.sqrt(coverage)
        total = 1 + correction_weight
    return (
        (1 - channel_weight) * text / total,
        channel_weight * np.where(np.isnan(channel), 0, channel) / total,
        correction_weight * np.where(np.isnan(matches), 0, correction(ontology, routes, matches)) / total,
    )


def score(ontology: Ontology, routes: Routes, similarities: Similarities) -> NDArray[np.float32]:
    text, channel, corrected = shares(ontology, routes, similarities)
    total = text + channel + corrected
    if routes.measure == "paper":
        return total
    # Rounding must neither pass the ends of the scale nor stop just short of them.
    return np.where(np.abs(total) > 1 - 1e-6, np.sign(total), total)
