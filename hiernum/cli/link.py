"""`hiernum link`: rank concepts for mentions."""

import logging
from dataclasses import asdict
from typing import Annotated

import typer

from hiernum.cli.options import Backend, Column, Encoding, Header, Model
from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.common.outputs import check_outputs
from hiernum.errors import HiernumError

logger = logging.getLogger(__name__)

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
    column: Column = None,
    top_k: Annotated[int, typer.Option(metavar="N", min=1, help="How many concepts for each mention.")] = 5,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the concepts to this table.")] = None,
    backend: Backend = None,
    encoding: Encoding = None,
    header: Header = None,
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
    check_outputs([model, file], outputs=[out])
    mentions = mentions or read_texts(file, column=column)

    from hiernum.encoding import Encoder

    texts = _without_long(mentions)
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


def _without_long(mentions: list[str]) -> list[str]:
    """Replace overlong mentions by "". If most are overlong, the input is running text, and is refused."""
    from hiernum.grounding.linking import LONGEST_MENTION, clean_mentions

    long = {row for row, text in enumerate(mentions, 1) if len(" ".join(text.split())) > LONGEST_MENTION}
    if not long or 2 * len(long) > sum(bool(text.strip()) for text in mentions):
        return clean_mentions(mentions)
    logger.warning(
        "Mentions of over %d characters get no concepts: %d here, of which the first is mention %d.",
        *(LONGEST_MENTION, len(long), min(long)),
    )
    return clean_mentions("" if row in long else text for row, text in enumerate(mentions, 1))
