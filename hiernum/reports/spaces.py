"""Comparing several sources on the same texts, by heat maps of their scores and by t-SNE maps."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from hiernum.errors import HiernumError
from hiernum.reports.drawing import COLOURS, as_picture, label, new_figure, panels
from hiernum.reports.page import Block, Heading, Paragraph, Picture
from hiernum.reports.samples import Sample
from hiernum.sources import Source, VectorSource

_MIN_TSNE_POINTS = 10

Matrices = dict[str, NDArray[np.float64]]


def space_blocks(sources: Sequence[Source], sample: Sample) -> Iterator[Block]:
    """Yield the heat maps and t-SNE maps of a sample.

    A source that scores too few of the sample's pairs, as a table does, is left out of a picture.
    """
    texts = [text for group in sample.groups.values() for text in group]
    heat = {}
    for source in sources:
        # A user's function may know only the benchmark's pairs.
        with suppress(HiernumError):
            heat[source.name] = source.score_matrix(sample.close, sample.close)
    heat = {name: scores for name, scores in heat.items() if np.isfinite(scores).mean() >= 0.25}
    if heat and len(sample.close) > 1:
        yield Heading("Similarities side by side")
        yield Paragraph(
            f"Each cell is the score of two {sample.kind}; darker is more alike. {sample.close_note}"
        )
        yield heat_maps(heat, sample.close, same_scale=all(s.ceiling == 1 for s in sources if s.name in heat))
    # Skip functions and cross-encoders, which would be called on tens of thousands of pairs.
    quick = [source for source in sources if isinstance(source, VectorSource) or source.ontology]
    maps = {source.name: tsne_coordinates(source.score_matrix(texts, texts)) for source in quick}
    if maps := {name: coordinates for name, coordinates in maps.items() if np.isfinite(coordinates).any()}:
        yield Heading("t-SNE")
        yield Paragraph(
            f"{len(texts)} {sample.kind}, placed by each source's scores. {sample.group_note} "
            "Neighbourhoods are meaningful; long distances and directions are not."
        )
        yield scatter_maps(maps, sample.groups)


def heat_maps(matrices: Matrices, texts: list[str], *, same_scale: bool) -> Picture:
    """Draw one heat map for each source's (texts, texts) score matrix."""
    from matplotlib.colors import Normalize

    columns, names = min(2, len(matrices)), [label(text, 30) for text in texts]
    with new_figure(5.9 * columns, 5.6 * -(-len(matrices) // columns)) as figure:
        for axes, (name, scores) in zip(
            panels(figure, len(matrices), columns), matrices.items(), strict=True
        ):
            span = list(matrices.values()) if same_scale else scores
            scale = Normalize(np.nanmin(span), np.nanmax(span))
            axes.pcolormesh(scores, cmap="Blues", norm=scale, edgecolors="white", linewidth=0.5)
            for (row, column), score in np.ndenumerate(scores):
                colour = "white" if scale(score) > 0.62 else "black"
                axes.text(
                    column + 0.5, row + 0.5, _cell(score), color=colour, size=7, ha="center", va="center"
                )
            middles = np.arange(len(texts)) + 0.5
            axes.set_xticks(middles, names, rotation=45, ha="right", rotation_mode="anchor", size=8)
            axes.set_yticks(middles, [label(text, 30, 2) for text in texts], size=8)
            axes.tick_params(length=0)
            axes.set(title=label(name, 44, 2), ylim=(len(texts), 0), frame_on=False)
        return as_picture(figure, f"Heat maps of the scores by {', '.join(matrices)}")


def scatter_maps(maps: Matrices, groups: dict[str, list[str]]) -> Picture:
    """Draw one scatter plot for each source's (texts, 2) coordinates. A text with NaN is left out."""
    columns, texts = min(2, len(maps)), [text for group in groups.values() for text in group]
    member = np.repeat(np.arange(len(groups)), list(map(len, groups.values())))
    colours = COLOURS[: len(groups)]
    with new_figure(5.9 * columns, 4.8 * -(-len(maps) // columns) + 0.8) as figure:
        for axes, (name, coordinates) in zip(panels(figure, len(maps), columns), maps.items(), strict=True):
            x, y = coordinates.T
            dots = [
                axes.scatter(x[member == i], y[member == i], 16, colour) for i, colour in enumerate(colours)
            ]
            # Where colours identify the groups, labels would only hide the dots of a crowded map.
            for row in _points_to_label(coordinates) if len(groups) == 1 or len(texts) <= 40 else ():
                words, leftward = label(texts[row], 22), coordinates[row, 0] > 0.5
                axes.annotate(
                    words,
                    coordinates[row],
                    (-4 if leftward else 4, 3),
                    textcoords="offset points",
                    ha="right" if leftward else "left",
                    size=7.5,
                    bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
                )
            axes.set(title=label(name, 56, 2), xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color="#d0d7de")
        if len(groups) > 1:
            names = [label(name, 30, 2) for name in groups]
            figure.legend(dots, names, loc="outside lower center", ncols=2 * columns)
        return as_picture(figure, f"t-SNE maps by {', '.join(maps)}")


def tsne_coordinates(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Embed an (objects, objects) score matrix by t-SNE. Return (objects, 2) coordinates from 0 to 1.

    An object without scores gets NaN. All do if too few have scores, or if all scores are equal.
    """
    from sklearn.manifold import TSNE

    coordinates, known = np.full((len(scores), 2), np.nan), np.isfinite(scores).sum(axis=1) > 1
    scores = scores[np.ix_(known, known)]
    if (
        len(scores) < _MIN_TSNE_POINTS
        or np.isfinite(scores).mean() < 0.9
        or np.nanmin(scores) == np.nanmax(scores)
    ):
        return coordinates
    scores = np.nan_to_num((scores + scores.T) / 2, nan=np.nanmin(scores))
    # The square root turns a cosine, up to scale, into the Euclidean distance between unit vectors.
    distances = np.sqrt((scores.max() - scores) / np.ptp(scores))
    perplexity = min(20, (len(scores) - 1) / 3)
    tsne = TSNE(
        perplexity=perplexity,
        max_iter=500,
        metric="precomputed",
        method="exact",
        init="random",
        random_state=0,
    )
    found = tsne.fit_transform(distances)
    coordinates[known] = (found - found.min(axis=0)) / np.ptp(found, axis=0).clip(min=1e-9)
    return coordinates


def _points_to_label(coordinates: NDArray[np.float64]) -> list[int]:
    """Greedily choose points whose labels will not overlap."""
    chosen: list[int] = []
    middles = coordinates + np.where(coordinates[:, :1] > 0.5, [-0.12, 0], [0.12, 0])
    for row in np.flatnonzero(np.isfinite(coordinates[:, 0])).tolist():
        if not (np.abs(middles[chosen] - middles[row]) < (0.3, 0.08)).all(axis=1).any():
            chosen.append(row)
    return chosen


def _cell(score: float) -> str:
    """Format a score in few characters, for a heat map's cell.

    >>> [_cell(score) for score in (0.456, -0.001, -12.34, float("nan"))]
    ['.46', '.00', '-12', '']
    """
    if np.isnan(score):
        return ""
    if abs(score) < 0.995:
        return f"{score:z.2f}".replace("0.", ".")
    return f"{score:.1f}" if abs(score) < 9.95 else f"{score:.0f}"
