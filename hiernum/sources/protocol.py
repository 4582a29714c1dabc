"""What every source is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hiernum.common.checks import check_ordered
from hiernum.errors import HiernumError
from hiernum.sources.distances import COSINE, Distance, is_stock

if TYPE_CHECKING:
    from hiernum.ontology import Ontology

Item = TypeVar("Item")
Texts = Sequence[str]
Scores = NDArray[np.float64]

_PAIRS_AT_ONCE = 8192


class Source(ABC):
    """Anything that scores pairs of texts. A subclass needs only a `name` and `_score`.

    A higher score means more alike, and NaN that the source does not cover the pair. Up to rounding, a pair's
    score does not depend on what else is in the call.

    Attributes:
        ceiling: What a text scores with itself, if that is known: 1 for a cosine, 0 for minus a distance.
        ontology: The source's ontology, if it has one.
        quick_matrix: Whether `score_matrix` costs far less than scoring as many pairs one by one.
    """

    name: str
    ceiling: float | None = None
    ontology: Ontology | None = None
    quick_matrix = False

    def score(self, first: Texts, second: Texts) -> Scores:
        """(pairs,): each text of `first` with the one at the same place in `second`."""
        left, right = _listed(first), _listed(second)
        if len(left) != len(right):
            raise HiernumError(
                f"Pairs need equally many texts on each side, not {len(left)} and {len(right)}."
            )
        return self._score(left, right) if left else np.empty(0)

    def score_matrix(self, rows: Texts, columns: Texts) -> Scores:
        """(rows, columns): `score` for every pair."""
        left, right = _listed(rows), _listed(columns)
        return self._score_matrix(left, right) if left and right else np.empty((len(left), len(right)))

    def objects(self, limit: int) -> list[str]:
        """Up to `limit` of the source's own words or names, the same each time. A model has none."""
        return []

    def common_objects(self, limit: int) -> list[str]:
        """As `objects`, but the most used ones, in that order, where the source can tell."""
        return self.objects(limit)

    def knows(self, text: str) -> bool:
        """False if a mere look-up shows that the text is none of the source's own. A model knows all."""
        return True

    @abstractmethod
    def _score(self, first: list[str], second: list[str]) -> Scores: ...

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        return np.array([self._score([row] * len(columns), columns) for row in rows])

    def named(self, name: str) -> Self:
        """The same source under another name. They share their data."""
        twin = copy(self)
        twin.name = name
        return twin

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class VectorSource(Source):
    """A source that has a vector for a text, and scores by a distance. A subclass needs only `_encode`."""

    distance: Distance | None = None  # as chosen with `measured_by`; otherwise the cosine serves
    ceiling: float | None = COSINE.ceiling
    quick_matrix = True

    def encode(self, texts: Texts) -> NDArray[np.float32]:
        """(texts, width), with a row of NaN for a text that the source does not cover."""
        vectors, places = self._encode_distinct(_listed(texts))
        return vectors[places]

    def measured_by(self, distance: Distance) -> Self:
        """The same vectors, scored by another distance."""
        twin = self.named(f"{self.name} ({distance.name})")
        twin.distance, twin.ceiling = distance, distance.ceiling
        twin.quick_matrix = is_stock(distance)
        return twin

    @abstractmethod
    def _encode(self, texts: list[str]) -> NDArray[np.float32]: ...

    def _encode_distinct(self, texts: list[str]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Sorted, so that a model's batches, and with them its rounding, do not follow the input's order."""
        places = {text: place for place, text in enumerate(sorted(set(texts)))}
        return self._encode(list(places)), np.fromiter(map(places.__getitem__, texts), np.int64)

    def _score(self, first: list[str], second: list[str]) -> Scores:
        vectors, places = self._encode_distinct(first + second)
        left, right = places.reshape(2, -1)
        known = ~np.isnan(vectors[:, 0])
        covered = np.flatnonzero(known[left] & known[right])
        scores = np.full(len(first), np.nan)
        for start in range(0, len(covered), _PAIRS_AT_ONCE):
            some = covered[start : start + _PAIRS_AT_ONCE]
            scores[some] = (self.distance or COSINE).paired(vectors[left[some]], vectors[right[some]])
        return scores

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        sides = np.split(self.encode(rows + columns), [len(rows)])
        crossed = (self.distance or COSINE).crossed
        left, right = (~np.isnan(side[:, 0]) for side in sides)
        if left.all() and right.all():
            return crossed(*sides)
        scores = np.full((len(rows), len(columns)), np.nan)
        if left.any() and right.any():
            scores[np.ix_(left, right)] = crossed(sides[0][left], sides[1][right])
        return scores


def spread_sample(items: Sequence[Item], limit: int) -> list[Item]:
    """Up to `limit` items, drawn the same way each time, in their own order."""
    drawn = np.random.default_rng(0).choice(len(items), min(limit, len(items)), replace=False)
    return [items[place] for place in np.sort(drawn)]


def _listed(texts: Texts) -> list[str]:
    check_ordered(texts=texts)
    # A mapping or a data frame would give its keys or headers. An iterator can be read only once.
    is_list = (
        isinstance(texts, Iterable) and not isinstance(texts, str | Mapping) and not hasattr(texts, "columns")
    )
    listed = list(texts) if is_list else []
    if not is_list or not all(isinstance(text, str) for text in listed):
        raise HiernumError(f"A source takes lists of strings, not {texts!r:.60}.")
    return listed
