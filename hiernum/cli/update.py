"""`hiernum update`."""

from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Branches, Individuals, Language, Reason, Relations, load_ontology
from hiernum.cli.output import AsJson, print_json
from hiernum.cli.score import Model
from hiernum.errors import HiernumError


def update(
    model: Model,
    ontology: Annotated[str, typer.Argument(help="The new release of the model's ontology.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The new model's folder. It may be the old one's.")
    ],
    language: Language = None,
    relations: Relations = None,
    individuals: Individuals = False,
    reason: Reason = False,
    branches: Branches = None,
    as_json: AsJson = False,
) -> None:
    """Put a new release of the ontology into a trained model.

    Its language and relations are the model's own unless you give others.
    """
    from hiernum.encoding import Encoder
    from hiernum.encoding.folder import check_output

    check_output(out)
    encoder = Encoder.from_pretrained(model)
    old = encoder.ontology
    new = load_ontology(
        ontology, language or old.language, relations or list(old.relations), individuals, reason, branches
    )
    kept = {concept.id for concept in map(new.get, old) if concept}
    if not kept:
        raise HiernumError(
            f"{ontology} has none of the ids of the model's ontology, {old.name}, so it is no release of it. "
            "For another ontology, use `hiernum train`."
        )
    encoder.with_ontology(new).save_pretrained(out)
    counts = {"kept": len(kept), "new": len(new) - len(kept), "gone": sum(not new.get(one) for one in old)}
    if as_json:
        print_json({"model": str(out), **counts})
    else:
        print(
            f"Saved to {out}. Concepts: {', '.join(f'{count:,} {kind}' for kind, count in counts.items())}."
        )
