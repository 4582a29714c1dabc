"""The HTML report that a training run saves beside its model."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hiernum.common.files import StrPath
from hiernum.reports.drawing import COLOURS, as_picture, new_figure
from hiernum.reports.page import Block, Grid, Heading, Paragraph, Picture, write_page
from hiernum.reports.samples import concept_sample
from hiernum.reports.spaces import space_blocks
from hiernum.sources import as_source

if TYPE_CHECKING:
    from hiernum.encoding import Encoder

logger = logging.getLogger(__name__)


def write_training_report(path: StrPath, encoder: "Encoder", base: Any) -> None:
    """Write a page with the held-out results, the loss curve, and plots of concepts before and after.

    Model folders get shared, so the page holds only figures and the ontology's labels: no training text, and
    no path.

    Args:
        path: The page to write, ending in .html or .htm.
        encoder: The trained encoder.
        base: The model that the encoder was made from: its id, its folder, or the loaded model.
    """
    logger.info("Drawing the report")
    title = f"{encoder.backend.base_name} with {encoder.ontology.name}"
    sources = [as_source(base).named("base"), as_source(encoder).named("enriched")]
    write_page(path, title, [*_run_blocks(encoder), *space_blocks(sources, concept_sample(encoder.ontology))])


def _run_blocks(encoder: "Encoder") -> Iterator[Block]:
    record = encoder.record
    if record is None:
        yield Paragraph("This model has not been trained.")
        return
    yield Heading("On data that training never saw")
    if record.results:
        rows = [(*result, f"{result.trained - result.base:+z.3f}") for result in record.results]
        yield Grid(("task", *record.results[0]._fields[1:], "change"), rows)
        yield Paragraph(
            "MRR is the mean of 1 over the right answer's place, so 1 is perfect. Tasks that are made from "
            "the ontology flatter the model, lists most of all: pairs of your own are the better test."
        )
    else:
        yield Paragraph(str(record))
    if record.losses:
        yield Heading("Loss")
        yield _loss_curve(record.losses)


def _loss_curve(losses: Sequence[float]) -> Picture:
    from matplotlib.ticker import MaxNLocator

    steps, window = np.arange(1, len(losses) + 1), len(losses) // 15
    with new_figure(7, 2.8) as figure:
        axes = figure.add_subplot(xlabel="step", ylabel="loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        if window > 1:
            axes.plot(steps, losses, color=COLOURS[0], alpha=0.3, linewidth=1, label="each step")
            smooth = (np.convolve(values, np.ones(window) / window, "valid") for values in (steps, losses))
            axes.plot(*smooth, color=COLOURS[0], label=f"mean of {window} steps")
            axes.legend(loc="upper right")
        else:
            axes.plot(steps, losses, "o-", color=COLOURS[0], markersize=3)
        axes.set_ylim(bottom=0)
        return as_picture(
            figure, f"The loss over {len(losses)} steps, from {losses[0]:.3g} to {losses[-1]:.3g}"
        )
