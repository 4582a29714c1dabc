"""A concept's numbers as a lazy sequence. They can be too many to list: 40 stacked diamonds give 2^40."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import eq, index
from sys import maxsize
from typing import overload

from hiernum.algebra import HierNum
from hiernum.errors import HiernumError
from hiernum.ontology.hierarchy import Hierarchy


class _TooManyNumbers(HiernumError, OverflowError):
    pass


class Numbers(Sequence[HierNum]):
    """A sorted sequence of a concept's numbers, one for each path from the top, made on request."""

    def __init__(self, hierarchy: Hierarchy, node: int) -> None:
        self._hierarchy, self._node = hierarchy, node

    @cached_property
    def _branches(self) -> dict[int, list[tuple[int, int]]]:
        """For each ancestor, its children that lead to this concept, as sorted (part, child) pairs."""
        parents, children = self._hierarchy.parent_lists, self._hierarchy.child_lists
        branches: dict[int, list[tuple[int, int]]] = {self._node: []}
        queue = [self._node]
        for node in queue:
            for parent in parents[node]:
                if parent not in branches:
                    branches[parent] = []
                    queue.append(parent)
                branches[parent].append((bisect_left(children[parent], node), node))
        return {node: sorted(own) for node, own in branches.items()}

    @cached_property
    def _path_counts(self) -> dict[int, int]:
        """For each ancestor, the count of paths from it down to this concept."""
        counts: dict[int, int] = {}
        for node in sorted(self._branches, key=self._hierarchy.lengths.item, reverse=True):
            counts[node] = sum(counts[child] for _, child in self._branches[node]) or 1
        return counts

    @property
    def total(self) -> int:
        """The count of numbers. Unlike `len`, it can pass 2^63."""
        return self._path_counts[self._hierarchy.top]

    def __len__(self) -> int:
        if self.total > maxsize:
            raise _TooManyNumbers("This concept has more numbers than len() can count. Use numbers.total.")
        return self.total

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[HierNum]:
        parts: list[int] = []
        stack, branches = [(0, 0, self._hierarchy.top)], self._branches
        while stack:
            depth, part, node = stack.pop()
            parts[depth:] = [part]
            if node == self._node:
                yield HierNum(tuple(parts))
            for part, child in reversed(branches[node]):
                stack.append((depth + 1, part, child))

    @overload
    def __getitem__(self, place: int) -> HierNum: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[HierNum, ...]: ...
    def __getitem__(self, place: int | slice) -> HierNum | tuple[HierNum, ...]:
        if isinstance(place, slice):
            return tuple(self[one] for one in range(self.total)[place])
        if not -self.total <= index(place) < self.total:
            raise IndexError(f"This concept has no number at place {place}.")
        left, parts, node = index(place) % self.total, [0], self._hierarchy.top
        while node != self._node:
            for part, node in self._branches[node]:  # noqa: B020
                if left < self._path_counts[node]:
                    parts.append(part)
                    break
                left -= self._path_counts[node]
        return HierNum(tuple(parts))

    def __contains__(self, number: object) -> bool:
        if not isinstance(number, HierNum) or number.negative or number.parts[0]:
            return False
        node = self._hierarchy.top
        for part in number.parts[1:]:
            node = dict(self._branches.get(node, ())).get(part, -1)
        return node == self._node

    def _shape(self) -> list[list[tuple[int, int]]]:
        """Return the paths as a graph without node ids, so that two can be compared without listing them."""
        queue, places = [self._hierarchy.top], {self._hierarchy.top: 0}
        for node in queue:
            for _, child in self._branches[node]:
                if child not in places:
                    places[child] = len(queue)
                    queue.append(child)
        return [[(part, places[child]) for part, child in self._branches[node]] for node in queue]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Numbers):
            return self.total == other.total and (
                self._shape() == other._shape() or all(map(eq, self, other))
            )
        if isinstance(other, tuple | list):
            return self.total == len(other) and all(map(eq, self, other))
        return NotImplemented

    def __repr__(self) -> str:
        shown = [str(number) for number in islice(self, 5)]
        more = f", ... {self.total:,} in all" if self.total > len(shown) else ""
        return f"Numbers({', '.join(shown)}{more})"
