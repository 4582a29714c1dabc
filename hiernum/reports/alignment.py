"""A t-SNE plot of the entity names of two aligned graphs, with one colour per graph."""

from typing import TYPE_CHECKING

import numpy as np

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.reports.drawing import COLOURS, check_picture, label, new_figure, save_picture
from hiernum.reports.spaces import tsne_coordinates
from hiernum.sources.protocol import spread_sample

if TYPE_CHECKING:
    from hiernum.alignment import Alignment

_MAX_ENTITIES = 300  # of each graph


def draw_alignment(alignment: "Alignment", path: StrPath) -> None:
    """Plot the names of both graphs by t-SNE.

    Where the colours mix, names match well across the graphs; islands of one colour show where they do not. A
    large graph is sampled, and the two entities of a match are kept or dropped together.

    Args:
        alignment: The result of `align`.
        path: The picture to write, ending in .png, .svg or .pdf.
    """
    check_picture(path)
    graphs, names = (alignment.left, alignment.right), alignment.names
    share = min(1, _MAX_ENTITIES / max(map(len, graphs)))
    pairs = alignment.pairs[spread_sample(range(len(alignment)), round(share * len(alignment)))]
    chosen: list[int] = []
    for side, graph in enumerate(graphs):
        unmatched = np.setdiff1d(np.arange(len(graph)), alignment.pairs[:, side]).tolist()
        rows = pairs[:, side].tolist() + spread_sample(unmatched, round(share * len(unmatched)))
        chosen += [row + side * len(alignment.left) for row in rows]
    entities = np.array(chosen, int)
    entities = entities[names.sizes[entities] > 0]
    firsts = names.starts[entities]
    both = np.stack(np.meshgrid(firsts, firsts), axis=-1).reshape(-1, 2)
    scores = names.likeness(both).reshape(len(firsts), len(firsts)).astype(np.float64)
    coordinates = tsne_coordinates(scores)
    if not np.isfinite(coordinates).any():
        raise HiernumError(f"There are too few different names to draw {path}. Leave the plot out.")
    with new_figure(6.4, 6) as figure:
        axes = figure.add_subplot(xticks=[], yticks=[], title="Names by t-SNE")
        (x, y), is_right = coordinates.T, entities >= len(alignment.left)
        # A ring around a dot, so that equal names do not hide each other.
        dots = [
            axes.scatter(x[~is_right], y[~is_right], s=9, color=COLOURS[0]),
            axes.scatter(x[is_right], y[is_right], s=30, facecolors="none", edgecolors=COLOURS[1]),
        ]
        axes.spines[:].set(visible=True, color="#d0d7de")
        figure.legend(dots, [label(graph.name, 40) for graph in graphs], loc="outside lower center", ncols=2)
        save_picture(figure, path)
