"""Laying out a graph with no cycles from left to right, in Sugiyama's way."""

from collections import defaultdict
from itertools import pairwise
from statistics import fmean

import numpy as np

Point = tuple[int, float]  # a column, and a height in rows
Edge = tuple[int, int]

_SWEEPS = 8
_BEND_HEIGHT = 0.25


def lay_out(parents: dict[int, list[int]]) -> tuple[dict[int, Point], dict[Edge, list[Point]]]:
    """The place of each node, and the way of each edge from parent to child. Parents must come first.

    An edge that skips a column gets a place of its own there, so that it passes behind no node.
    """
    columns: dict[object, int] = {}
    for node, own in parents.items():
        columns[node] = 1 + max((columns[parent] for parent in own), default=-1)
    ways: dict[Edge, list[object]] = {}
    before: dict[object, list[object]] = defaultdict(list)
    after: dict[object, list[object]] = defaultdict(list)
    for node, own in parents.items():
        for parent in own:
            bends = {(parent, node, column): column for column in range(columns[parent] + 1, columns[node])}
            columns.update(bends.items())
            ways[parent, node] = [parent, *bends, node]
            for left, right in pairwise(ways[parent, node]):
                after[left].append(right)
                before[right].append(left)
    layers = [
        [one for one in columns if columns[one] == column] for column in range(max(columns.values()) + 1)
    ]
    heights: dict[object, float] = dict.fromkeys(columns, 0.0)
    for sweep in range(_SWEEPS):
        neighbours, order = (after, layers[::-1]) if sweep % 2 else (before, layers)
        for layer in order:
            wished = {one: fmean([heights[other] for other in neighbours[one] or [one]]) for one in layer}
            # Only parents set the order, so that the edges of a tree never cross.
            if neighbours is before:
                layer.sort(key=wished.__getitem__)
            sizes = np.array([1 if one in parents else _BEND_HEIGHT for one in layer])
            heights.update(zip(layer, _spaced([wished[one] for one in layer], sizes), strict=True))
    points = {one: (columns[one], heights[one]) for one in columns}
    return {node: points[node] for node in parents}, {
        edge: [points[one] for one in way] for edge, way in ways.items()
    }


def _spaced(wished: list[float], sizes: np.ndarray) -> list[float]:
    """The heights nearest to those wished, in their order, at which no two overlap."""
    from scipy.optimize import isotonic_regression

    stacked = sizes.cumsum() - sizes / 2
    return (isotonic_regression(wished - stacked).x + stacked).tolist()
