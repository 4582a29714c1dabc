"""`hiernum score`: score and explain pairs of texts."""

from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

import typer

from hiernum.cli.options import Backend, Encoding, Header, Model
from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.common.outputs import check_outputs
from hiernum.errors import HiernumError

PairColumns = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,SCORE", help="The columns of the pairs, by name or position, if they are unclear."
    ),
]


def score(
    model: Model,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT TEXT]", help="The two texts.")] = None,
    pairs: Annotated[str | None, typer.Option(metavar="FILE", help="A table of pairs, instead.")] = None,
    columns: PairColumns = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the concepts and each part's share.")
    ] = False,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the scores to this table.")] = None,
    report: Annotated[
        str | None, typer.Option(metavar="FILE.html", help="Write the explanations as a page.")
    ] = None,
    backend: Backend = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Score how alike two texts are, from -1 to 1."""
    from hiernum.tables import read_pairs, write_table
    from hiernum.tables.writing import check_ending

    if explain or report is not None:
        from hiernum import reports

    texts = texts or []
    if len(texts) != (2 if pairs is None else 0):
        raise HiernumError(
            f"Give either two texts, each in quotes, or --pairs FILE. Got {len(texts)} text(s)."
        )
    if out is not None:
        check_ending(out)
    check_outputs([model, pairs], outputs=[out, report])
    if pairs is None:
        first, second, extra = texts[:1], texts[1:], {}
    else:
        table = read_pairs(pairs, scores=False, columns=columns)
        first, second, extra = table.first, table.second, table.extra
    if report is not None:
        reports.check_page(report)

    from hiernum.encoding import Encoder

    encoder = Encoder.from_pretrained(model, backend=backend)
    encoder.check_readable(first + second)
    explain_pair = partial(encoder.explain, check_script=False)
    explanations = list(map(explain_pair, first, second)) if explain or report else []
    scores = [one.score for one in explanations] or encoder.score(
        first, second, progress=pairs is not None, check_script=False
    ).tolist()
    fields, rows = ("first", "second", "score"), list(zip(first, second, scores, strict=True))
    if out is not None:
        # Copy the input's other columns, such as ids. A name that clashes with ours gets a prefix.
        others = [f"input {name}" if name.casefold() in fields else name for name in extra]
        write_table(out, (*fields, *others), zip(first, second, scores, *extra.values(), strict=True))
    if report is not None:
        reports.write_explanation_report(report, zip(first, second, explanations, strict=True))

    if as_json:
        results: list[dict[str, Any]] = [dict(zip(fields, row, strict=True)) for row in rows]
        for result, explanation in zip(results, explanations, strict=False):
            result["explanation"] = asdict(explanation)
        print_json(results[0] if pairs is None else results)
    elif explain:
        print("\n\n".join(map(reports.format_explanation, first, second, explanations)))
    elif pairs is None:
        print(f"{scores[0]:z.3f}")
    elif out is None:
        print_table(("score", "first", "second"), zip(scores, first, second, strict=True))
