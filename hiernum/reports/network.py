"""Drawing an ontology as a network, with each concept's numbers."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from hiernum.common.files import StrPath
from hiernum.ontology import Concept, Ontology
from hiernum.reports.drawing import COLOURS, GREY, check_picture, label, new_figure, save_picture
from hiernum.reports.layering import Point, lay_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

logger = logging.getLogger(__name__)

WHOLE_UP_TO = 60
MAX_FOCUS = 40  # concepts to draw around
_ANCESTORS, _DESCENDANTS, _CHILDREN = 30, 30, 12
# In inches: a box, and the cell of the grid that holds it.
_WIDTH, _HEIGHT, _COLUMN, _ROW = 1.8, 0.84, 2.3, 0.94
_LETTERS, _DIGITS = 24, 30


def draw_network(path: StrPath, ontology: Ontology, around: Iterable[str] = ()) -> None:
    """Draw an ontology, or the neighbourhood of some of its concepts.

    Args:
        path: The picture to write, ending in .png, .svg or .pdf.
        ontology: The ontology to draw.
        around: Concept ids, of which the first 40 are drawn with their ancestors, opposites, and nearest
            descendants or siblings. With none, the whole ontology is drawn or, if it has more than 60
            concepts, its top.
    """
    check_picture(path)
    hierarchy = ontology.hierarchy
    focus = list(dict.fromkeys(hierarchy.nodes.item(ontology.row(concept)) for concept in around))
    if len(focus) > MAX_FOCUS:
        logger.warning("The picture shows the first %d of these %s concepts.", MAX_FOCUS, f"{len(focus):,}")
        del focus[MAX_FOCUS:]
    opposed = hierarchy.nodes[ontology.counterparts].tolist()
    shown = _choose_nodes(ontology, focus, opposed)
    positions, paths = lay_out(
        {node: [one for one in hierarchy.parents[node] if one in shown] for node in shown}
    )
    spots = [_inches(point) for edge_path in (positions.values(), *paths.values()) for point in edge_path]
    (left, right), (top, bottom) = ((min(side), max(side)) for side in zip(*spots, strict=True))
    left, right, top, bottom = left - _COLUMN / 2, right + _COLUMN / 2, top - _ROW / 2, bottom + _ROW / 2
    with new_figure(right - left, bottom - top, layout=None) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
        axes.set_axis_off()
        for edge_path in paths.values():
            _draw_edge(axes, list(map(_inches, edge_path)))
        opposites = [(positions[a], positions[b]) for a, b in opposed if a < b and a in shown and b in shown]
        for ends in opposites:
            _draw_opposition(axes, *map(_inches, ends))
        for node in shown:
            concepts = [ontology[ontology.ids[row]] for row in hierarchy.members[node]]
            links = {"above": hierarchy.parents[node], "below": hierarchy.children[node]}
            hidden = {side: len(set(own) - shown.keys()) for side, own in links.items()}
            _draw_node(axes, _inches(positions[node]), concepts, hidden, node in focus)
        count = sum(len(hierarchy.members[node]) for node in shown)
        key = f"Lines lead from parent to child ({', '.join(ontology.relations)})"
        key += "; dashed ones join opposites." if opposites else "."
        axes.set_title(
            f"{label(ontology.name, 60)}: {count:,} of {len(ontology):,} concepts\n{key}", loc="left"
        )
        save_picture(figure, path)


def _choose_nodes(ontology: Ontology, focus: list[int], opposed: list[list[int]]) -> dict[int, None]:
    """Return the nodes to draw as an ordered set, parents first."""
    hierarchy = ontology.hierarchy
    nodes = list(range(hierarchy.count))
    if focus or len(ontology) > WHOLE_UP_TO:
        starts = focus or [hierarchy.top]
        opposites = list(dict.fromkeys(b for a, b in opposed if a in focus))[:MAX_FOCUS]
        above = _nearest(starts + opposites, hierarchy.parents.__getitem__, max(_ANCESTORS, 2 * len(focus)))
        max_children = _CHILDREN if focus else _DESCENDANTS
        nodes = above + _nearest(starts, lambda node: hierarchy.children[node][:max_children], _DESCENDANTS)
        leaves = [node for node in focus if not hierarchy.children[node]]
        siblings = [
            one for leaf in leaves for up in hierarchy.parents[leaf] for one in hierarchy.children[up]
        ]
        nodes += siblings[:_CHILDREN]
    return dict.fromkeys(sorted(sorted(nodes), key=hierarchy.lengths.item))


def _nearest(starts: list[int], neighbours: Callable[[int], Sequence[int]], limit: int) -> list[int]:
    """Return the starts and up to `limit` more nodes, breadth first.

    A node's neighbours are added all together or not at all.
    """
    found, queue = dict.fromkeys(starts), deque(starts)
    while queue:
        new = [node for node in neighbours(queue.popleft()) if node not in found]
        if len(found) + len(new) <= len(starts) + limit:
            found |= dict.fromkeys(new)
            queue += new
    return list(found)


def _inches(point: Point) -> tuple[float, float]:
    return point[0] * _COLUMN, point[1] * _ROW


def _draw_edge(axes: "Axes", edge_path: list[tuple[float, float]]) -> None:
    points = [edge_path[0]]
    for (x, y), (next_x, next_y) in pairwise(edge_path):
        middle = (x + next_x) / 2
        straight = [(x + _WIDTH / 2, y)] * 3
        points += [*straight, (middle, y), (middle, next_y), (next_x - _WIDTH / 2, next_y)]
    _draw_curve(axes, points, color=GREY)


def _draw_opposition(axes: "Axes", one: tuple[float, float], other: tuple[float, float]) -> None:
    """Draw a dashed arc between the facing sides of two boxes or, within a column, their left sides."""
    (x, y), (next_x, next_y) = sorted([one, other])
    side = 1 if x < next_x else -1
    start, end, shift = x + side * _WIDTH / 2, next_x - _WIDTH / 2, 0.25 if y < next_y else -0.25
    y, next_y = y + shift, next_y - shift
    points = [(start, y), (start + side * 0.25, y), (end - 0.25, next_y), (end, next_y)]
    _draw_curve(axes, points, color=COLOURS[3], linestyle="--")


def _draw_curve(axes: "Axes", points: list[tuple[float, float]], **style: Any) -> None:
    """Draw cubic Bézier segments, given a start point and then three points per segment."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    codes = [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1)
    axes.add_patch(PathPatch(Path(points, codes), fill=False, **style))


def _draw_node(
    axes: "Axes",
    position: tuple[float, float],
    concepts: list[Concept],
    hidden: dict[str, int],
    focused: bool,
) -> None:
    """Draw a node's box with its labels, its numbers, and how many of its neighbours are not shown."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.patches import FancyBboxPatch

    x, y = position
    edge, face = (COLOURS[1], "#fff4dc") if focused else (COLOURS[0], "#eef6fb")
    corner = x - _WIDTH / 2, y - _HEIGHT / 2
    axes.add_patch(
        FancyBboxPatch(corner, _WIDTH, _HEIGHT, "round,pad=0,rounding_size=0.06", ec=edge, fc=face, zorder=2)
    )
    numbers = concepts[0].numbers if concepts else None
    lines = [_shorten_number(str(number)) for number in islice(numbers or ["0"], 2)]
    if numbers and numbers.total > 2:
        lines[1] = f"and {numbers.total - 1:,} more numbers" if numbers.total < 1e9 else "and billions more"
    name = label(" = ".join(concept.label for concept in concepts) or "(top)", _LETTERS, 3)
    text = axes.text(x, y - 0.18, name, size=8, ha="center", va="center", linespacing=1.05)
    # Speed trick: measure on a 1x1 renderer, or matplotlib allocates a full-size canvas for each text.
    width = text.get_window_extent(RendererAgg(1, 1, axes.figure.dpi)).width / axes.figure.dpi
    if (crowding := width / (_WIDTH - 0.1)) > 1:
        text.set_fontsize(8 / crowding)
    axes.text(
        x, y + 0.15, "\n".join(lines), size=6.5, ha="center", va="center", color=COLOURS[0], linespacing=1.05
    )
    more = ", ".join(f"+{count:,} {side}" for side, count in hidden.items() if count)
    axes.text(x, y + 0.34, more, size=6, ha="center", va="center", color="#59636e")


def _shorten_number(text: str) -> str:
    """Keep only the end of a long number, since the boxes to its left show its start."""
    return text if len(text) <= _DIGITS else "…" + text[-_DIGITS:].partition(".")[2]
