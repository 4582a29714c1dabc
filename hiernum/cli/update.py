"""`hiernum update`: put a new release of its ontology into a model."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Branches, Encoding, Header, Language, Model, OntologyColumns, Relations
from hiernum.cli.output import AsJson, print_json
from hiernum.common.columns import ontology_columns
from hiernum.common.files import StrPath, user_path
from hiernum.common.outputs import protecting
from hiernum.errors import HiernumError


def update(
    model: Model,
    ontology: Annotated[str, typer.Argument(help="The new release of the model's ontology.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The new model's folder. It may be the old one's.")
    ],
    language: Language = None,
    relations: Relations = None,
    individuals: Annotated[bool | None, typer.Option(help="Count named individuals as concepts.")] = None,
    reason: Annotated[
        bool | None, typer.Option(help="Add the parents that a reasoner infers. Needs Java.")
    ] = None,
    branches: Branches = None,
    whole: Annotated[bool, typer.Option("--whole", help="Keep all branches, not only the model's.")] = False,
    columns: OntologyColumns = None,
    encoding: Encoding = None,
    header: Header = None,
    force: Annotated[
        bool, typer.Option("--force", help="Update even if the file looks cut off or unrelated.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Put a new release of the ontology into a trained model.

    The file is read as the model's ontology was, apart from the options that you give.
    """
    from hiernum.encoding import Encoder
    from hiernum.encoding.persistence import check_output, save_result
    from hiernum.encoding.releases import Changes, load_release

    if whole and branches:
        raise HiernumError("--whole keeps all branches, and --branch only some. Leave one out.")
    # The model is not among the protected inputs, since updating it in place is allowed.
    with protecting([ontology], outputs=[out]):
        check_output(out)
        encoder = Encoder.from_pretrained(model)
        new = load_release(
            encoder.ontology,
            ontology,
            branches=[] if whole else branches or None,
            force=force,
            in_place=_is_same_folder(model, out),
            language=language,
            relations=relations or None,
            individuals=individuals,
            reason=reason,
            columns=ontology_columns(columns),
        )
    updated = encoder.with_ontology(new, force=True)
    save_result(out, updated.backend, updated.record)
    counts = asdict(Changes.between(encoder.ontology, new))
    if as_json:
        print_json({"model": str(out), **counts})
    else:
        print(
            f"Saved to {out}. Concepts: {', '.join(f'{count:,} {kind}' for kind, count in counts.items())}."
        )


def _is_same_folder(first: StrPath, second: StrPath) -> bool:
    a, b = user_path(first).resolve(), user_path(second).resolve()
    return a.exists() and b.exists() and a.samefile(b)
