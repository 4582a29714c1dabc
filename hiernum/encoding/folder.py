"""A saved model's folder. models/README.md describes its files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from hiernum.encoding.card import model_card
from hiernum.encoding.record import Record, Result
from hiernum.errors import HiernumError
from hiernum.files import StrPath, filling
from hiernum.modeling import MODELS, HiernumModel, HiernumTokenizer
from hiernum.modeling.base import loading, locate, quiet, read_config
from hiernum.modeling.concepts import checksum
from hiernum.modeling.config import check_format
from hiernum.modeling.swapping import finish_swap, is_swapping, swapping

RECORD_FILE = "training.json"
REPORT_FILE = "report.html"


def check_output(folder: StrPath) -> None:
    """Refuse a place that cannot be written, or that holds anything but a hiernum model and hidden files."""
    path = Path(folder).expanduser()
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not nearest.is_dir():
        raise HiernumError(
            f"Cannot use {folder} for a model: {nearest} is a file. Choose a new or empty folder."
        )
    with filling(nearest, name=folder):
        visible = sorted(file.name for file in path.glob("[!.]*"))
    if visible and not _holds_model(path) and not is_swapping(path):
        raise HiernumError(
            f"{folder} already holds something that is not a hiernum model ({visible[0]}). "
            "Choose a new or empty folder."
        )


def _holds_model(folder: Path) -> bool:
    try:
        version = read_config(str(folder))["hiernum_format"]
    except (HiernumError, KeyError):
        return False
    check_format(version, f"The model in {folder}")
    return True


def save(folder: StrPath, model: HiernumModel, tokenizer: HiernumTokenizer, record: Record | None) -> None:
    check_output(folder)
    stored = Path(folder, RECORD_FILE).expanduser()
    content = json.dumps(record and asdict(record)).encode() + b"\n"
    outdates_report = stored.exists() and stored.read_bytes() != content
    with swapping(folder) as scratch, quiet():
        try:
            model.save_pretrained(scratch)
            tokenizer.save_pretrained(scratch)
        # On a full disk safetensors and tokenizers raise types of their own.
        except Exception as error:
            raise OSError(str(error)) from error
        (scratch / RECORD_FILE).write_bytes(content)
        (scratch / "README.md").write_text(model_card(model.config, tokenizer, record), encoding="utf-8")
        # Some of the files are written for their owner alone, which would hide them from a server.
        for file in scratch.iterdir():
            shutil.copymode(scratch / "README.md", file)
    if outdates_report:
        stored.with_name(REPORT_FILE).unlink(missing_ok=True)


def load(name: StrPath, **hub_options: Any) -> tuple[HiernumModel, HiernumTokenizer, Record | None]:
    place = locate(name)
    config = read_config(place, **hub_options)
    if "hiernum_format" not in config:
        raise HiernumError(
            f"{name} is a plain {config['model_type']} model, with no ontology. "
            "Make one from it with `hiernum train --base` or Encoder.from_ontology."
        )
    check_format(config["hiernum_format"], str(name))
    with loading(place):
        model_class = MODELS[config["model_type"].removeprefix("hiernum-")]
        model, report = model_class.from_pretrained(
            place, output_loading_info=True, use_safetensors=True, **hub_options
        )
        tokenizer = HiernumTokenizer.from_pretrained(place, **hub_options)
        record = _read_record(place, **hub_options)
    if report["missing_keys"]:
        raise HiernumError(
            f"The weights in {name} lack {min(report['missing_keys'])}. Copy the folder again."
        )
    if checksum(tokenizer.ontology) != model.config.concept_checksum:
        raise HiernumError(
            f"The ontology in {name} is not the one that its weights were made for. Copy the folder again."
        )
    return model, tokenizer, record


def _read_record(place: str, **hub_options: Any) -> Record | None:
    # Other libraries leave the record behind when they save the model again.
    path = cached_file(place, RECORD_FILE, _raise_exceptions_for_missing_entries=False, **hub_options)
    stored = path and json.loads(Path(path).read_bytes())
    if not stored:
        return None
    return Record(**stored | {"results": [Result(*row) for row in stored["results"]]})


def find_record(folder: StrPath) -> Record | None:
    """That of the model in a folder, which may be empty or not there."""
    path = Path(folder).expanduser()
    finish_swap(path)
    with loading(folder):
        return _read_record(str(path)) if (path / RECORD_FILE).exists() else None
