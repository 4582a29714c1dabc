"""Concept similarity from tables of ancestors, with no path enumerated.

Every measure gives a value to each ancestor that two nodes share, from the steps down to them, and then
takes the greatest value or the sum. So they share one way to find those ancestors for many pairs at once.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.common.arrays import batches, concat_ranges
from hiernum.errors import HiernumError
from hiernum.ontology.hierarchy import AncestorTable, Hierarchy

# Scratch memory depends on these and not on the size of the result.
_BLOCK_NODES, _BLOCK_ENTRIES, _MATCHES, _MAX_COMMON, _CACHED = 2048, 1 << 18, 1 << 16, 1024, 1 << 16
# Scattering one value into the result costs as much as combining this many that lie side by side.
_SCATTER_COST = 24
# Below this many columns, the cost of starting each line outweighs that of filling it.
_SHORT_LINE = 200


class Measure:
    """The base of the similarity measures. It works on the nodes of a `Hierarchy`.

    For nodes a and b, a measure is

    finish(combine(value(x, steps(a, x) + steps(b, x)) for each shared ancestor x), a, b)

    A subclass defines `value`, and perhaps `combine` and `finish`. `value` and `finish` take numbers, or
    arrays that broadcast. `single` is the plain form; `paired` and `matrix` give the same for many pairs.
    """

    combine: np.ufunc = np.maximum

    def __init__(self, hierarchy: Hierarchy, table: AncestorTable) -> None:
        self.hierarchy, self.table = hierarchy, table

    def value(self, ancestor: Any, steps: Any) -> Any:
        """Return a shared ancestor's value, when the paths down to the two nodes take `steps` in all."""
        raise NotImplementedError

    def finish(self, combined: Any, a: Any, b: Any) -> Any:
        """Normalise the combined values of nodes `a` and `b`."""
        return combined

    def best(self, a: int, b: int) -> tuple[float, int]:
        """Return the greatest value among two nodes' shared ancestors, and that ancestor."""
        # Speed trick: for one pair, dictionaries are quicker than arrays.
        first, second = self._steps(a), self._steps(b)
        value, ancestor = max((self.value(x, first[x] + second[x]), -x) for x in first.keys() & second.keys())
        return value, -ancestor

    def single(self, a: int, b: int) -> float:
        """Return the similarity of two nodes."""
        return float(self.finish(self.best(a, b)[0], a, b))

    def paired(self, a: ndarray, b: ndarray) -> ndarray:
        """Return the similarity of `a[i]` and `b[i]` for each i. All three arrays have the shape (pairs,)."""
        table, count, result = self.table, self.hierarchy.count, np.zeros(len(a))
        for batch in batches(table.sizes[a] + table.sizes[b], _MATCHES):
            (pairs, left), (others, right) = table.entries(a[batch]), table.entries(b[batch])
            for i, j in _matches(
                pairs * count + table.ancestors[left], others * count + table.ancestors[right]
            ):
                self.combine.at(result[batch], pairs[i], self._values(left[i], right[j]))
            result[batch] = self.finish(result[batch], a[batch], b[batch])
        return result

    def matrix(self, a: ndarray, b: ndarray) -> ndarray:
        """Return the similarity of every pair, of shape (len(a), len(b)), computed block by block."""
        # Speed trick: long lines fill faster than many short ones.
        if len(b) < min(len(a), _SHORT_LINE):
            return np.ascontiguousarray(self.matrix(b, a).T)  # every measure is symmetric
        result = np.zeros((len(a), len(b)))
        for columns in self._blocks(b):
            places, right = self.table.entries(b[columns])
            order = self.table.ancestors[right].argsort()
            places, right = places[order] + columns.start, right[order]
            for rows in self._blocks(a):
                self._fill(result[rows], a[rows], columns, places, right)
                block = result[rows, columns]
                if (finished := self.finish(block, a[rows, None], b[columns])) is not block:
                    block[:] = finished
        return result

    def _blocks(self, nodes: ndarray) -> Iterator[slice]:
        return batches(np.maximum(self.table.sizes[nodes], _BLOCK_ENTRIES // _BLOCK_NODES), _BLOCK_ENTRIES)

    def _fill(self, result: ndarray, a: ndarray, columns: slice, places: ndarray, right: ndarray) -> None:
        """Fill `result[:, columns]` with the combined values of the nodes `a` and those columns' nodes.

        `right` has the table entries of the columns' nodes, sorted by ancestor, and `places` the column of
        each.
        """
        rows, left = self.table.entries(a)
        if len(a) > 8 and len(a) * len(right) > _MATCHES:
            rare = self._fill_common(result[:, columns], rows, left, places - columns.start, right)
            rows, left = rows[rare], left[rare]
        flat, cells = result.reshape(-1), rows * result.shape[1]
        for i, j in _matches(self.table.ancestors[left], self.table.ancestors[right]):
            self.combine.at(flat, cells[i] + places[j], self._values(left[i], right[j]))

    def _fill_common(
        self, block: ndarray, rows: ndarray, left: ndarray, places: ndarray, right: ndarray
    ) -> ndarray:
        """Fill in the ancestors that many pairs share, and return a mask of the `left` entries that remain.

        `left` has the table entries of the block's rows, and `rows` the row of each. `right` and `places` are
        the same for its columns.
        """
        # Speed trick: entries with the same ancestor and steps add the same line of values to their rows.
        # Each such line is computed once, and combined densely instead of being scattered.
        table, width = self.table, block.shape[1]
        keys = table.ancestors[left].astype(np.int64) << 16 | table.steps[left]
        _, sample, kinds, times = np.unique(keys, True, True, True)
        ancestors, sought = table.ancestors[right], table.ancestors[left[sample]]
        matched = ancestors.searchsorted(sought, "right") - ancestors.searchsorted(sought)
        saving = (times - 1) * matched * _SCATTER_COST - times * width
        common = np.argsort(-saving)[: min(_MAX_COMMON, np.count_nonzero(saving > 0))]
        lines, representatives = np.zeros((len(common) + 1, width)), left[sample[common]]
        for i, j in _matches(sought[common], ancestors):
            values = self._values(representatives[i], right[j], weigh_left=False)
            self.combine.at(lines.reshape(-1), (i + 1) * width + places[j], values)
        line_of = np.zeros(len(sample), np.int64)
        line_of[common] = np.arange(1, len(common) + 1)
        chosen = line_of[kinds] > 0
        self._combine_lines(block, lines, rows[chosen], line_of[kinds[chosen]], left[chosen])
        return ~chosen

    def _combine_lines(
        self, block: ndarray, lines: ndarray, rows: ndarray, picks: ndarray, left: ndarray
    ) -> None:
        """Set each row of `block` to the combination of its lines: row `rows[i]` takes `lines[picks[i]]`."""
        # Speed trick: rows with equally many lines go together, a few at a time, to stay in the CPU's cache.
        sizes = np.bincount(rows, minlength=len(block))
        starts = sizes.cumsum() - sizes
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = np.flatnonzero(sizes == size)
            where = starts[alike] + np.arange(size)[:, None]
            own, step = picks[where], max(1, _CACHED // (size * block.shape[1]))
            for start in range(0, len(alike), step):
                part = slice(start, start + step)
                stack = lines[own[:, part]]
                if self.table.path_counts is not None:
                    stack *= self.table.path_counts[left[where[:, part, None]]]
                block[alike[part]] = self.combine.reduce(stack)

    def _values(self, left: ndarray, right: ndarray, *, weigh_left: bool = True) -> ndarray:
        """Return the values of pairs of table entries that share an ancestor, times their counts of paths."""
        table = self.table
        values = self.value(table.ancestors[left], table.steps[left] + table.steps[right])
        if table.path_counts is not None:
            values *= (
                table.path_counts[right] * table.path_counts[left] if weigh_left else table.path_counts[right]
            )
        return values

    def _steps(self, node: int) -> dict[int, int]:
        """Map each of a node's ancestors to the length of the shortest path up to it."""
        table = self.hierarchy.shortest
        start = table.starts.item(node)
        own = slice(start, start + table.sizes.item(node))
        return dict(zip(table.ancestors[own].tolist(), table.steps[own].tolist(), strict=True))


class BestPair(Measure):
    """Wu and Palmer's measure, 2L / (|v| + |w|), for the two concepts' best pair of numbers v and w.

    That pair takes the longest path from the top to a shared ancestor, and the shortest paths down from it.
    """

    def __init__(self, hierarchy: Hierarchy) -> None:
        super().__init__(hierarchy, hierarchy.shortest)
        self._doubled = 2.0 * hierarchy.lengths

    def value(self, ancestor: Any, steps: Any) -> Any:
        doubled = self._doubled[ancestor]
        return doubled / (doubled + steps)


class Information(Measure):
    """Lin's measure: twice the information content of the best shared ancestor, over the two nodes' sum."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        super().__init__(hierarchy, hierarchy.shortest)
        self._content = hierarchy.information

    def value(self, ancestor: Any, steps: Any) -> Any:
        return self._content[ancestor]

    def finish(self, combined: Any, a: Any, b: Any) -> Any:
        total = self._content[a] + self._content[b]
        # Only a single root with itself has a denominator of 0.
        both_root = total == 0
        return (2 * combined + both_root) / (total + both_root)


class Paper(Measure):
    """The paper's S. L counts the prefixes that two numbers share, so S sums over the paths to each ancestor.

    A path of length l, continued down to the two nodes in `steps` steps, adds 2 / (2l + steps).
    """

    combine = np.add
    # S multiplies three counts of paths, and the product must fit a float.
    MAX_NUMBERS = 1e150

    def __init__(self, hierarchy: Hierarchy) -> None:
        table = hierarchy.all_paths
        super().__init__(hierarchy, table)
        assert table.path_counts is not None
        by_start = table.starts.argsort()
        paths = np.flatnonzero(table.ancestors == hierarchy.top)
        ends = by_start[table.starts[by_start].searchsorted(paths, "right") - 1]
        counts, doubled = table.path_counts[paths], 2.0 * (table.steps[paths] + 1)
        self._numbers = np.bincount(ends, counts)
        if self._numbers.max() > self.MAX_NUMBERS:
            raise HiernumError(
                f"A concept of {hierarchy.name} has over {self.MAX_NUMBERS:.0e} numbers, the limit for the "
                "paper's measure. Use the measure best-pair."
            )
        # Speed trick: `_worth` holds that sum for each ancestor and count of steps, so `value` is a lookup.
        heights = np.zeros(hierarchy.count, np.int16)
        np.maximum.at(heights, table.ancestors, table.steps)
        spans = 2 * heights.astype(np.int64) + 1
        self._offsets, self._worth = spans.cumsum() - spans, np.zeros(spans.sum())
        for batch in batches(spans[ends], _BLOCK_ENTRIES):
            own = spans[ends[batch]]
            steps = concat_ranges(np.zeros_like(own), own)
            shares = (2 * counts[batch]).repeat(own) / (doubled[batch].repeat(own) + steps)
            np.add.at(self._worth, self._offsets[ends[batch]].repeat(own) + steps, shares)

    def value(self, ancestor: Any, steps: Any) -> Any:
        return self._worth[self._offsets[ancestor] + steps]

    def finish(self, combined: Any, a: Any, b: Any) -> Any:
        return 2 * combined / (self._numbers[a] + self._numbers[b])

    def single(self, a: int, b: int) -> float:
        return self.paired(np.array([a]), np.array([b])).item()


MEASURES = {"best-pair": BestPair, "paper": Paper, "information": Information}


def _matches(keys: ndarray, sorted_keys: ndarray) -> Iterator[tuple[ndarray, ndarray]]:
    """Yield the indices (i, j) at which `keys[i] == sorted_keys[j]`, as two arrays, in bounded batches."""
    starts = sorted_keys.searchsorted(keys)
    sizes = sorted_keys.searchsorted(keys, "right") - starts
    for batch in batches(sizes, _MATCHES):
        yield (
            np.arange(batch.start, batch.stop).repeat(sizes[batch]),
            concat_ranges(starts[batch], sizes[batch]),
        )
