"""`hiernum tag`: the concepts that a text mentions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Branches, Individuals, Language, Reason, Relations, load_ontology
from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.errors import HiernumError
from hiernum.files import decode, read_bytes


def tag(
    ontology: Annotated[str, typer.Argument(help="A file, a model folder, or political-news (bundled).")],
    text: Annotated[str | None, typer.Argument(help="The text to tag.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Tag this text file instead; - is standard input.")
    ] = None,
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
    as_json: AsJson = False,
) -> None:
    """Find an ontology's concepts in a text."""
    from hiernum.tagging import Tagger
    from hiernum.vectors import read_vectors

    if (text is None) == (file is None):
        raise HiernumError('Give either a text or --file, as in: hiernum tag ONTOLOGY "some text".')
    if threshold is not None and vectors is None:
        raise HiernumError("--threshold applies to word vectors. Give --vectors FILE as well.")
    if text is None:
        text = decode(sys.stdin.buffer.read() if str(file) == "-" else read_bytes(str(file)), str(file))
    onto = load_ontology(ontology, language, relations, individuals, reason, branches)
    tagger = Tagger(
        onto,
        nested=nested,
        ignore=ignore or (),
        vectors=vectors and read_vectors(vectors),
        threshold=threshold,
    )
    mentions = tagger.tag(text)
    numbers = {id: onto[id].numbers[0] for id in {mention.concept for mention in mentions}}
    rows = [
        {
            "start": mention.start,
            "end": mention.end,
            "text": text[mention.start : mention.end],
            "concept": mention.concept,
            "label": onto[mention.concept].label,
            "number": str(-numbers[mention.concept] if mention.negated else numbers[mention.concept]),
            "negated": mention.negated,
        }
        for mention in mentions
    ]
    if as_json:
        print_json(rows)
    elif rows:
        shown = ["text", "concept", "label", "number"]
        print_table(
            ["span", *shown], ([f"{row['start']}-{row['end']}", *map(row.get, shown)] for row in rows)
        )
    else:
        print(f"No concept of {onto.name} is mentioned.", file=sys.stderr)
