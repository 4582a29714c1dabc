"""`hiernum export`: write an ONNX or static version of a model."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from hiernum.cli.options import Model
from hiernum.cli.output import AsJson, print_json
from hiernum.common.outputs import check_outputs

logger = logging.getLogger(__name__)


def export(
    model: Model,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The export's folder.")],
    format: Annotated[
        str,
        typer.Option(
            metavar="onnx|static",
            help="onnx: the same model, in float32 and int8. static: a quick, rough table of vectors.",
        ),
    ] = "onnx",
    as_json: AsJson = False,
) -> None:
    """Write a model in a form that is quicker, and needs no torch."""
    from hiernum.encoding import Encoder, persistence
    from hiernum.encoding.backends import exporting

    exporting.check_export(format)
    persistence.check_output(out, format)
    check_outputs([model], outputs=[out])
    logger.info("Exporting %s, which can take a minute or more", model)
    Encoder.from_pretrained(model, backend="torch").export(out, format, progress=True)
    if as_json:
        print_json({"model": str(out), "format": format})
    else:
        print(f"Exported to {out}")
