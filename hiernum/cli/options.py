"""The arguments and options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from hiernum.common.files import StrPath, using_encoding, using_header

if TYPE_CHECKING:
    from hiernum.ontology import Ontology

Model = Annotated[str, typer.Argument(help="A saved model's folder, or its Hugging Face id.")]
Backend = Annotated[
    str | None,
    typer.Option(metavar="torch|onnx|int8|static", help="What runs the model. By default the folder's own."),
]
Data = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="Read named benchmarks from under this folder, and download nothing."),
]
Language = Annotated[
    str | None,
    typer.Option("--language", metavar="TAG", help="Keep names in this language only, such as en."),
]
Relations = Annotated[
    list[str] | None,
    typer.Option(
        "--relation",
        metavar="NAME",
        help="Number over is-a (the default), part-of or cause-effect. Repeat it to combine them.",
    ),
]
Individuals = Annotated[bool, typer.Option("--individuals", help="Count named individuals as concepts.")]
Reason = Annotated[bool, typer.Option("--reason", help="Add the parents that a reasoner infers. Needs Java.")]
Branches = Annotated[
    list[str] | None,
    typer.Option("--branch", metavar="TERM", help="Keep only the branch under this id or name. Repeatable."),
]
_ROLES = "An ontology table's columns, as id=NAME,label=NAME,parent=NAME"
OntologyColumns = Annotated[
    list[str] | None, typer.Option("--columns", metavar="ROLE=NAME,...", help=f"{_ROLES}.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--columns",
        metavar="A,B,SCORE|ROLE=NAME,...",
        help=f"The columns of the pairs, by name or position. {_ROLES}. Repeat it to give both.",
    ),
]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of texts, by name or position, if unclear.")
]


def _use_encoding(context: typer.Context, name: str | None) -> str | None:
    context.with_resource(using_encoding(name))
    return name


def _use_header(context: typer.Context, header: bool | None) -> bool | None:
    context.with_resource(using_header(header))
    return header


# The callbacks apply these two for as long as the command runs, so a command only declares them.
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        callback=_use_encoding,
        help="The encoding of files that are not UTF-8, such as cp1251. By default it is detected.",
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        callback=_use_header,
        help="Whether a table's first row is a header, where its names do not show that.",
    ),
]


def load_ontology(
    source: StrPath | None,
    language: str | None = None,
    relations: list[str] | None = None,
    individuals: bool = False,
    reason: bool = False,
    branches: list[str] | None = None,
    columns: str | None = None,
) -> "Ontology":
    """Load an ontology as the shared options say, and keep only `branches` if any are given."""
    from hiernum.ontology import Ontology
    from hiernum.ontology.terms import concepts_for

    ontology = Ontology.load(
        source,
        language=language,
        relations=relations or None,
        individuals=individuals,
        reason=reason,
        columns=columns,
    )
    tops = [concept.id for term in branches or () for concept in concepts_for(ontology, term)]
    return ontology.subset(tops) if tops else ontology
