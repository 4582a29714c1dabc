"""`Source` and `VectorSource`, the base classes of everything that scores pairs of texts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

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
        members: The sources that a fused source is made of.
        stored_kind: The class's name in a saved fusion. Only a class that sets it itself can be saved.
    """

    name: str
    ceiling: float | None = None
    ontology: Ontology | None = None
    quick_matrix = False
    members: Sequence[Source] = ()
    stored_kind: ClassVar[str | None] = None

    def score(self, first: Texts, second: Texts) -> Scores:
        """Return the score of each pair, of shape (pairs,). It is NaN for a pair that is not covered.

        Args:
            first: The first text of each pair.
            second: The second text of each pair.
        """
        left, right = _as_text_list(first), _as_text_list(second)
        if len(left) != len(right):
            raise HiernumError(
                f"Pairs need equally many texts on each side, not {len(left)} and {len(right)}."
            )
        return self._score(left, right) if left else np.empty(0)

    def score_matrix(self, rows: Texts, columns: Texts) -> Scores:
        """Score every row's text against every column's, and return an array of shape (rows, columns).

        Args:
            rows: The texts of the rows.
            columns: The texts of the columns.
        """
        left, right = _as_text_list(rows), _as_text_list(columns)
        return self._score_matrix(left, right) if left and right else np.empty((len(left), len(right)))

    def objects(self, limit: int) -> list[str]:
        """Return up to `limit` of the source's own words or names, the same each time. A model has none."""
        return []

    def common_objects(self, limit: int) -> list[str]:
        """Return up to `limit` of `objects`, the most frequent first if the source can tell."""
        return self.objects(limit)

    def knows(self, text: str) -> bool:
        """Return False if a cheap look-up shows that `text` is out of vocabulary. For a model it never is."""
        return True

    @abstractmethod
    def _score(self, first: list[str], second: list[str]) -> Scores: ...

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        return np.array([self._score([row] * len(columns), columns) for row in rows])

    def named(self, name: str) -> Self:
        """Return a shallow copy of the source, called `name`."""
        other = copy(self)
        other.name = name
        return other

    def write_data(self, folder: Path) -> dict[str, Any]:
        """Write the source's own files into `folder`, and return its further fields for the manifest."""
        return {}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class VectorSource(Source):
    """A source that has a vector for a text, and scores by a distance. A subclass needs only `_encode`."""

    distance: Distance | None = None  # set by `measured_by`; None means the cosine
    ceiling: float | None = COSINE.ceiling
    quick_matrix = True

    def encode(self, texts: Texts) -> NDArray[np.float32]:
        """Return vectors of shape (texts, width), with a row of NaN for a text that is not covered.

        Args:
            texts: A list of strings.
        """
        vectors, places = self._encode_distinct(_as_text_list(texts))
        return vectors[places]

    def measured_by(self, distance: Distance) -> Self:
        """Return a shallow copy of the source that scores its vectors by `distance`."""
        other = self.named(f"{self.name} ({distance.name})")
        other.distance, other.ceiling = distance, distance.ceiling
        other.quick_matrix = is_stock(distance)
        return other

    @abstractmethod
    def _encode(self, texts: list[str]) -> NDArray[np.float32]: ...

    def _encode_distinct(self, texts: list[str]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Return the vectors of the distinct texts, and each text's row among them.

        The texts are sorted, so that a model's batches, and so its rounding, do not depend on their order.
        """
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
    """Return a random sample of up to `limit` items, the same each time, in their original order."""
    drawn = np.random.default_rng(0).choice(len(items), min(limit, len(items)), replace=False)
    return [items[place] for place in np.sort(drawn)]


def _as_text_list(texts: Texts) -> list[str]:
    """Return the texts as a list, and refuse anything but an ordered collection of strings."""
    check_ordered(texts=texts)
    # A mapping or a data frame would give its keys or headers. An iterator can be read only once.
    is_list = (
        isinstance(texts, Iterable) and not isinstance(texts, str | Mapping) and not hasattr(texts, "columns")
    )
    listed = list(texts) if is_list else []
    if not is_list or not all(isinstance(text, str) for text in listed):
        raise HiernumError(f"A source takes lists of strings, not {texts!r:.60}.")
    return listed
