"""The `hiernum` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import logging
import sys
from io import TextIOWrapper

import typer

from hiernum.cli.align import align
from hiernum.cli.encode import encode
from hiernum.cli.evaluate import evaluate, geometry, save_scores
from hiernum.cli.export import export
from hiernum.cli.fuse import fuse
from hiernum.cli.inspect import inspect
from hiernum.cli.link import link
from hiernum.cli.score import score
from hiernum.cli.tag import tag
from hiernum.cli.train import train
from hiernum.cli.update import update
from hiernum.errors import HiernumError

app = typer.Typer(
    help="Give a text encoder your ontology.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(train)
app.command()(score)
app.command()(encode)
app.command()(link)
app.command()(export)
app.command()(update)
app.command()(inspect)
app.command()(tag)
app.command()(evaluate)
app.command()(geometry)
app.command()(save_scores)
app.command()(fuse)
app.command()(align)


@app.callback()
def _log_to_standard_error() -> None:
    logger = logging.getLogger("hiernum")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except HiernumError as error:
        sys.exit(f"Error: {error}")
