"""Exporting a torch model. The exporters, which import torch, are imported only when they run."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hiernum.encoding.backends.exported import finish_export
from hiernum.errors import HiernumError, require

FORMATS = "onnx", "static"


def check_export(format: str) -> None:
    """Refuse an unknown export format, or one whose packages are not installed."""
    if format not in FORMATS:
        raise HiernumError(f"Unknown format {format!r}. Give {' or '.join(FORMATS)}.")
    if format == "onnx":
        require("onnx", "Exporting to ONNX", "onnx", "onnxscript", "onnxruntime")


def export(source: Any, format: str, progress: bool) -> tuple[TemporaryDirectory, dict[str, Any]]:
    """Export a torch back end to a temporary folder, and return that folder and its configuration."""
    check_export(format)
    try:
        with ExitStack() as on_failure:
            folder = TemporaryDirectory(prefix="hiernum-")
            config = _write(source, format, Path(on_failure.enter_context(folder)), progress)
            on_failure.pop_all()
    except Exception as error:
        cause = error.__cause__ if isinstance(error, HiernumError) else error
        # safetensors and tokenizers report a failed write in types of their own.
        if not isinstance(cause, OSError) and "(os error" not in str(cause):
            raise
        raise HiernumError(
            f"Cannot write the export's temporary files: {getattr(cause, 'strerror', None) or cause}. "
            "Make room in the temporary folder, or set TMPDIR to another."
        ) from error
    return folder, config


def _write(source: Any, format: str, folder: Path, progress: bool) -> dict[str, Any]:
    if format == "onnx":
        from hiernum.encoding.backends.onnx_export import write_graphs

        write_graphs(source.model, folder)
    else:
        from hiernum.encoding.backends.static_export import write_vectors

        write_vectors(source, folder, progress)
    return finish_export(folder, source, format)
