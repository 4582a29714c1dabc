"""Saving and loading a model's folder. models/README.md describes its files."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hiernum.common.files import StrPath, user_path
from hiernum.common.outputs import visible_names
from hiernum.common.versions import check_version
from hiernum.encoding.backends import exporting
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.backends.onnx_runtime import OnnxBackend
from hiernum.encoding.backends.static import StaticBackend
from hiernum.encoding.card import model_card, updated_card
from hiernum.encoding.record import HeldOutResult, Record
from hiernum.errors import HiernumError
from hiernum.storage.atomic_save import (
    FIRST_MOVED,
    MODEL_FILES,
    has_unfinished_save,
    replacing_files,
    save_elsewhere,
    writing,
)
from hiernum.storage.confinement import check_inside
from hiernum.storage.hub import FORMAT, loading, locate, open_model, read_config, read_json

logger = logging.getLogger(__name__)

RECORD_FILE = "training.json"
REPORT_FILE = "report.html"
CARD_FILE = "README.md"
# The export format that each back end runs on.
BACKENDS = {"torch": None, "onnx": "onnx", "int8": "onnx", "static": "static"}


def check_output(folder: StrPath, export: str | None = None) -> None:
    """Refuse an output folder that cannot be written, or that holds something other than a model.

    A model there must have the same `export` format, which is None for a torch model. Hidden files are
    ignored.
    """
    if visible_names(folder):
        with writing(folder) as path:
            _check_contents(path, export, finished=False)


def _check_contents(folder: Path, export: str | None, finished: bool) -> None:
    """Refuse a folder whose content must not be replaced. The caller holds its lock.

    For a `finished` result, only the files that it would overwrite count.
    """
    # A first save that was killed may have moved these in.
    leftovers = FIRST_MOVED if has_unfinished_save(folder) else ()
    visible = [name for name in visible_names(folder) if name not in leftovers]
    if finished:
        visible = [name for name in visible if name in (*MODEL_FILES, REPORT_FILE) and name != CARD_FILE]
    if not visible:
        return
    try:
        config = read_config(str(folder))
        version, stored_export = config["hiernum_format"], config.get("export")
    except (HiernumError, KeyError):
        raise HiernumError(
            f"{folder} already holds something that is not a hiernum model ({visible[0]}). "
            "Choose a new or empty folder."
        ) from None
    check_version(version, FORMAT, f"The model in {folder}")
    if stored_export != export:
        raise HiernumError(
            f"{folder} holds {_describe_format(stored_export)}, "
            f"which {_describe_format(export)} must not replace. Choose another folder."
        )


def _describe_format(export: str | None) -> str:
    return {None: "a torch model", "onnx": "an ONNX export"}.get(export, f"a {export} export")


def save(folder: StrPath, backend: Backend, record: Record | None) -> None:
    """Save a model in a folder that is new, is empty, or holds a model of the same format."""
    visible_names(folder)  # refuses a folder that cannot be written
    with writing(folder) as path:
        _check_contents(path, backend.export, finished=False)
        _write(path, backend, record)


def save_result(folder: StrPath, backend: Backend, record: Record | None) -> None:
    """Save the result of a run that called `check_output` when it began.

    Files that have appeared since then stay. If one is in the way, the model is saved in a new folder, which
    the error names.
    """
    try:
        with writing(folder) as path:
            _check_contents(path, backend.export, finished=True)
            _write(path, backend, record)
    except HiernumError as refusal:
        raise save_elsewhere(folder, refusal, lambda spare: save(spare, backend, record)) from None


def _write(folder: Path, backend: Backend, record: Record | None) -> None:
    """Write the model, its training record and its card atomically, and delete an outdated report."""
    stored, card = folder / RECORD_FILE, folder / CARD_FILE
    content = json.dumps(record and asdict(record)).encode() + b"\n"
    outdates_report = stored.is_symlink() or (stored.is_file() and stored.read_bytes() != content)
    with replacing_files(folder) as scratch:
        try:
            backend.write(scratch)
        except HiernumError:
            raise
        # On a full disk safetensors and tokenizers raise types of their own.
        except Exception as error:
            raise OSError(str(error)) from error
        (scratch / RECORD_FILE).write_bytes(content)
        if card.is_file() and not card.is_symlink():
            text = updated_card(card.read_bytes(), *_stored_metadata(folder), backend, record)
            (scratch / CARD_FILE).write_bytes(text)
        elif not card.is_symlink() and not card.exists():
            (scratch / CARD_FILE).write_bytes(model_card(backend, record).encode())
    if outdates_report:
        (folder / REPORT_FILE).unlink(missing_ok=True)


def _stored_metadata(folder: Path) -> tuple[dict[str, Any], Record | None]:
    """Return the configuration and the record that the folder's card was made from, as far as they load."""
    config: dict[str, Any] = {}
    with suppress(HiernumError):
        config = read_config(str(folder))
        return config, find_record(folder)
    return config, None


def load(
    name: StrPath, backend_name: str | None, device: Any, mixed_precision: bool, **hub_options: Any
) -> tuple[Backend, Record | None]:
    """Load a model or an export, and return its back end and its training record.

    `backend_name` defaults to the folder's own. A torch model is exported first if that back end needs it.
    """
    if backend_name is not None and backend_name not in BACKENDS:
        raise HiernumError(f"Unknown backend {backend_name!r}. Give one of {', '.join(BACKENDS)}.")
    place = locate(name)
    with loading(place):
        backend, record = open_model(
            place,
            lambda: _read(place, backend_name, device, mixed_precision, **hub_options),
            hub_options.get("subfolder"),
        )
    if backend_name and not backend.export and (export := BACKENDS[backend_name]):
        logger.warning("Exporting %s first. To do that just once: hiernum export --format %s", name, export)
        backend = open_export(*exporting.export(backend, export, progress=False), backend_name)
    return backend, record


def _read(
    place: str, backend_name: str | None, device: Any, mixed_precision: bool, **hub_options: Any
) -> tuple[Backend, Record | None]:
    config = read_config(place, **hub_options)
    if "hiernum_format" not in config:
        raise HiernumError(
            f"{place} is a plain {config['model_type']} model, with no ontology. "
            "Make one from it with `hiernum train --base` or Encoder.from_ontology."
        )
    check_version(config["hiernum_format"], FORMAT, place)
    stored_export = config.get("export")
    backend_name = backend_name or stored_export or "torch"
    if stored_export and BACKENDS.get(backend_name) != stored_export:
        raise HiernumError(
            f"{place} is {_describe_format(stored_export)}, which the backend {backend_name!r} cannot run. "
            "Leave the backend out, or give the model that was exported."
        )
    if backend_name != "torch" and str(device or "cpu") != "cpu":
        raise HiernumError(
            f"The backend {backend_name!r} runs on the CPU alone. For {str(device)!r}, use 'torch'."
        )

    backend: Backend
    if stored_export:
        backend = open_export(_local_folder(place, **hub_options), config, backend_name)
    else:
        from hiernum.encoding.backends.pytorch import TorchBackend

        backend = TorchBackend.load(place, config["model_type"], device, mixed_precision, **hub_options)
    if backend.tagger.ontology.checksum != config["concept_checksum"]:
        raise HiernumError(
            f"The ontology in {place} is not the one that its weights were made for. Copy the folder again."
        )
    return backend, _read_record(place, **hub_options)


def open_export(folder: Any, config: dict[str, Any], backend: str) -> Backend:
    """Open an export, given as a path or a `TemporaryDirectory`, with the named back end."""
    return (StaticBackend if backend == "static" else OnnxBackend)(folder, config, backend)


def _local_folder(place: str, subfolder: str = "", **hub_options: Any) -> str:
    """Return the local folder of a model, downloading it first if `place` is a Hub id."""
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
    return Record(**stored | {"results": [HeldOutResult(*row) for row in stored["results"]]})


def find_record(folder: StrPath) -> Record | None:
    """Return the training record of the model in a folder; None if there is no record or no folder."""
    path = user_path(folder)
    check_inside(path, [path / RECORD_FILE])
    with loading(folder):
        return _read_record(str(path)) if path.is_dir() else None
