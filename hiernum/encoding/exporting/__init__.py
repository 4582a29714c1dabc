"""From a torch model to an export. Its modules import torch; this one does not."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hiernum.encoding.backends.exported import complete
from hiernum.errors import HiernumError, require

FORMATS = "onnx", "static"


def check_export(format: str) -> None:
    if format not in FORMATS:
        raise HiernumError(f"Unknown format {format!r}. Give {' or '.join(FORMATS)}.")
    if format == "onnx":
        require("onnx", "Exporting to ONNX", "onnx", "onnxscript", "onnxruntime")


def export(source: Any, format: str, progress: bool) -> tuple[TemporaryDirectory, dict[str, Any]]:
    """From a torch back end, the export's folder and its configuration."""
    check_export(format)
    folder = TemporaryDirectory(prefix="hiernum-")
    if format == "onnx":
        from hiernum.encoding.exporting.graphs import write_graphs

        write_graphs(source.model, Path(folder.name))
    else:
        from hiernum.encoding.exporting.distilling import write_vectors

        write_vectors(source, Path(folder.name), progress)
    return folder, complete(Path(folder.name), source, format)
