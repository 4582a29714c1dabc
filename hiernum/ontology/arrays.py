"""Ragged arrays: runs of different lengths, laid end to end in flat arrays."""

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


class Links:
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
