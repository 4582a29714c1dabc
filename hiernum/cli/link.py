"""`hiernum link`."""

from dataclasses import asdict
from typing import Annotated

import typer

from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.cli.score import Backend, Model
from hiernum.errors import HiernumError
from hiernum.outputs import check_not_input

HEADER = ("mention", "rank", "concept", "score", "label", "name")


def link(
    model: Model,
    mentions: Annotated[
        list[str] | None, typer.Argument(metavar="[MENTION]...", help="Each mention in quotes.")
    ] = None,
    file: Annotated[
        str | None,
        typer.Option("--file", metavar="FILE", help="One mention a line, or a table of them, instead."),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column of mentions, by name or position, if unclear."),
    ] = None,
    top_k: Annotated[int, typer.Option(metavar="N", min=1, help="How many concepts for each mention.")] = 5,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the concepts to this table.")] = None,
    backend: Backend = None,
    as_json: AsJson = False,
) -> None:
    """Rank the ontology's concepts for each mention."""
    from hiernum.tables import read_texts, write_table
    from hiernum.tables.writing import check_ending

    if bool(mentions) == (file is not None):
        raise HiernumError('Give either mentions or --file, as in: hiernum link MODEL "heart attack".')
    if column is not None and file is None:
        raise HiernumError("--column applies to a table. Give --file FILE as well.")
    if out is not None:
        check_ending(out)
        if file is not None:
            check_not_input(out, file)
    mentions = mentions or read_texts(file, column=column)

    from hiernum.encoding import Encoder
    from hiernum.encoding.linking import cleaned

    texts = cleaned(mentions)
    linked = Encoder.from_pretrained(model, backend=backend).link(texts, top_k, progress=True)
    results = list(zip(mentions, linked, strict=True))
    rows: list[tuple[object, ...]] = []
    for mention, found in results:
        ranked: list[tuple[object, ...]] = [
            (mention, rank, c.concept, c.score, c.label, c.name) for rank, c in enumerate(found, 1)
        ]
        # A blank mention keeps a row, so that with --top-k 1 the rows line up with the file's.
        rows += ranked or [(mention, *[None] * (len(HEADER) - 1))]
    if out is not None:
        write_table(out, HEADER, rows)
    if as_json:
        print_json(
            [{"mention": mention, "candidates": list(map(asdict, found))} for mention, found in results]
        )
    elif out is None:
        print_table(HEADER, (["" if cell is None else cell for cell in row] for row in rows))
