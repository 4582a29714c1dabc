"""The `hiernum` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import gc
import logging
from typing import Annotated

import typer

from hiernum.cli import align, encode, evaluate, export, fuse, inspect, link, score, tag, train, update
from hiernum.cli.process import guarding_streams, reporting_errors, unwinding_on_signals
from hiernum.common.versions import __version__

app = typer.Typer(
    help="Give a text encoder your ontology.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    train.train,
    score.score,
    encode.encode,
    link.link,
    export.export,
    update.update,
    inspect.inspect,
    tag.tag,
    evaluate.evaluate,
    evaluate.geometry,
    evaluate.save_scores,
    fuse.fuse,
    align.align,
):
    # Without `short_help`, Typer cuts a description off at the end of the line in the list of commands.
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
    """Run the command line. This is the entry point of the `hiernum` script."""
    # Speed trick: collect garbage rarely. Commands make millions of small objects and few reference cycles,
    # and with frequent collections the time would grow faster than the input.
    gc.set_threshold(200_000)
    with guarding_streams(), unwinding_on_signals(), reporting_errors():
        app()
