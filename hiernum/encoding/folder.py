"""A saved model's folder. models/README.md describes its files."""

import json
import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hiernum.encoding import exporting
from hiernum.encoding.backends.base import Backend
from hiernum.encoding.backends.runtime import OnnxBackend
from hiernum.encoding.backends.static import StaticBackend
from hiernum.encoding.card import model_card
from hiernum.encoding.record import Record, Result
from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.hub import check_format, loading, locate, read_config, read_json
from hiernum.outputs import visible_names
from hiernum.swapping import is_swapping, swapping

log = logging.getLogger(__name__)

RECORD_FILE = "training.json"
REPORT_FILE = "report.html"
# The export that each back end runs on.
BACKENDS = {"torch": None, "onnx": "onnx", "int8": "onnx", "static": "static"}


def check_output(folder: StrPath, export: str | None = None) -> None:
    """Refuse a place that cannot be written, or that holds anything but hidden files and such a model."""
    path, visible = Path(folder).expanduser(), visible_names(folder)
    if not visible or is_swapping(path):
        return
    try:
        config = read_config(str(path))
        version, held = config["hiernum_format"], config.get("export")
    except (HiernumError, KeyError):
        raise HiernumError(
            f"{folder} already holds something that is not a hiernum model ({visible[0]}). "
            "Choose a new or empty folder."
        ) from None
    check_format(version, f"The model in {folder}")
    if held != export:
        raise HiernumError(
            f"{folder} holds {_kind(held)}, which {_kind(export)} must not replace. Choose another folder."
        )


def _kind(export: str | None) -> str:
    return {None: "a torch model", "onnx": "an ONNX export"}.get(export, f"a {export} export")


def save(folder: StrPath, backend: Backend, record: Record | None) -> None:
    check_output(folder, backend.export)
    stored = Path(folder, RECORD_FILE).expanduser()
    content = json.dumps(record and asdict(record)).encode() + b"\n"
    outdates_report = stored.exists() and stored.read_bytes() != content
    with swapping(folder) as scratch:
        try:
            backend.write(scratch)
        # On a full disk safetensors and tokenizers raise types of their own.
        except Exception as error:
            raise OSError(str(error)) from error
        (scratch / RECORD_FILE).write_bytes(content)
        (scratch / "README.md").write_text(model_card(backend, record), encoding="utf-8")
        # Some of the files are written for their owner alone, which would hide them from a server.
        for file in scratch.iterdir():
            shutil.copymode(scratch / "README.md", file)
    if outdates_report:
        stored.with_name(REPORT_FILE).unlink(missing_ok=True)


def load(
    name: StrPath, wanted: str | None, device: Any, mixed_precision: bool, **hub_options: Any
) -> tuple[Backend, Record | None]:
    if wanted is not None and wanted not in BACKENDS:
        raise HiernumError(f"Unknown backend {wanted!r}. Give one of {', '.join(BACKENDS)}.")
    place = locate(name)
    config = read_config(place, **hub_options)
    if "hiernum_format" not in config:
        raise HiernumError(
            f"{name} is a plain {config['model_type']} model, with no ontology. "
            "Make one from it with `hiernum train --base` or Encoder.from_ontology."
        )
    check_format(config["hiernum_format"], str(name))
    held = config.get("export")
    wanted = wanted or held or "torch"
    if held and BACKENDS.get(wanted) != held:
        raise HiernumError(
            f"{name} is {_kind(held)}, which the backend {wanted!r} cannot run. "
            "Leave the backend out, or give the model that was exported."
        )
    if wanted != "torch" and str(device or "cpu") != "cpu":
        raise HiernumError(f"The backend {wanted!r} runs on the CPU alone. For {str(device)!r}, use 'torch'.")

    backend: Backend
    with loading(place):
        if held:
            backend = open_export(_fetched(place, **hub_options), config, wanted)
        else:
            from hiernum.encoding.backends.pytorch import TorchBackend

            backend = TorchBackend.load(place, config["model_type"], device, mixed_precision, **hub_options)
        if backend.tagger.ontology.checksum != config["concept_checksum"]:
            raise HiernumError(
                f"The ontology in {name} is not the one that its weights were made for. "
                "Copy the folder again."
            )
        record = _read_record(place, **hub_options)
    if not held and (export := BACKENDS[wanted]):
        log.warning("Exporting %s first. To do that just once: hiernum export --format %s", name, export)
        backend = open_export(*exporting.export(backend, export, progress=False), wanted)
    return backend, record


def open_export(folder: Any, config: dict[str, Any], backend: str) -> Backend:
    return (StaticBackend if backend == "static" else OnnxBackend)(folder, config, backend)


def _fetched(place: str, subfolder: str = "", **hub_options: Any) -> str:
    if not Path(place).is_dir():
        from huggingface_hub import snapshot_download

        place = snapshot_download(
            place, allow_patterns=f"{subfolder}/*" if subfolder else None, **hub_options
        )
    return str(Path(place, subfolder).resolve())


def _read_record(place: str, **hub_options: Any) -> Record | None:
    # Other libraries leave the record behind when they save the model again.
    if not (stored := read_json(place, RECORD_FILE, **hub_options)):
        return None
    return Record(**stored | {"results": [Result(*row) for row in stored["results"]]})


def find_record(folder: StrPath) -> Record | None:
    """That of the model in a folder, which may be empty or not there."""
    path = Path(folder).expanduser()
    with loading(folder):
        return _read_record(str(path)) if path.is_dir() else None
