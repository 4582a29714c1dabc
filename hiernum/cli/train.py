"""`hiernum train`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Branches, Individuals, Language, Reason, Relations, load_ontology
from hiernum.cli.output import AsJson, print_json
from hiernum.cli.score import Columns
from hiernum.routes import DEFAULT_BASE


def train(
    ontology: Annotated[
        str | None, typer.Argument(help="An ontology file. By default, the bundled one of political news.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="ID", help=f"The model to start from. By default {DEFAULT_BASE}.")
    ] = None,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of two texts and a score.")
    ] = None,
    columns: Columns = None,
    config: Annotated[str | None, typer.Option(metavar="TOML", help="A recipe of further settings.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model's folder. By default a new one in models/.")
    ] = None,
    max_steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Steps to take. By default chosen from the amount of data."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The random seed. By default 0.")] = None,
    language: Language = None,
    relations: Relations = None,
    individuals: Individuals = False,
    reason: Reason = False,
    branches: Branches = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a model on an ontology, and compare it with its base."""
    loaded = load_ontology(ontology, language, relations, individuals, reason, branches)
    out = out or _new_folder(Path("models", loaded.name.partition(".")[0] or "model"))

    from hiernum import training

    record = training.train(
        loaded,
        base,
        pairs=pairs,
        columns=columns,
        config=config,
        output_dir=out,
        max_steps=max_steps,
        seed=seed,
        verbose=not as_json,
    ).record
    if as_json and record:
        results = [result._asdict() for result in record.results]
        print_json({"model": str(out), "recipe": record.recipe, "results": results})


def _new_folder(wished: Path) -> Path:
    """A model is replaced only when its folder is named."""
    numbered = (wished if number == 1 else Path(f"{wished}-{number}") for number in count(1))
    return next(folder for folder in numbered if not folder.exists())
