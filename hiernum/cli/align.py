"""`hiernum align`: match the entities of two ontologies or knowledge graphs."""

from dataclasses import asdict
from typing import Annotated

import typer

from hiernum.cli.options import Columns, Encoding, Header
from hiernum.cli.output import AsJson, print_json, print_table
from hiernum.common.outputs import protecting

_TRANSLATOR = "A translation model, or a table of names and translations, for the {} side."
_COLUMNS = "The columns of the {} table alone, in place of --columns."


def align(
    left: Annotated[
        str,
        typer.Argument(metavar="LEFT", help="An ontology or RDF graph; alone, a DBP15K or OpenEA folder."),
    ],
    right: Annotated[str | None, typer.Argument(metavar="[RIGHT]", help="The other one.")] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write SSSOM (.tsv), Turtle (.ttl) or another table.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Score against these links. They never guide the matching."),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="FILE", help="Links that are known, to build on.")
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="characters (the default), word vectors or a model. Repeatable."),
    ] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="seu, rdgcn or multike.")] = "seu",
    threshold: Annotated[float, typer.Option(metavar="P", help="A match needs a greater confidence.")] = 0.5,
    kind: Annotated[
        str | None,
        typer.Option(metavar="ontology|graph", help="How to read RDF. By default its content tells."),
    ] = None,
    translate_left: Annotated[
        str | None, typer.Option(metavar="MODEL|FILE", help=_TRANSLATOR.format("left"))
    ] = None,
    translate_right: Annotated[
        str | None, typer.Option(metavar="MODEL|FILE", help=_TRANSLATOR.format("right"))
    ] = None,
    translation_prompt: Annotated[
        str, typer.Option(metavar="TEXT", help="Put before each name, for a model such as T5.")
    ] = "",
    predicate: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="skos:exactMatch (for ontologies) or owl:sameAs (for graphs)."),
    ] = None,
    plot: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Draw the names by t-SNE, one colour a side: .png, .svg, .pdf."),
    ] = None,
    columns: Columns = None,
    left_columns: Annotated[
        str | None, typer.Option(metavar="ROLE=NAME,...", help=_COLUMNS.format("left"))
    ] = None,
    right_columns: Annotated[
        str | None, typer.Option(metavar="ROLE=NAME,...", help=_COLUMNS.format("right"))
    ] = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Match the concepts of two ontologies, or the entities of two knowledge graphs."""
    from hiernum import alignment
    from hiernum.alignment.io.links import read_links
    from hiernum.alignment.io.match_writer import check_target
    from hiernum.alignment.run import CHARACTERS, read_graphs
    from hiernum.reports import check_picture
    from hiernum.reports.alignment import draw_alignment

    inputs = [left, right, reference, seeds, translate_left, translate_right, *(names or ())]
    with protecting(inputs, outputs=[out, plot]):
        if plot is not None:
            check_picture(plot)
        if out is not None:
            check_target(out, predicate)
        graphs = read_graphs(left, right, kind, columns, left_columns, right_columns)
        # Read the reference first, so that an error in it is reported before the slow part.
        links = None if reference is None else read_links(reference, *graphs)
        found = alignment.align(
            *graphs,
            names=names or CHARACTERS,
            method=method,
            seeds=seeds,
            threshold=threshold,
            translate_left=translate_left,
            translate_right=translate_right,
            translation_prompt=translation_prompt,
            columns=columns,
        )
    if out is not None:
        found.save(out, predicate=predicate)
    if plot is not None:
        draw_alignment(found, plot)
    scores = None if links is None else found.evaluate(links)
    alone = [len(ids) for ids in found.unmatched()]
    if as_json:
        result = {"matched": len(found), "unmatched_left": alone[0], "unmatched_right": alone[1]}
        print_json(
            result
            | (asdict(scores) if scores else {})
            | ({} if out else {"matches": list(map(asdict, found))})
        )
    elif out is None and scores is None:
        rows = ((m.left, m.left_label, m.right, m.right_label, m.score) for m in found)
        print_table(("left", "label", "right", "label", "confidence"), rows)
    else:
        print(f"Matches: {len(found):,}. Unmatched: {alone[0]:,} on the left, {alone[1]:,} on the right.")
        if scores:
            print(scores)
