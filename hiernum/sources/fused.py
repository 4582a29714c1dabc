"""Sources that are made of other sources. `hiernum.fuse` makes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.common.files import StrPath
from hiernum.sources.panel import POINT_METHODS, Panel
from hiernum.sources.protocol import Scores, Source, VectorSource

_TEXTS_AT_ONCE = 8192


class Fusion(Source):
    members: Sequence[Source]

    def save(self, folder: StrPath) -> None:
        """Write a folder that holds a copy of every member. The place must be new, empty or a fusion's."""
        from hiernum.sources.saving import save

        save(self, folder)

    def objects(self, limit: int) -> list[str]:
        return shared_objects(self.members, limit)

    def knows(self, text: str) -> bool:
        return any(member.knows(text) for member in self.members)


class VotedSource(Fusion):
    """Its members score a pair, and the pair is ranked against the panel."""

    def __init__(self, members: Sequence[Source], panel: Panel, name: str) -> None:
        self.members, self.panel, self.name = members, panel, name
        self.quick_matrix = panel.method in POINT_METHODS and all(one.quick_matrix for one in members)

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return self.panel.standing(np.array([member.score(first, second) for member in self.members]))

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        scores = np.array([member.score_matrix(rows, columns).ravel() for member in self.members])
        return self.panel.standing(scores).reshape(len(rows), len(columns))


@dataclass(frozen=True, eq=False)
class Layer:
    """tanh(inputs @ weight + bias)."""

    weight: NDArray[np.float32]
    bias: NDArray[np.float32]

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.tanh(inputs @ self.weight + self.bias)


class CorrectedSource(Fusion, VectorSource):
    """A layer over its members' unit vectors. Where one has no vector, its part of `means` stands in."""

    members: Sequence[VectorSource]

    def __init__(
        self, members: Sequence[VectorSource], means: NDArray[np.float32], layer: Layer, name: str
    ) -> None:
        self.members, self.means, self.layer, self.name = members, means, layer, name

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        result = np.empty((len(texts), len(self.layer.bias)), np.float32)
        # Each batch takes every n-th text. They are sorted, and a model refuses a run in a foreign script.
        batches = -(-len(texts) // _TEXTS_AT_ONCE)
        for start in range(batches):
            some = slice(start, None, batches)
            inputs = np.hstack([unit_rows(member.encode(texts[some])) for member in self.members])
            result[some] = self.layer(np.nan_to_num(inputs - self.means))
            result[some][np.isnan(inputs).all(axis=1)] = np.nan
        return result


def shared_objects(sources: Sequence[Source], limit: int) -> list[str]:
    """Up to `limit` of the sources' own words: those that most of them know, and then the commonest."""
    lists = [own for source in sources if (own := source.common_objects(4 * limit))]
    places: dict[str, int] = {}
    for place, word in chain.from_iterable(map(enumerate, lists)):
        places[word] = min(place, places.get(word, place))
    return sorted(places, key=lambda w: (-sum(one.knows(w) for one in sources), places[w], w))[:limit]
