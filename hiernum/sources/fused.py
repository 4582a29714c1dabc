"""Fused sources, which `hiernum.fuse` makes out of other sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.common.files import StrPath
from hiernum.sources import saving
from hiernum.sources.panel import POINT_METHODS, Panel
from hiernum.sources.protocol import Scores, Source, VectorSource

_TEXTS_AT_ONCE = 8192


class Fusion(Source):
    """A source that is made of other sources, its `members`."""

    def save(self, folder: StrPath) -> None:
        """Save the source, with a copy of every member.

        Args:
            folder: A folder that is new, empty, or a fused source's.
        """
        saving.save(self, folder)

    def objects(self, limit: int) -> list[str]:
        return shared_objects(self.members, limit)

    def knows(self, text: str) -> bool:
        return any(member.knows(text) for member in self.members)


class VotedSource(Fusion):
    """A fusion by rank aggregation: the members score a pair, which is then ranked against the panel."""

    stored_kind = "vote"

    def __init__(self, members: Sequence[Source], panel: Panel, name: str) -> None:
        self.members, self.panel, self.name = members, panel, name
        self.quick_matrix = panel.method in POINT_METHODS and all(one.quick_matrix for one in members)

    def write_data(self, folder: Path) -> dict[str, Any]:
        np.save(folder / "panel.npy", self.panel.scores)
        return {"method": self.panel.method, "weights": self.panel.weights.tolist()}

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return self.panel.standing(np.array([member.score(first, second) for member in self.members]))

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        scores = np.array([member.score_matrix(rows, columns).ravel() for member in self.members])
        return self.panel.standing(scores).reshape(len(rows), len(columns))


@dataclass(frozen=True, eq=False)
class Layer:
    """A dense layer, tanh(inputs @ weight + bias), with a weight of shape (inputs, outputs)."""

    weight: NDArray[np.float32]
    bias: NDArray[np.float32]

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.tanh(inputs @ self.weight + self.bias)


class CorrectedSource(Fusion, VectorSource):
    """A fusion that applies a learnt layer to its members' unit vectors, concatenated and centred.

    Where a member has no vector for a text, its part of `means` is imputed.
    """

    members: Sequence[VectorSource]
    stored_kind = "layer"

    def __init__(
        self, members: Sequence[VectorSource], means: NDArray[np.float32], layer: Layer, name: str
    ) -> None:
        self.members, self.means, self.layer, self.name = members, means, layer, name

    def write_data(self, folder: Path) -> dict[str, Any]:
        for name, array in {"means": self.means, **vars(self.layer)}.items():
            np.save(folder / f"{name}.npy", array)
        return {}

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        result = np.empty((len(texts), len(self.layer.bias)), np.float32)
        # Each batch takes every n-th text. The texts are sorted, so consecutive ones could all be in a script
        # that a model cannot read, and it would refuse that batch.
        batches = -(-len(texts) // _TEXTS_AT_ONCE)
        for start in range(batches):
            some = slice(start, None, batches)
            inputs = np.hstack([unit_rows(member.encode(texts[some])) for member in self.members])
            result[some] = self.layer(np.nan_to_num(inputs - self.means))
            result[some][np.isnan(inputs).all(axis=1)] = np.nan
        return result


def shared_objects(sources: Sequence[Source], limit: int) -> list[str]:
    """Return up to `limit` of the sources' words, ordered by how many know each, and then by frequency."""
    lists = [own for source in sources if (own := source.common_objects(4 * limit))]
    places: dict[str, int] = {}
    for place, word in chain.from_iterable(map(enumerate, lists)):
        places[word] = min(place, places.get(word, place))
    return sorted(places, key=lambda w: (-sum(one.knows(w) for one in sources), places[w], w))[:limit]
