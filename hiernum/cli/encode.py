"""`hiernum encode`."""

from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.output import AsJson, print_json
from hiernum.cli.score import Model
from hiernum.errors import HiernumError
from hiernum.files import replacing


def encode(
    model: Model,
    file: Annotated[str, typer.Argument(help="One text a line, or a table with a column of texts.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npy", help="Where the vectors go, one row a text.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of texts, by name or position, if unclear.")
    ] = None,
    prompt: Annotated[str | None, typer.Option(metavar="NAME", help="One of the base's prompts.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a file of texts into unit vectors."""
    import numpy as np

    from hiernum.tables import read_texts

    if out.suffix.lower() != ".npy" or out.is_dir():
        raise HiernumError(f"--out must name a file that ends in .npy, not {out}.")
    texts = read_texts(file, column=column)
    with replacing(out) as scratch, scratch.open("wb") as stream:
        from hiernum.encoding import Encoder

        vectors = Encoder.from_pretrained(model).encode(texts, prompt_name=prompt, progress=True)
        np.save(stream, vectors)
    if as_json:
        print_json({"out": str(out), "texts": len(vectors), "width": vectors.shape[1]})
    else:
        print(f"Wrote {len(vectors):,} vectors of {vectors.shape[1]} numbers to {out}")
