"""`hiernum tag`: find the concepts that a text mentions."""

import logging
import os
import sys
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hiernum.cli.options import (
    Branches,
    Column,
    Encoding,
    Header,
    Individuals,
    Language,
    OntologyColumns,
    Reason,
    Relations,
    load_ontology,
)
from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.common.columns import ontology_columns
from hiernum.common.files import decode, read_bytes
from hiernum.common.outputs import protecting
from hiernum.errors import HiernumError, well_formed

if TYPE_CHECKING:
    from hiernum.tagging import Mention, Tagger

logger = logging.getLogger(__name__)

_FLAGS = ("negated", "doubted", "other_person", "past", "everyday")
_FIELDS = ("start", "end", "text", "concept", "label", "number", *_FLAGS)


def tag(
    ontology: Annotated[str, typer.Argument(help="A file, a model folder, or political-news (bundled).")],
    text: Annotated[str | None, typer.Argument(help="The text to tag.")] = None,
    file: Annotated[Path | None, typer.Option(help="Tag this file instead; - is standard input.")] = None,
    rows: Annotated[
        bool, typer.Option("--rows", help="Tag each line of a plain file by itself, as a table's rows are.")
    ] = False,
    column: Column = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the mentions to this table.")] = None,
    nested: Annotated[bool, typer.Option("--nested", help="Also show mentions inside longer ones.")] = False,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave this name out. Repeatable.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(help="Word vectors, to tag words that are near a name.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="The least cosine for --vectors.")] = None,
    language: Language = None,
    relations: Relations = None,
    individuals: Individuals = False,
    reason: Reason = False,
    branches: Branches = None,
    columns: OntologyColumns = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Find an ontology's concepts in a text."""
    from hiernum.common.files import ending
    from hiernum.tables import read_texts, write_table
    from hiernum.tables.writing import ENDINGS, check_ending
    from hiernum.tagging import Tagger
    from hiernum.vectors import read_vectors

    rows = rows or column is not None or ending(file or "") in {*ENDINGS, ".xls", ".ods"} - {".txt"}
    if (text is None) == (file is None):
        raise HiernumError('Give either a text or --file, as in: hiernum tag ONTOLOGY "some text".')
    if rows and (file is None or str(file) == "-"):
        raise HiernumError("--rows and --column apply to a file. Give --file with its path.")
    if threshold is not None and vectors is None:
        raise HiernumError("--threshold applies to word vectors. Give --vectors FILE as well.")
    if text is not None and os.path.isfile(text):  # noqa: PTH113, as Path fails on a long text
        logger.warning("%s is taken for the text itself. To tag that file, put --file before it.", text)
    if out is not None:
        check_ending(out)
    with protecting([ontology, file, vectors], outputs=[out]):
        if file is None:
            texts = [well_formed(str(text))]
        else:
            texts = read_texts(file, column=column) if rows else [_read_text(str(file))]
        onto = load_ontology(
            ontology, language, relations, individuals, reason, branches, ontology_columns(columns)
        )
        tagger = Tagger(
            onto,
            nested=nested,
            ignore=ignore or (),
            vectors=vectors and read_vectors(vectors),
            threshold=threshold,
        )
    place = "row" if rows else "line"
    fields, mentions = (place, *_FIELDS), list(_mentions(tagger, texts, rows))
    found = [row for _, row in mentions]
    if out is not None:
        write_table(out, fields, found)
        logger.info("Wrote %s mentions to %s.", f"{len(found):,}", out)
    if as_json:
        print_json([dict(zip(fields, mention, strict=True)) for mention in found])
    elif not found:
        logger.info("No concept of %s is mentioned.", onto.name)
    elif out is None:
        shown = slice(1 if file is None else 0, None)
        print_table(
            (place, "span", "text", "label", "number", "concept")[shown],
            (
                (where, f"{start}-{end}", words, _marks(mention) + label, number, concept)[shown]
                for mention, (where, start, end, words, concept, label, number, *_) in mentions
            ),
        )


def _marks(mention: "Mention") -> str:
    return "".join(f"[{mark}] " for mark in ("not",) * mention.negated + mention.remarks)


def _read_text(file: str) -> str:
    if file == "-" and sys.stdin is None:
        raise HiernumError("Standard input is closed. Give --file the path of a file.")
    return decode(sys.stdin.buffer.read() if file == "-" else read_bytes(file), file)


def _mentions(tagger: "Tagger", texts: list[str], rows: bool) -> Iterator[tuple["Mention", tuple[Any, ...]]]:
    """Yield each mention with its output: its row number (or, without `rows`, its line), then `_FIELDS`."""
    flags = attrgetter(*_FLAGS)

    # Speed trick: format each concept's label and number once, however often it is mentioned.
    @cache
    def described(concept: str, negated: bool) -> tuple[str, str, str]:
        number = tagger.ontology[concept].numbers[0]
        return concept, tagger.ontology[concept].label, str(-number if negated else number)

    for place, text in enumerate(texts, 1):
        done = 0
        for mention in tagger.tag(text):
            start, end = mention.start, mention.end
            if not rows:
                place, done = place + text.count("\n", done, start), start
            concept = described(mention.concept, mention.negated)
            yield mention, (place, start, end, text[start:end], *concept, *flags(mention))
