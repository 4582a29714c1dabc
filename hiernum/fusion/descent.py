"""The quadruplet hinge loss, max(0, cos(a, b) - cos(c, d) + margin), and Adam, without torch."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows

Array = NDArray[np.float32]
Indices = NDArray[np.int64]

# Speed trick: the rows gathered for this many pairs stay in the CPU's cache.
_PAIRS_AT_ONCE = 256


def cosines(units: Array, pairs: Indices) -> Array:
    """Return the cosines, (pairs,), of unit vectors (words, width) at the indices `pairs` (pairs, 2)."""
    result = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        first, second = pairs[start : start + _PAIRS_AT_ONCE].T
        result[start : start + len(first)] = np.vecdot(units[first], units[second])
    return result


def hinge_gradient(
    vectors: Array, pairs: Indices, lower: Indices, higher: Indices, margin: float | Array
) -> Array:
    """Return the gradient of the mean hinge loss with respect to `vectors`, as (words, width).

    Args:
        vectors: (words, width), of any length.
        pairs: (pairs, 2) indices into `vectors`.
        lower: (quadruplets,) the index into `pairs` of the pair that should be less similar.
        higher: (quadruplets,) the same for the pair that should be more similar.
        margin: One number, or (quadruplets,).
    """
    from scipy.sparse import csr_array

    units = unit_rows(vectors)
    similarities = cosines(units, pairs)
    violated = similarities[lower] - similarities[higher] + margin > 0
    net_violations = np.bincount(lower[violated], minlength=len(pairs)) - np.bincount(
        higher[violated], minlength=len(pairs)
    )
    (first, second), slopes = (
        pairs[net_violations != 0].T,
        (net_violations[net_violations != 0] / len(lower)).astype(np.float32),
    )
    links = csr_array((np.tile(slopes, 2), (np.r_[first, second], np.r_[second, first])), (len(units),) * 2)
    gradient = links @ units
    gradient -= np.vecdot(gradient, units)[:, None] * units
    gradient /= np.vecdot(vectors, units).clip(min=1e-6)[:, None]
    return gradient


def adam(weights: Sequence[Array], gradients: Callable[[], Sequence[Array]], steps: int, rate: float) -> None:
    """Update `weights` in place by Adam (betas 0.8 and 0.99), with the learning rate decaying linearly."""
    moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
    for step in range(1, steps + 1):
        size = rate * (steps + 1 - step) / steps * (1 - 0.99**step) ** 0.5 / (1 - 0.8**step)
        for weight, gradient, (mean, square) in zip(weights, gradients(), moments, strict=True):
            mean += 0.2 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weight -= size * mean / (np.sqrt(square) + 1e-12)
