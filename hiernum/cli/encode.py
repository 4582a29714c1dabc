"""`hiernum encode`: embed a file of texts."""

import os
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Backend, Column, Encoding, Header, Model
from hiernum.cli.output import AsJson, print_json
from hiernum.common.outputs import check_outputs
from hiernum.errors import HiernumError


def encode(
    model: Model,
    file: Annotated[str, typer.Argument(help="One text a line, or a table with a column of texts.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npy", help="Where the vectors go, one row a text.")],
    column: Column = None,
    prompt: Annotated[str | None, typer.Option(metavar="NAME", help="One of the base's prompts.")] = None,
    backend: Backend = None,
    encoding: Encoding = None,
    header: Header = None,
    as_json: AsJson = False,
) -> None:
    """Turn a file of texts, of any size, into unit vectors."""
    from hiernum.cli.encode_stream import encode_to_file, sample_texts
    from hiernum.encoding import Encoder
    from hiernum.tables.streaming import stream_texts

    if out.suffix.lower() != ".npy" or out.is_dir():
        raise HiernumError(f"--out must name a file that ends in .npy, not {out}.")
    check_outputs([model, file], outputs=[out])
    blocks: Iterable[list[str]] = stream_texts(file, column=column)
    # A short file or a pipe is one block, which is kept. A long file is read twice.
    first_two = list(islice(blocks, 2))
    if len(first_two) == 1:
        sample, blocks = first_two[0], first_two
    else:
        sample, blocks = sample_texts(chain(first_two, blocks)), stream_texts(file, column=column)
    accelerator = None
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        from accelerate import Accelerator

        accelerator = Accelerator()
    encoder = Encoder.from_pretrained(model, backend=backend)
    encoder.check_readable(sample)
    count = encode_to_file(encoder, blocks, out, prompt, accelerator)
    if accelerator and not accelerator.is_main_process:
        return
    if as_json:
        print_json({"out": str(out), "texts": count, "width": encoder.width})
    else:
        print(f"Wrote {count:,} vectors of {encoder.width} numbers to {out}")
