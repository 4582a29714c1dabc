"""NumPy helpers: ragged arrays (runs of different lengths, laid end to end), unit rows and top-k."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy import ndarray


def pairs_array(pairs: Iterable[Iterable[int]]) -> ndarray:
    """The distinct pairs, sorted, with the shape (count, 2)."""
    array = np.array(pairs if isinstance(pairs, list | ndarray) else list(pairs), np.int64).reshape(-1, 2)
    keys = np.sort(array[:, 0] << 32 | array[:, 1])
    keys = keys[run_starts(keys)]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def run_starts(keys: ndarray) -> ndarray:
    """Where each run of equal keys begins."""
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return is_first.nonzero()[0]


def spread(starts: ndarray, sizes: ndarray) -> ndarray:
    """The ranges from each start, joined.

    >>> spread(np.array([10, 0, 5]), np.array([2, 0, 3])).tolist()
    [10, 11, 5, 6, 7]
    """
    shifts = (starts + sizes - sizes.cumsum()).repeat(sizes)
    shifts += np.arange(len(shifts))
    return shifts


def batches(sizes: ndarray, limit: int) -> Iterator[slice]:
    """Consecutive slices whose sizes sum to at most `limit`. A larger item has a slice to itself."""
    ends, start = sizes.cumsum(), 0
    while start < len(sizes):
        stop = max(start + 1, int(ends.searchsorted(ends[start] - sizes[start] + limit, "right")))
        yield slice(start, stop)
        start = stop


class Adjacency:
    """For each of `count` sources, its distinct targets in rising order."""

    def __init__(self, pairs: ndarray, count: int) -> None:
        sources, targets = pairs_array(pairs).T
        self.targets = np.ascontiguousarray(targets)
        self.sizes = np.bincount(sources, minlength=count)
        self.offsets = np.concatenate([[0], self.sizes.cumsum()])

    def __getitem__(self, source: int) -> list[int]:
        return self.targets[self.offsets[source] : self.offsets[source + 1]].tolist()

    def of(self, sources: ndarray) -> ndarray:
        """The targets of all these sources, joined."""
        return self.targets[spread(self.offsets[sources], self.sizes[sources])]

    def lists(self) -> list[list[int]]:
        targets, offsets = self.targets.tolist(), self.offsets.tolist()
        return list(map(targets.__getitem__, map(slice, offsets, offsets[1:])))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """A row of zeros stays so, as does one of NaN."""
    return matrix / np.sqrt(np.vecdot(matrix, matrix)).clip(min=1e-12)[:, None]


def whitening(matrix: np.ndarray, power: float) -> np.ndarray:
    """The map to the rows' principal components, the greatest first, each over its spread to this power.

    Spreads below the median count as the median: those directions are mostly noise, and are not blown up.
    """
    variances, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    variances = variances.clip(min=max(np.median(variances[-len(matrix) :]), 1e-3 * variances[-1], 1e-12))
    return (directions * variances ** (-power / 2))[:, ::-1].astype(np.float32)


def top_k(scores: ndarray, k: int) -> ndarray:
    """Return the places of the `k` highest scores along the last axis, in no order. NaN counts as lowest.

    >>> sorted(top_k(np.array([0.1, 0.9, np.nan, 0.5]), 2).tolist())
    [1, 3]
    """
    return np.argpartition(-scores, min(k, scores.shape[-1] - 1), axis=-1)[..., :k]
