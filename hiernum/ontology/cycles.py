"""Finding and cutting cycles, without recursion. A graph is a list of each node's parents."""

from collections import Counter, defaultdict
from heapq import heapify, heappop, heappush

Edge = tuple[int, int]


def components(parents: list[list[int]]) -> list[int]:
    """For each node, the lowest node that it can both reach and be reached from (Tarjan's method).

    >>> components([[], [0, 2], [1], [2]])
    [0, 1, 1, 3]
    """
    done = len(parents) + 1
    lowest, low = list(range(len(parents))), [0] * len(parents)
    waiting: list[int] = []
    for start in range(len(parents)):
        if low[start]:
            continue
        waiting.append(start)
        low[start] = 1
        path = [(start, 1, iter(parents[start]))]
        while path:
            node, place, rest = path[-1]
            for parent in rest:
                if not low[parent]:
                    waiting.append(parent)
                    low[parent] = len(waiting)
                    path.append((parent, len(waiting), iter(parents[parent])))
                    break
                if low[parent] < low[node]:
                    low[node] = low[parent]
            else:
                path.pop()
                if low[node] < place:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                members = waiting[place - 1 :]
                del waiting[place - 1 :]
                first = min(members)
                for member in members:
                    lowest[member], low[member] = first, done
    return lowest


def cut(firm: set[Edge], loose: set[Edge], component: list[int]) -> set[Edge]:
    """Loose edges whose removal leaves no cycle, given that the firm edges alone have none.

    Nodes are placed after their parents. When none can be, the lowest one that waits only for loose edges
    loses those. An edge runs from child to parent, and only edges inside a component can be on a cycle.
    """
    edges = {(child, parent) for child, parent in firm | loose if component[child] == component[parent]}
    children = defaultdict(list)
    for child, parent in edges:
        children[parent].append(child)
    waits = Counter(child for child, _ in edges)
    waits_firmly = Counter(child for child, _ in edges & firm)
    queue = [(True, node) for node in waits if not waits_firmly[node]]
    heapify(queue)
    placed: set[int] = set()
    removed = set()
    while queue:
        _, node = heappop(queue)
        if node in placed:
            continue
        placed.add(node)
        for child in children[node]:
            waits[child] -= 1
            waits_firmly[child] -= (child, node) in firm
            if child in placed:
                removed.add((child, node))
            elif not waits_firmly[child]:
                heappush(queue, (waits[child] > 0, child))
    return removed
