"""Sugiyama's layered layout of a directed acyclic graph, from left to right."""

from collections import defaultdict
from itertools import pairwise
from statistics import fmean

import numpy as np

Point = tuple[int, float]  # a column, and a height in rows
Edge = tuple[int, int]

_SWEEPS = 8
_DUMMY_HEIGHT = 0.25


def lay_out(parents: dict[int, list[int]]) -> tuple[dict[int, Point], dict[Edge, list[Point]]]:
    """Return the position of each node, and the path of each edge from parent to child.

    `parents` must list parents before their children. An edge that skips a column gets a dummy node there, so
    that it passes behind no node. Heights come from the barycentre heuristic.
    """
    columns: dict[object, int] = {}
    for node, own in parents.items():
        columns[node] = 1 + max((columns[parent] for parent in own), default=-1)
    paths: dict[Edge, list[object]] = {}
    before: dict[object, list[object]] = defaultdict(list)
    after: dict[object, list[object]] = defaultdict(list)
    for node, own in parents.items():
        for parent in own:
            dummies = {(parent, node, column): column for column in range(columns[parent] + 1, columns[node])}
            columns.update(dummies.items())
            paths[parent, node] = [parent, *dummies, node]
            for left, right in pairwise(paths[parent, node]):
                after[left].append(right)
                before[right].append(left)
    layers = [
        [one for one in columns if columns[one] == column] for column in range(max(columns.values()) + 1)
    ]
    heights: dict[object, float] = dict.fromkeys(columns, 0.0)
    for sweep in range(_SWEEPS):
        neighbours, order = (after, layers[::-1]) if sweep % 2 else (before, layers)
        for layer in order:
            targets = {one: fmean([heights[other] for other in neighbours[one] or [one]]) for one in layer}
            # Only parents set the order, so that the edges of a tree never cross.
            if neighbours is before:
                layer.sort(key=targets.__getitem__)
            sizes = np.array([1 if one in parents else _DUMMY_HEIGHT for one in layer])
            heights.update(zip(layer, _remove_overlaps([targets[one] for one in layer], sizes), strict=True))
    points = {one: (columns[one], heights[one]) for one in columns}
    return {node: points[node] for node in parents}, {
        edge: [points[one] for one in path] for edge, path in paths.items()
    }


def _remove_overlaps(targets: list[float], sizes: np.ndarray) -> list[float]:
    """Return the heights closest to `targets` that keep their order and do not overlap."""
    from scipy.optimize import isotonic_regression

    stacked = sizes.cumsum() - sizes / 2
    return (isotonic_regression(targets - stacked).x + stacked).tolist()
