"""Finding and cutting cycles. An edge is (child, parent), and an array of them has the shape (edges, 2)."""

from collections import Counter, defaultdict
from heapq import heapify, heappop, heappush

import numpy as np
from numpy import ndarray

Edge = tuple[int, int]

_MAX_PEELS = 100


def components(edges: ndarray, count: int) -> ndarray:
    """Return the lowest node of each node's strongly connected component, of shape (count,).

    >>> components(np.array([[1, 0], [1, 2], [2, 1], [3, 2]]), 4).tolist()
    [0, 1, 1, 3]
    """
    # Speed trick: a leaf is on no cycle. Peeling leaves off empties an acyclic graph of ordinary depth,
    # and so spares importing scipy, which takes longer than loading a small ontology.
    edges = edges[edges[:, 0] != edges[:, 1]]
    for _ in range(_MAX_PEELS):
        has_children = np.bincount(edges[:, 1], minlength=count)[edges[:, 0]] > 0
        if has_children.all():
            break
        edges = edges[has_children]
    if not len(edges):
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(edges)), tuple(edges.T.astype(np.int32))), shape=(count, count))
    _, labels = connected_components(graph.tocsr(), connection="strong")
    return np.unique(labels, return_index=True)[1][labels]


def cut(fixed: set[Edge], removable: set[Edge], component: list[int]) -> set[Edge]:
    """Return the removable edges to delete so that no cycle is left. The fixed edges must have none.

    This is Kahn's topological sort, which places nodes after their parents. When no node can be placed, the
    lowest one that is held only by removable edges loses those. `component` is the result of `components`:
    only an edge inside a component can be on a cycle.
    """
    edges = {(child, parent) for child, parent in fixed | removable if component[child] == component[parent]}
    children = defaultdict(list)
    for child, parent in edges:
        children[parent].append(child)
    pending = Counter(child for child, _ in edges)
    pending_fixed = Counter(child for child, _ in edges & fixed)
    queue = [(True, node) for node in pending if not pending_fixed[node]]
    heapify(queue)
    placed: set[int] = set()
    removed = set()
    while queue:
        _, node = heappop(queue)
        if node in placed:
            continue
        placed.add(node)
        for child in children[node]:
            pending[child] -= 1
            pending_fixed[child] -= (child, node) in fixed
            if child in placed:
                removed.add((child, node))
            elif not pending_fixed[child]:
                heappush(queue, (pending[child] > 0, child))
    return removed
