"""`hiernum inspect`: an ontology's summary and tree, its concepts' numbers, or the numbered ontology."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from hiernum.cli.options import (
    Branches,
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
from hiernum.common.outputs import protecting
from hiernum.common.terminal import printable

logger = logging.getLogger(__name__)

# Concepts of one name may list each other as equivalents, so describing them all is quadratic.
_MAX_DESCRIBED = 500


def inspect(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="ONTOLOGY", help="A file, a model folder, or political-news (bundled; the default)."
        ),
    ] = None,
    terms: Annotated[
        list[str] | None, typer.Argument(metavar="TERM", help="Ids or names of concepts.")
    ] = None,
    depth: Annotated[int, typer.Option(min=0, help="Levels of the tree to show.")] = 2,
    limit: Annotated[int, typer.Option(min=1, help="Children and numbers to show for each concept.")] = 20,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the numbered ontology: .ttl, or a table such as .tsv or .xlsx."
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the network, around the terms if any: .svg or .png."),
    ] = None,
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
    """Show an ontology's tree, or its concepts' numbers."""
    from hiernum.ontology import describe
    from hiernum.ontology.bundled import resolve_bundled
    from hiernum.ontology.terms import concepts_for

    with protecting([resolve_bundled(source)], outputs=[out, plot]):
        if out:
            from hiernum.ontology.numbered_export import check_table_or_turtle, write_numbered

            check_table_or_turtle(out)
        if plot:
            from hiernum.reports import check_picture, draw_network

            check_picture(plot)
        ontology = load_ontology(
            source, language, relations, individuals, reason, branches, ontology_columns(columns)
        )
    concepts = [concept for term in terms or () for concept in concepts_for(ontology, term)]
    if out:
        write_numbered(ontology, out)
        logger.info("Wrote %s concepts to %s.", f"{len(ontology):,}", out)
    if plot:
        draw_network(plot, ontology, [concept.id for concept in concepts])
        logger.info("Drew the network in %s.", plot)
    if len(concepts) > max(_MAX_DESCRIBED, limit):
        logger.warning(
            "The terms name %d concepts. Showing the first %d; --limit shows more.", len(concepts), limit
        )
        del concepts[limit:]
    if concepts:
        result = [describe.details(ontology, concept, depth, limit) for concept in concepts]
    else:
        result = [
            describe.summary(ontology)
            | ({} if out else {"tree": describe.tree(ontology, None, depth, limit)})
        ]
    if as_json:
        print_json(result if concepts else result[0])
        return
    for place, description in enumerate(result):
        print(end="\n" * bool(place))
        _print_description(description)


def _print_description(description: dict[str, Any]) -> None:
    """Print a description's fields, one value a line, and then its tree."""
    tree = description.pop("tree", [])
    description |= {
        key: ", ".join(description[key]) for key in description.keys() & {"languages", "relations"}
    }
    fields = {key.replace("_", " "): _lines(value) for key, value in description.items()}
    width = max(map(len, fields))
    for key, lines in fields.items():
        for place, line in enumerate(lines):
            print(f"{'' if place else key:{width}}  {printable(line)}")
    if len(tree) > 1 or (tree and tree[0]["hidden"]):
        print()
        print_table(("number", "label", "id"), map(_tree_row, tree))


def _lines(value: Any) -> Iterable[str]:
    if isinstance(value, list):
        return [_named(**item) if isinstance(item, dict) else item for item in value]
    return [f"{value:,}"] if isinstance(value, int) else [value] * bool(value)


def _named(label: str, id: str) -> str:
    return label if label == id else f"{label} ({id})"


def _tree_row(line: dict[str, Any]) -> tuple[str, str, str]:
    label = " = ".join(line["labels"]) or "(top)"
    more = f" (+{line['hidden']:,})" if line["hidden"] else ""
    return line["number"], "  " * line["level"] + label + more, " = ".join(line["ids"])
