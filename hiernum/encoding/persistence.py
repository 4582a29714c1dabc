"""A saved model's folder. models/README.md describes its files."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hiernum.common.files import StrPath, user_path
from hiernum.common.outputs import visible_names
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
    atomic_save,
    has_unfinished_save,
    save_elsewhere,
    writing,
)
from hiernum.storage.confinement import check_inside
from hiernum.storage.hub import check_format, loading, locate, open_model, read_config, read_json

log = logging.getLogger(__name__)

RECORD_FILE = "training.json"
REPORT_FILE = "report.html"
CARD_FILE = "README.md"
# The export that each back end runs on.
BACKENDS = {"torch": None, "onnx": "onnx", "int8": "onnx", "static": "static"}


def check_output(folder: StrPath, export: str | None = None) -> None:
    """Refuse a place that cannot be written, or that holds anything but hidden files and such a model."""
    if visible_names(folder):
        with writing(folder) as path:
            _check_contents(path, export, finished=False)


def _check_contents(folder: Path, export: str | None, finished: bool) -> None:
    """Refuse a locked folder. For a `finished` result, only files that it would replace are in the way."""
    # A first save that was killed may have moved these in.
    leftovers = FIRST_MOVED if has_unfinished_save(folder) else ()
    visible = [name for name in visible_names(folder) if name not in leftovers]
    if finished:
        visible = [name for name in visible if name in (*MODEL_FILES, REPORT_FILE) and name != CARD_FILE]
    if not visible:
        return
    try:
        config = read_config(str(folder))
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
    """Save a model in a folder that is new, empty or such a model's."""
    visible_names(folder)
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
    stored, card = folder / RECORD_FILE, folder / CARD_FILE
    content = json.dumps(record and asdict(record)).encode() + b"\n"
    outdates_report = stored.is_symlink() or (stored.is_file() and stored.read_bytes() != content)
    with atomic_save(folder) as scratch:
        try:
            backend.write(scratch)
        except HiernumError:
            raise
        # On a full disk safetensors and tokenizers raise types of their own.
        except Exception as error:
            raise OSError(str(error)) from error
        (scratch / RECORD_FILE).write_bytes(content)
        if card.is_file() and not card.is_symlink():
            text = updated_card(card.read_bytes(), *_described(folder), backend, record)
            (scratch / CARD_FILE).write_bytes(text)
        elif not card.is_symlink() and not card.exists():
            (scratch / CARD_FILE).write_bytes(model_card(backend, record).encode())
    if outdates_report:
        (folder / REPORT_FILE).unlink(missing_ok=True)


def _described(folder: Path) -> tuple[dict[str, Any], Record | None]:
    """Return the configuration and the record that the folder's card was made from, as far as they load."""
    config: dict[str, Any] = {}
    with suppress(HiernumError):
        config = read_config(str(folder))
        return config, find_record(folder)
    return config, None


def load(
    name: StrPath, wanted: str | None, device: Any, mixed_precision: bool, **hub_options: Any
) -> tuple[Backend, Record | None]:
    if wanted is not None and wanted not in BACKENDS:
        raise HiernumError(f"Unknown backend {wanted!r}. Give one of {', '.join(BACKENDS)}.")
    place = locate(name)
    with loading(place):
        backend, record = open_model(
            place,
            lambda: _read(place, wanted, device, mixed_precision, **hub_options),
            hub_options.get("subfolder"),
        )
    if wanted and not backend.export and (export := BACKENDS[wanted]):
        log.warning("Exporting %s first. To do that just once: hiernum export --format %s", name, export)
        backend = open_export(*exporting.export(backend, export, progress=False), wanted)
    return backend, record


def _read(
    place: str, wanted: str | None, device: Any, mixed_precision: bool, **hub_options: Any
) -> tuple[Backend, Record | None]:
    config = read_config(place, **hub_options)
    if "hiernum_format" not in config:
        raise HiernumError(
            f"{place} is a plain {config['model_type']} model, with no ontology. "
            "Make one from it with `hiernum train --base` or Encoder.from_ontology."
        )
    check_format(config["hiernum_format"], place)
    held = config.get("export")
    wanted = wanted or held or "torch"
    if held and BACKENDS.get(wanted) != held:
        raise HiernumError(
            f"{place} is {_kind(held)}, which the backend {wanted!r} cannot run. "
            "Leave the backend out, or give the model that was exported."
        )
    if wanted != "torch" and str(device or "cpu") != "cpu":
        raise HiernumError(f"The backend {wanted!r} runs on the CPU alone. For {str(device)!r}, use 'torch'.")

    backend: Backend
    if held:
        backend = open_export(_fetched(place, **hub_options), config, wanted)
    else:
        from hiernum.encoding.backends.pytorch import TorchBackend

        backend = TorchBackend.load(place, config["model_type"], device, mixed_precision, **hub_options)
    if backend.tagger.ontology.checksum != config["concept_checksum"]:
        raise HiernumError(
            f"The ontology in {place} is not the one that its weights were made for. Copy the folder again."
        )
    return backend, _read_record(place, **hub_options)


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
    return Record(**stored | {"results": [HeldOutResult(*row) for row in stored["results"]]})


def find_record(folder: StrPath) -> Record | None:
    """That of the model in a folder, which may be empty or not there."""
    path = user_path(folder)
    check_inside(path, [path / RECORD_FILE])
    with loading(folder):
        return _read_record(str(path)) if path.is_dir() else None
