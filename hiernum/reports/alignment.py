"""The names of two aligned graphs by t-SNE, one colour a graph."""

from typing import TYPE_CHECKING

import numpy as np

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.reports.drawing import COLOURS, check_picture, label, new_figure, save_picture
from hiernum.reports.spaces import plane_places
from hiernum.sources.protocol import spread_sample

if TYPE_CHECKING:
    from hiernum.alignment import Alignment

_MOST = 300  # entities of each side


def draw_alignment(alignment: "Alignment", path: StrPath) -> None:
    """Where the colours mix, names carry across the languages; islands of one colour are where they fail.

    A large graph is sampled, and a match's two entities are taken or left together.
    """
    check_picture(path)
    graphs, names = (alignment.left, alignment.right), alignment.names
    share = min(1, _MOST / max(map(len, graphs)))
    pairs = alignment.pairs[spread_sample(range(len(alignment)), round(share * len(alignment)))]
    chosen: list[int] = []
    for side, graph in enumerate(graphs):
        alone = np.setdiff1d(np.arange(len(graph)), alignment.pairs[:, side]).tolist()
        rows = pairs[:, side].tolist() + spread_sample(alone, round(share * len(alone)))
        chosen += [row + side * len(alignment.left) for row in rows]
    entities = np.array(chosen, int)
    entities = entities[names.sizes[entities] > 0]
    firsts = names.starts[entities]
    both = np.stack(np.meshgrid(firsts, firsts), axis=-1).reshape(-1, 2)
    scores = names.likeness(both).reshape(len(firsts), len(firsts)).astype(np.float64)
    places = plane_places(scores)
    if not np.isfinite(places).any():
        raise HiernumError(f"There are too few different names to draw {path}. Leave the plot out.")
    with new_figure(6.4, 6) as figure:
        axes = figure.add_subplot(xticks=[], yticks=[], title="Names by t-SNE")
        (x, y), is_right = places.T, entities >= len(alignment.left)
        # A ring around a dot, so that equal names do not hide each other.
        dots = [
            axes.scatter(x[~is_right], y[~is_right], s=9, color=COLOURS[0]),
            axes.scatter(x[is_right], y[is_right], s=30, facecolors="none", edgecolors=COLOURS[1]),
        ]
        axes.spines[:].set(visible=True, color="#d0d7de")
        figure.legend(dots, [label(graph.name, 40) for graph in graphs], loc="outside lower center", ncols=2)
        save_picture(figure, path)
