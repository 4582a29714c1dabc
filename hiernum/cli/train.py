"""The `hiernum train` command."""

import logging
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import (
    Branches,
    Columns,
    Encoding,
    Header,
    Individuals,
    Language,
    Reason,
    Relations,
    load_ontology,
)
from hiernum.cli.output import AsJson, print_json
from hiernum.common.columns import split_columns
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.common.files import user_path
from hiernum.common.outputs import protecting

logger = logging.getLogger(__name__)


def train(
    ontology: Annotated[
        str | None, typer.Argument(help="An ontology file. By default, the bundled one of political news.")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help=f"The model to start from. By default {DEFAULT_BASE} or a multilingual one.",
        ),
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
            metavar="SOURCE", help="A source to distil, such as a fused one, on --text or its words."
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
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as cpu, cuda:1 or mps. By default a GPU other than Apple's."),
    ] = None,
    trust_scores: Annotated[
        bool, typer.Option("--trust-scores", help="Train on scores that run against the base's similarities.")
    ] = False,
    language: Language = None,
    relations: Relations = None,
    individuals: Individuals = False,
    reason: Reason = False,
    branches: Branches = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a model on an ontology, and compare it with its base."""
    from hiernum.sources.loading import may_be_table

    pair_columns, roles = split_columns(columns)
    with ExitStack() as stack:
        with protecting([ontology, config], outputs=[out]):
            # With a teacher, the roles may be meant for the teacher's table alone.
            own_roles = roles if teacher is None or (ontology and may_be_table(ontology)) else None
            loaded = load_ontology(ontology, language, relations, individuals, reason, branches, own_roles)

        from accelerate import PartialState

        from hiernum import training
        from hiernum.encoding.persistence import REPORT_FILE
        from hiernum.reports import write_training_report
        from hiernum.training.recipe import make_recipe
        from hiernum.training.run_folder import default_folder

        recipe = make_recipe(config, teacher is not None, base=base, max_steps=max_steps, seed=seed)
        stem = Path("models", loaded.name.partition(".")[0] or "model")
        folder = out or stack.enter_context(default_folder(stem, resume))
        stack.enter_context(redirect_stdout(sys.stderr if as_json else sys.stdout))
        encoder = training.train(
            loaded,
            pairs=pairs,
            columns=pair_columns if teacher is None else columns,
            text=text,
            column=column,
            teacher=teacher,
            output_dir=folder,
            resume=resume,
            device=device,
            trust_scores=trust_scores,
            **vars(recipe),
        )
    if not PartialState().is_main_process:
        return
    report = folder / REPORT_FILE
    write_training_report(user_path(report), encoder, recipe.base or encoder.backend.base_name)
    logger.info("The report is %s", report)
    if as_json and (record := encoder.record):
        results = [result._asdict() for result in record.results]
        print_json({"model": str(folder), "recipe": record.recipe, "results": results})
