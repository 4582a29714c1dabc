"""The hierarchy as a directed acyclic graph, with its transitive closure in tables of ancestors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray

from hiernum.common.arrays import Adjacency, batches, concat_ranges, run_starts
from hiernum.errors import HiernumError
from hiernum.ontology.contents import Contents

MAX_DEPTH = 10_000
MAX_TABLE = 100_000_000  # pairs of a concept and an ancestor
MAX_INHERITED = 500_000_000  # the same, counted once for each parent that leads to the ancestor
_STEP_BITS = 14  # holds MAX_DEPTH
_BATCH = 1 << 20


@dataclass(frozen=True, slots=True)
class AncestorTable:
    """The transitive closure of a hierarchy, with one entry for each node and ancestor.

    A node's entries are sorted by ancestor, and include the node itself at 0 steps.

    Attributes:
        starts: The index of each node's first entry, of shape (nodes,).
        sizes: The count of each node's entries, of shape (nodes,).
        ancestors: Each entry's ancestor, of shape (entries,).
        steps: The length of the path up to that ancestor, of shape (entries,).
        path_counts: How many paths have that length, of shape (entries,); an ancestor then has an entry for
            each length. None in a table of shortest paths only.
    """

    starts: ndarray
    sizes: ndarray
    ancestors: ndarray
    steps: ndarray
    path_counts: ndarray | None

    def entries(self, nodes: ndarray) -> tuple[ndarray, ndarray]:
        """Return two arrays over these nodes' entries: the index into `nodes`, and that into the table."""
        sizes = self.sizes[nodes]
        return np.arange(len(nodes)).repeat(sizes), concat_ranges(self.starts[nodes], sizes)


class Hierarchy:
    """The graph of an ontology. A node is a concept with its equivalents; nodes are sorted by first id.

    Several roots hang under one more node, the last, which has no concept. Cached properties may be computed
    by two threads at once, with the same result; nothing else changes after construction.

    Attributes:
        nodes: The node of each concept's row, of shape (concepts,).
        members, parents, children: Each node's rows, parent nodes and child nodes.
        top: The node that is numbered 0.
        lengths: The length of each node's longest number, of shape (count,).
        shortest: Each node's ancestors, with the shortest path to each.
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
        """Each node's ancestors, with the count of paths of every length. The paper's S needs these."""
        with np.errstate(over="ignore"):
            return self._table(all_paths=True)

    @cached_property
    def information(self) -> ndarray:
        """Intrinsic information content (Seco, Veale and Hayes), of shape (count,).

        It is 1 - log(nodes in the branch) / log(all nodes).
        """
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
        """Return the sorted rows of these nodes' concepts."""
        return np.sort(self.members.of(nodes))

    def branches(self, nodes: ndarray) -> ndarray:
        """Return these nodes and all their descendants, sorted."""
        inside = np.zeros(self.count, bool)
        while len(nodes := np.unique(nodes[~inside[nodes]])):
            inside[nodes] = True
            nodes = self.children.of(nodes)
        return inside.nonzero()[0]

    def _find_levels(self) -> list[ndarray]:
        """Sort the nodes topologically, into one array for each depth, and fill `lengths`."""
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
        """Build the table level by level from the top, each node inheriting its parents' entries."""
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
        """Make these nodes' entries: their own, and their parents' with one more step.

        Return the count of entries for each node, and the entries' values for each of `columns`.
        """
        places, parents = np.arange(len(nodes)), self.parents.of(nodes)
        source = concat_ranges(starts[parents], sizes[parents])
        owners = places.repeat(self.parents.sizes[nodes]).repeat(sizes[parents])
        # Speed trick: (node, ancestor, steps) is packed into one integer, so one sort merges repeats.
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
        """Return `size`, or refuse the ontology if that passes `limit`."""
        if size > limit:
            raise HiernumError(
                f"{self.name} is too entangled: its links from concepts to their ancestors would pass the "
                f"limit of {limit:,}. Number it over fewer relations, or split it."
            )
        return size
