"""The HTML report of an `Evaluation`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hiernum.common.files import StrPath
from hiernum.common.metrics import midranks
from hiernum.evaluation import Benchmark, Evaluation, Retrieval
from hiernum.reports.drawing import COLOURS, as_picture, label, new_figure, panels
from hiernum.reports.page import Block, Grid, Heading, Paragraph, Picture, write_page
from hiernum.reports.samples import concept_sample, text_sample
from hiernum.reports.spaces import space_blocks

_MAX_ROWS = 8
_TEXT_LENGTH = 300
_MAX_DOTS = 20_000

Values = dict[str, NDArray[np.float64]]


def write_evaluation_report(path: StrPath, evaluation: Evaluation) -> None:
    """Write a page of tables, scatter plots, heat maps, t-SNE, and the pairs that got better and worse.

    The first source that has a result is the baseline. The page quotes texts of the benchmarks.

    Args:
        path: The page to write, ending in .html or .htm.
        evaluation: The result of `evaluate`.
    """
    write_page(path, "Evaluation", list(_blocks(evaluation)))


def _blocks(evaluation: Evaluation) -> Iterator[Block]:
    for table in evaluation.tables():
        yield Heading(table.title)
        yield Grid(table.header, table.rows)
    yield from map(Paragraph, evaluation.notes)
    yield Paragraph(
        "Intervals come from resampling a benchmark's rows. A difference is tested on the rows on which both "
        "sources are judged, and its p is adjusted for the number of comparisons on that benchmark."
    )
    judged = [one for one in evaluation.results if one.spearman is not None or one.mrr is not None]
    for benchmark in evaluation.benchmarks:
        names = [result.source for result in judged if result.benchmark == benchmark.name]
        values = {name: evaluation.values[name, benchmark.name] for name in names}
        if values:
            yield Heading(benchmark.name)
            if isinstance(benchmark, Benchmark):
                yield _scatter_plots(evaluation, benchmark, values)
                yield from _pair_changes(benchmark, values)
            else:
                yield from _query_changes(benchmark, values)
    ontology = next((source.ontology for source in evaluation.sources if source.ontology), None)
    sample = concept_sample(ontology) if ontology else text_sample(evaluation.benchmarks[0])
    yield from space_blocks(evaluation.sources, sample)


def _scatter_plots(evaluation: Evaluation, benchmark: Benchmark, values: Values) -> Picture:
    columns = 2 if len(values) == 4 else min(3, len(values))
    shown = np.random.default_rng(0).permutation(len(benchmark.scores))[:_MAX_DOTS]
    opacity = np.clip(12 / len(shown) ** 0.5, 0.1, 0.8)
    with new_figure(3.9 * columns, 3.3 * -(-len(values) // columns)) as figure:
        for axes, (name, scores) in zip(panels(figure, len(values), columns), values.items(), strict=True):
            dots = benchmark.scores[shown], scores[shown]
            axes.scatter(*dots, s=10, color=COLOURS[0], alpha=opacity, linewidths=0, rasterized=True)
            title = f"{label(name, 38, 2)}\nSpearman {evaluation[name, benchmark.name].spearman:z.3f}"
            axes.set(title=title, xlabel="the benchmark's score", ylabel="the source's score")
        return as_picture(figure, f"Each source's scores against those of {benchmark.name}")


def _pair_changes(benchmark: Benchmark, values: Values) -> Iterator[Block]:
    yield Paragraph("Below, a pair's place is a percentile: 100 for the most alike, 0 for the least.")
    texts = {"first": benchmark.first, "second": benchmark.second}
    for names in _comparisons(values):
        rows = np.flatnonzero(np.isfinite([values[name] for name in names]).all(axis=0))
        sides = [benchmark.scores, *(values[name] for name in names)]
        ranks = [100 * (midranks(side[rows]) - 1) / max(1, len(rows) - 1) for side in sides]
        errors = [np.abs(own - ranks[0]) for own in ranks[1:]]
        yield from _changes(names, texts, rows, errors, ["benchmark", *names], ranks)


def _query_changes(benchmark: Retrieval, values: Values) -> Iterator[Block]:
    yield Paragraph("Below, the numbers are the right answer's place among the documents.")
    texts = {"query": benchmark.queries, "answer": [benchmark.documents[own[0]] for own in benchmark.right]}
    for names in _comparisons(values):
        ranks = [np.where(np.isnan(values[name]), np.inf, values[name]) for name in names]
        errors = [1 - 1 / own for own in ranks]
        yield from _changes(names, texts, np.arange(len(benchmark.queries)), errors, names, ranks)


def _comparisons(values: Values) -> list[list[str]]:
    """Pair the baseline's name with each other source's, or return it alone if there is no other."""
    baseline, *others = values
    return [[baseline, other] for other in others] or [[baseline]]


def _changes(
    names: list[str],
    texts: dict[str, list[str]],
    rows: NDArray,
    errors: list[NDArray],
    header: list[str],
    ranks: list[NDArray],
) -> Iterator[Block]:
    """Yield tables of the rows whose error fell most and rose most or, for a single source, is largest."""
    if len(names) == 1:
        lists = {f"Where {names[0]} is furthest off": errors[0]}
    else:
        gain, against = errors[0] - errors[1], f"with {names[1]} than with {names[0]}"
        lists = {f"Better {against}": gain, f"Worse {against}": -gain}
    for title, amounts in lists.items():
        yield Heading(f"{title}: {np.count_nonzero(amounts > 0):,} of {len(rows):,}", 3)
        if top := [i for i in np.argsort(-amounts, kind="stable")[:_MAX_ROWS] if amounts[i] > 0]:
            cells = [
                [label(column[rows[i]], _TEXT_LENGTH) for column in texts.values()]
                + [f"{own[i]:.0f}" if np.isfinite(own[i]) else "-" for own in ranks]
                for i in top
            ]
            yield Grid([*texts, *header], cells)
