"""NumPy helpers: ragged arrays (rows of different lengths, concatenated), normalisation and top-k."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy import ndarray


def pairs_array(pairs: Iterable[Iterable[int]]) -> ndarray:
    """Return the distinct pairs of non-negative 32-bit integers, sorted, with shape (pairs, 2)."""
    array = np.array(pairs if isinstance(pairs, list | ndarray) else list(pairs), np.int64).reshape(-1, 2)
    # Speed trick: sort each pair as one 64-bit key, instead of sorting rows.
    keys = np.sort(array[:, 0] << 32 | array[:, 1])
    keys = keys[run_starts(keys)]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def run_starts(keys: ndarray) -> ndarray:
    """Return the index at which each run of equal keys begins."""
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return is_first.nonzero()[0]


def concat_ranges(starts: ndarray, sizes: ndarray) -> ndarray:
    """Concatenate `range(start, start + size)` for each start and size.

    >>> concat_ranges(np.array([10, 0, 5]), np.array([2, 0, 3])).tolist()
    [10, 11, 5, 6, 7]
    """
    shifts = (starts + sizes - sizes.cumsum()).repeat(sizes)
    shifts += np.arange(len(shifts))
    return shifts


def batches(sizes: ndarray, limit: int) -> Iterator[slice]:
    """Yield consecutive slices whose sizes sum to at most `limit`. A larger item gets its own slice."""
    ends, start = sizes.cumsum(), 0
    while start < len(sizes):
        stop = max(start + 1, int(ends.searchsorted(ends[start] - sizes[start] + limit, "right")))
        yield slice(start, stop)
        start = stop


class Adjacency:
    """A directed graph of `count` nodes in CSR form. `graph[source]` lists its distinct targets, sorted."""

    def __init__(self, pairs: ndarray, count: int) -> None:
        sources, targets = pairs_array(pairs).T
        self.targets = np.ascontiguousarray(targets)
        self.sizes = np.bincount(sources, minlength=count)
        self.offsets = np.concatenate([[0], self.sizes.cumsum()])

    def __getitem__(self, source: int) -> list[int]:
        return self.targets[self.offsets[source] : self.offsets[source + 1]].tolist()

    def of(self, sources: ndarray) -> ndarray:
        """Return the targets of all these sources, concatenated."""
        return self.targets[concat_ranges(self.offsets[sources], self.sizes[sources])]

    def lists(self) -> list[list[int]]:
        """Return the targets of every node, as one Python list per node."""
        targets, offsets = self.targets.tolist(), self.offsets.tolist()
        return list(map(targets.__getitem__, map(slice, offsets, offsets[1:])))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """L2-normalise the rows of a (rows, width) matrix. A row of zeros or of NaN stays as it is."""
    return matrix / np.sqrt(np.vecdot(matrix, matrix)).clip(min=1e-12)[:, None]


def whitening(matrix: np.ndarray, power: float) -> np.ndarray:
    """Return the (width, width) PCA whitening matrix of a (rows, width) matrix, largest component first.

    Each component is divided by its standard deviation to this `power`; the rows are not centred. Variances
    are floored at their median, and at a thousandth of the largest, so that noise is not amplified. The
    static export's `_weak_floor_whitening` differs in having no median floor.
    """
    variances, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    variances = variances.clip(min=max(np.median(variances[-len(matrix) :]), 1e-3 * variances[-1], 1e-12))
    return (directions * variances ** (-power / 2))[:, ::-1].astype(np.float32)


def top_k(scores: ndarray, k: int) -> ndarray:
    """Return the indices of the `k` highest scores along the last axis, unordered. NaN counts as lowest.

    >>> sorted(top_k(np.array([0.1, 0.9, np.nan, 0.5]), 2).tolist())
    [1, 3]
    """
    return np.argpartition(-scores, min(k, scores.shape[-1] - 1), axis=-1)[..., :k]
