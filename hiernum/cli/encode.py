"""`hiernum encode`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.output import AsJson, print_json
from hiernum.cli.score import Backend, Model
from hiernum.errors import HiernumError


def encode(
    model: Model,
    file: Annotated[str, typer.Argument(help="One text a line, or a table with a column of texts.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npy", help="Where the vectors go, one row a text.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of texts, by name or position, if unclear.")
    ] = None,
    prompt: Annotated[str | None, typer.Option(metavar="NAME", help="One of the base's prompts.")] = None,
    backend: Backend = None,
    as_json: AsJson = False,
) -> None:
    """Turn a file of texts, of any size, into unit vectors."""
    from itertools import chain

    from hiernum.encoding import Encoder
    from hiernum.encoding.streaming import encode_to_file
    from hiernum.tables.streaming import stream_texts

    if out.suffix.lower() != ".npy" or out.is_dir():
        raise HiernumError(f"--out must name a file that ends in .npy, not {out}.")
    blocks = stream_texts(file, column=column)
    blocks = chain([next(blocks)], blocks)
    processes = None
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        from accelerate import Accelerator

        processes = Accelerator()
    encoder = Encoder.from_pretrained(model, backend=backend)
    count = encode_to_file(encoder, blocks, out, prompt, processes)
    if processes and not processes.is_main_process:
        return
    if as_json:
        print_json({"out": str(out), "texts": count, "width": encoder.width})
    else:
        print(f"Wrote {count:,} vectors of {encoder.width} numbers to {out}")
