"""The commands `hiernum evaluate`, `hiernum geometry` and `hiernum save-scores`."""

import logging
from typing import Annotated

import typer

from hiernum.cli.options import Column, Columns, Data, Encoding, Header
from hiernum.cli.output import AsJson, print_json
from hiernum.common.outputs import protecting

logger = logging.getLogger(__name__)

_SOURCE = (
    "Word vectors, a model's folder or Hugging Face id, an ontology, a table of object, object and score, "
    "or module:function."
)
_DISTANCE = "For vectors: cosine (the default), euclidean, manhattan, chebyshev or module:function."
_NAMES = "WordSim-353, MEN, SimLex-999, RG-65, Rare-Words, STS-B or STS-B-dev"

OneSource = Annotated[str, typer.Argument(help=_SOURCE)]
Distance = Annotated[str | None, typer.Option(metavar="NAME", help=_DISTANCE)]
CaseSensitive = Annotated[
    bool, typer.Option("--case-sensitive", help="Tell Apple from apple in word vectors and tables.")
]


def evaluate(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=_SOURCE)],
    benchmarks: Annotated[
        list[str],
        typer.Option(
            "--benchmark", "-b", metavar="NAME|FILE", help=f"A table of pairs, or {_NAMES}. Repeatable."
        ),
    ],
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Break the results down by this column, such as POS.")
    ] = None,
    report: Annotated[
        str | None, typer.Option(metavar="FILE.html", help="Also write a page with the tables and plots.")
    ] = None,
    distances: Annotated[
        list[str] | None, typer.Option("--distance", metavar="NAME", help=f"{_DISTANCE} Repeatable.")
    ] = None,
    case_sensitive: CaseSensitive = False,
    columns: Columns = None,
    data: Data = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The bootstrap's seed.")] = 0,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Compare models, word vectors and ontologies on benchmarks."""
    from hiernum import evaluation

    if report is not None:
        from hiernum.reports import check_page, write_evaluation_report

        check_page(report)
    with protecting([*sources, *benchmarks], outputs=[report]):
        result = evaluation.evaluate(
            sources,
            benchmarks,
            by=by,
            distance=distances,
            case_sensitive=case_sensitive,
            columns=columns,
            data=data,
            seed=seed,
        )
    if as_json:
        print_json(result.as_dict())
    else:
        print(result)
    if report is not None:
        write_evaluation_report(report, result)
        logger.info("Wrote %s", report)


def geometry(
    source: OneSource,
    texts: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Measure on these texts, not on the source's own words or names."),
    ] = None,
    column: Column = None,
    distance: Distance = None,
    case_sensitive: CaseSensitive = False,
    columns: Columns = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a source's dimension, and test whether it is a metric."""
    from hiernum import evaluation

    result = evaluation.geometry(
        source, texts, column=column, distance=distance, case_sensitive=case_sensitive, columns=columns
    )
    if as_json:
        print_json(result.as_dict())
    else:
        print(result)


def save_scores(
    source: OneSource,
    pairs: Annotated[str, typer.Option(metavar="NAME|FILE", help=f"A table of pairs, or {_NAMES}.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="The table to write, such as scores.tsv.")],
    distance: Distance = None,
    case_sensitive: CaseSensitive = False,
    columns: Columns = None,
    data: Data = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Save a source's scores of some pairs as a benchmark."""
    from hiernum import evaluation

    count = evaluation.save_scores(
        source, pairs, out, columns=columns, data=data, distance=distance, case_sensitive=case_sensitive
    )
    if as_json:
        print_json({"out": out, "pairs": count})
    else:
        print(f"Wrote {count:,} scored pairs to {out}")
