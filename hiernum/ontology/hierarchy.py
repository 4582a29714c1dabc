"""The graph that numbers walk, and the tables of ancestors that spare walking it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray

from hiernum.common.arrays import Adjacency, batches, run_starts, spread
from hiernum.errors import HiernumError
from hiernum.ontology.contents import Contents

MAX_DEPTH = 10_000
MAX_TABLE = 100_000_000  # pairs of a concept and an ancestor
MAX_INHERITED = 500_000_000  # the same, counted once for each parent that leads to the ancestor
_STEP_BITS = 14  # holds MAX_DEPTH
_BATCH = 1 << 20


@dataclass(frozen=True, slots=True)
class AncestorTable:
    """Node x has `sizes[x]` entries from `starts[x]` on, sorted by ancestor; x is its own, at 0 steps."""

    starts: ndarray
    sizes: ndarray
    ancestors: ndarray
    steps: ndarray
    path_counts: (
        ndarray | None
    )  # None: one entry an ancestor, the shortest. Else how many path_counts have that length.

    def entries(self, nodes: ndarray) -> tuple[ndarray, ndarray]:
        """For all the entries of these nodes: the node's place among them, and the entry's in the table."""
        sizes = self.sizes[nodes]
        return np.arange(len(nodes)).repeat(sizes), spread(self.starts[nodes], sizes)


class Hierarchy:
    """Nodes, one for each concept with its equivalents, in the order of their first ids.

    Several roots hang under one more node, the last, which has no concept. Cached properties may be
    computed by two threads at once, with the same result; nothing else changes after construction.
    """

    def __init__(self, contents: Contents) -> None:
        self.name = contents.name
        rows = np.arange(len(contents.ids))
        first = rows.copy()
        first[contents.equivalents[:, 0]] = contents.equivalents[:, 1]
        self.nodes = (first == rows).cumsum()[first] - 1  # by row
        count = int(self.nodes.max()) + 1
        edges = self.nodes[np.concatenate(list(contents.links.values()))]
        roots = np.flatnonzero(np.bincount(edges[:, 0], minlength=count) == 0)
        self.top = int(roots[0]) if len(roots) == 1 else count
        if self.top == count:
            edges = np.concatenate([edges, np.stack([roots, np.full_like(roots, count)], axis=1)])
            count += 1
        self.count = count
        self.members = Adjacency(np.stack([self.nodes, rows], axis=1), count)
        self.parents, self.children = Adjacency(edges, count), Adjacency(edges[:, ::-1], count)
        self.lengths = np.zeros(count, np.int64)  # of each node's longest number
        self._levels = self._find_levels()
        self.shortest = self._table(all_paths=False)

    @cached_property
    def all_paths(self) -> AncestorTable:
        with np.errstate(over="ignore"):
            return self._table(all_paths=True)

    @cached_property
    def information(self) -> ndarray:
        """Intrinsic information content (Seco, Veale and Hayes): 1 - log(nodes in the branch) / log(all)."""
        branch = np.zeros(self.count, np.int64)
        np.add.at(branch, self.shortest.ancestors, 1)
        information = 1 - np.log(branch) / np.log(max(self.count, 2))
        information[self.top] = 0
        return information

    @cached_property
    def parent_lists(self) -> list[list[int]]:
        return self.parents.lists()

    @cached_property
    def child_lists(self) -> list[list[int]]:
        return self.children.lists()

    def concept_rows(self, nodes: ndarray) -> ndarray:
        """The rows of these nodes' concepts, rising."""
        return np.sort(self.members.of(nodes))

    def branches(self, nodes: ndarray) -> ndarray:
        """These nodes and all below them."""
        inside = np.zeros(self.count, bool)
        while len(nodes := np.unique(nodes[~inside[nodes]])):
            inside[nodes] = True
            nodes = self.children.of(nodes)
        return inside.nonzero()[0]

    def _find_levels(self) -> list[ndarray]:
        """Nodes by the length of their longest number, so that each comes after all its parents."""
        pending, level = self.parents.sizes.copy(), np.array([self.top])
        levels: list[ndarray] = []
        while len(level):
            levels.append(level)
            if len(levels) > MAX_DEPTH:
                raise HiernumError(
                    f"{self.name} is too deep: the limit on depth is {MAX_DEPTH:,} levels. "
                    "Check that it names parents, and not neighbours in a list."
                )
            self.lengths[level] = len(levels)
            below, times = np.unique(self.children.of(level), return_counts=True)
            pending[below] -= times
            level = below[pending[below] == 0]
        if pending.any():
            raise HiernumError(f"{self.name} is a damaged snapshot: its links form a cycle. Save it anew.")
        return levels

    def _table(self, *, all_paths: bool) -> AncestorTable:
        # A node has at least as many ancestors as its longest number has parts.
        least = self._check_size(int(self.lengths.sum()), MAX_TABLE)
        starts, sizes = np.zeros(self.count, np.int64), np.zeros(self.count, np.int64)
        columns = [np.empty(least, dtype) for dtype in (np.int32, np.int16, np.float64)[: 2 + all_paths]]
        used = merged = 0
        for level in self._levels:
            fans = self.parents.sizes[level]
            inherited = np.bincount(
                np.arange(len(level)).repeat(fans), sizes[self.parents.of(level)], len(level)
            )
            merged = self._check_size(merged + int(inherited.sum()), MAX_INHERITED)
            for batch in batches(inherited, _BATCH):
                nodes = level[batch]
                sizes[nodes], new = self._inherit(nodes, starts, sizes, columns)
                starts[nodes] = used + sizes[nodes].cumsum() - sizes[nodes]
                least = self._check_size(least + len(new[0]) - int(self.lengths[nodes].sum()), MAX_TABLE)
                for column, values in zip(columns, new, strict=True):
                    if len(column) < least:
                        column.resize(least + least // 4, refcheck=False)
                    column[used : used + len(values)] = values
                used += len(new[0])
        for column in columns:
            column.resize(used, refcheck=False)
        return AncestorTable(starts, sizes, columns[0], columns[1], columns[2] if all_paths else None)

    def _inherit(
        self, nodes: ndarray, starts: ndarray, sizes: ndarray, columns: list[ndarray]
    ) -> tuple[ndarray, list[ndarray]]:
        """The count and the columns of these nodes' entries: their own, and their parents' a step further."""
        places, parents = np.arange(len(nodes)), self.parents.of(nodes)
        source = spread(starts[parents], sizes[parents])
        owners = places.repeat(self.parents.sizes[nodes]).repeat(sizes[parents])
        inherited = (owners * self.count + columns[0][source]) << _STEP_BITS | columns[1][source] + 1
        keys = np.concatenate([inherited, (places * self.count + nodes) << _STEP_BITS])
        if len(columns) == 3:
            keys, merged = np.unique(keys, return_inverse=True)
            path_counts = [np.bincount(merged, np.concatenate([columns[2][source], np.ones(len(nodes))]))]
        else:
            keys.sort()
            keys, path_counts = keys[run_starts(keys >> _STEP_BITS)], []
        owners, ancestors = np.divmod(keys >> _STEP_BITS, self.count)
        return np.bincount(owners), [ancestors, keys & ((1 << _STEP_BITS) - 1), *path_counts]

    def _check_size(self, size: int, limit: int) -> int:
        if size > limit:
            raise HiernumError(
                f"{self.name} is too entangled: its links from concepts to their ancestors would pass the "
                f"limit of {limit:,}. Number it over fewer relations, or split it."
            )
        return size
