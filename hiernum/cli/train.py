"""`hiernum train`."""

import logging
import sys
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Branches, Individuals, Language, Reason, Relations, load_ontology
from hiernum.cli.output import AsJson, print_json
from hiernum.cli.score import Columns
from hiernum.routes import DEFAULT_BASE

logger = logging.getLogger(__name__)


def train(
    ontology: Annotated[
        str | None, typer.Argument(help="An ontology file. By default, the bundled one of political news.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="ID", help=f"The model to start from. By default {DEFAULT_BASE}.")
    ] = None,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of scored pairs, positive pairs or triplets.")
    ] = None,
    columns: Columns = None,
    text: Annotated[str | None, typer.Option(metavar="FILE", help="Raw text of your domain.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of --text, if it is a table.")
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE", help="A source to imitate, such as a fused one, on --text or its words."
        ),
    ] = None,
    config: Annotated[str | None, typer.Option(metavar="TOML", help="A recipe of further settings.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model's folder. By default a new one in models/.")
    ] = None,
    max_steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Steps to take. By default chosen from the amount of data."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The random seed. By default 0.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from where this same command stopped.")
    ] = False,
    language: Language = None,
    relations: Relations = None,
    individuals: Individuals = False,
    reason: Reason = False,
    branches: Branches = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a model on an ontology, and compare it with its base."""
    loaded = load_ontology(ontology, language, relations, individuals, reason, branches)
    out = out or _own_folder(Path("models", loaded.name.partition(".")[0] or "model"), resume)

    from accelerate import PartialState

    from hiernum.encoding.folder import REPORT_FILE
    from hiernum.reports import write_training_report
    from hiernum.sources import teaching
    from hiernum.training.recipe import make_recipe

    recipe = make_recipe(config, teacher is not None, base=base, max_steps=max_steps, seed=seed)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        encoder = teaching.train(
            loaded,
            pairs=pairs,
            columns=columns,
            text=text,
            column=column,
            teacher=teacher,
            output_dir=out,
            resume=resume,
            **vars(recipe),
        )
    if not PartialState().is_main_process:
        return
    write_training_report(out.expanduser() / REPORT_FILE, encoder, recipe.base)
    logger.info("The report is %s", out / REPORT_FILE)
    if as_json and (record := encoder.record):
        results = [result._asdict() for result in record.results]
        print_json({"model": str(out), "recipe": record.recipe, "results": results})


def _own_folder(wished: Path, resume: bool) -> Path:
    """A new one, since a model is replaced only when its folder is named; or the latest, to resume in."""
    from hiernum.training.checkpoint import FOLDER

    latest = None
    for number in count(1):
        folder = wished if number == 1 else Path(f"{wished}-{number}")
        if not folder.exists():
            break
        latest = folder if (folder / FOLDER).exists() else latest
    return latest if resume and latest else folder
