"""The options of every command that loads an ontology."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hiernum.files import StrPath
    from hiernum.ontology import Ontology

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


def load_ontology(
    source: "StrPath | None",
    language: str | None = None,
    relations: list[str] | None = None,
    individuals: bool = False,
    reason: bool = False,
    branches: list[str] | None = None,
) -> "Ontology":
    from hiernum.ontology import Ontology
    from hiernum.ontology.terms import concepts_for

    ontology = Ontology.load(
        source, language=language, relations=relations or None, individuals=individuals, reason=reason
    )
    tops = [concept.id for term in branches or () for concept in concepts_for(ontology, term)]
    return ontology.subset(tops) if tops else ontology
