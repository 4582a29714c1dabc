"""The `hiernum` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import gc
import logging
from typing import Annotated

import typer

from hiernum.cli.align import align
from hiernum.cli.encode import encode
from hiernum.cli.evaluate import evaluate, geometry, save_scores
from hiernum.cli.export import export
from hiernum.cli.fuse import fuse
from hiernum.cli.inspect import inspect
from hiernum.cli.link import link
from hiernum.cli.process import guarding_streams, reporting_errors, unwinding_on_signals
from hiernum.cli.score import score
from hiernum.cli.tag import tag
from hiernum.cli.train import train
from hiernum.cli.update import update
from hiernum.common.versions import __version__

app = typer.Typer(
    help="Give a text encoder your ontology.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    train,
    score,
    encode,
    link,
    export,
    update,
    inspect,
    tag,
    evaluate,
    geometry,
    save_scores,
    fuse,
    align,
):
    # Left to itself, the list of commands cuts a description off at the end of the line.
    app.command(short_help=str(command.__doc__).partition("\n")[0])(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hiernum {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    logger = logging.getLogger("hiernum")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)


def main() -> None:
    # Commands make millions of small objects and few cycles. Searching often would grow faster than the job.
    gc.set_threshold(200_000)
    with guarding_streams(), unwinding_on_signals(), reporting_errors():
        app()
