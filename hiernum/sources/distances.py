"""Scores from vectors. A distance is negated, so that a higher score always means more alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.errors import HiernumError
from hiernum.sources.functions import call_each, find_function, name_of

Scorer = Callable[[NDArray, NDArray], NDArray[np.float64]]


class Distance(NamedTuple):
    """A way to score vectors.

    Attributes:
        name: Its name, as in a source's name and a saved fusion.
        ceiling: The score of a vector with itself.
        paired: Scores two arrays of shape (n, width) row by row, giving (n,).
        crossed: Scores (n, width) against (m, width), giving (n, m).
    """

    name: str
    ceiling: float
    paired: Scorer
    crossed: Scorer


def _unit(vectors: NDArray) -> NDArray[np.float64]:
    """Normalise the rows in double precision, with no floor on their length that a float32 could reach."""
    wide = vectors.astype(np.float64)
    return wide / np.linalg.norm(wide, axis=1, keepdims=True).clip(min=1e-300)


def _minkowski(name: str, order: float) -> Distance:
    def crossed(a: NDArray, b: NDArray) -> NDArray[np.float64]:
        from scipy.spatial.distance import cdist

        return -cdist(a, b, "minkowski", p=order)

    return Distance(name, 0, lambda a, b: -np.linalg.norm(a.astype(np.float64) - b, order, axis=1), crossed)


# Rounded, so that pairs with the same cosine tie: the last digits would otherwise rank them.
COSINE = Distance(
    "cosine",
    1,
    lambda a, b: np.einsum("ij,ij->i", _unit(a), _unit(b)).round(12),
    lambda a, b: (_unit(a) @ _unit(b).T).round(12),
)
_STOCK = {
    one.name: one
    for one in (
        COSINE,
        _minkowski("euclidean", 2),
        _minkowski("manhattan", 1),
        _minkowski("chebyshev", np.inf),
    )
}


def is_stock(distance: Distance) -> bool:
    """Return whether this is a built-in distance, and not a user's function."""
    return _STOCK.get(distance.name) is distance


def as_distance(distance: Any) -> Distance:
    """Make a `Distance` from a built-in one's name, a function of two vectors, or its `module:function`."""
    if isinstance(distance, str) and distance.lower() in _STOCK:
        return _STOCK[distance.lower()]
    function = find_function(distance) if isinstance(distance, str) else distance
    if not callable(function):
        raise HiernumError(f"Unknown distance {distance!r}. Give {', '.join(_STOCK)} or module:function.")
    each = partial(call_each, function)
    return Distance(
        name_of(function),
        0,
        lambda a, b: -each(a, b),
        lambda a, b: -np.array([each([row] * len(b), b) for row in a]),
    )
