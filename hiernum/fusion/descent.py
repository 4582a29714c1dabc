"""Gradient descent on the quadruplet loss, max(0, cos(a, b) - cos(c, d) + margin), in NumPy alone."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows

Array = NDArray[np.float32]
Indices = NDArray[np.int64]

# The rows gathered for so many pairs stay in the processor's cache.
_PAIRS_AT_ONCE = 256


def cosines(units: Array, pairs: Indices) -> Array:
    result = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        first, second = pairs[start : start + _PAIRS_AT_ONCE].T
        result[start : start + len(first)] = np.vecdot(units[first], units[second])
    return result


def hinge_gradient(
    vectors: Array, pairs: Indices, lower: Indices, higher: Indices, margin: float | Array
) -> Array:
    """The gradient of the mean loss. `lower` and `higher` give each quadruplet's two places in `pairs`."""
    from scipy.sparse import csr_array

    units = unit_rows(vectors)
    found = cosines(units, pairs)
    broken = found[lower] - found[higher] + margin > 0
    pulls = np.bincount(lower[broken], minlength=len(pairs)) - np.bincount(
        higher[broken], minlength=len(pairs)
    )
    (first, second), forces = pairs[pulls != 0].T, (pulls[pulls != 0] / len(lower)).astype(np.float32)
    links = csr_array((np.tile(forces, 2), (np.r_[first, second], np.r_[second, first])), (len(units),) * 2)
    gradient = links @ units
    gradient -= np.vecdot(gradient, units)[:, None] * units
    gradient /= np.vecdot(vectors, units).clip(min=1e-6)[:, None]
    return gradient


def descend(
    weights: Sequence[Array], gradients: Callable[[], Sequence[Array]], steps: int, rate: float
) -> None:
    """Adam, in place, at a rate that falls to 0."""
    moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
    for step in range(1, steps + 1):
        size = rate * (steps + 1 - step) / steps * (1 - 0.99**step) ** 0.5 / (1 - 0.8**step)
        for weight, gradient, (mean, square) in zip(weights, gradients(), moments, strict=True):
            mean += 0.2 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weight -= size * mean / (np.sqrt(square) + 1e-12)
