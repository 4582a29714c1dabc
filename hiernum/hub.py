"""Finding a model's folder or Hugging Face id, and what it says of itself. Nothing here imports torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.swapping import CONFIG_FILE, finish_swap

FORMAT = 1
ONTOLOGY_FILE = "ontology.json"


def locate(name: StrPath) -> str:
    """A folder or hub id as transformers takes it. What can only be a path must exist."""
    path = Path(name).expanduser()
    if path.is_dir() and str(name):
        return str(path)
    if path.exists() or path.is_absolute() or str(name).startswith(".") or len(path.parts) > 2:
        fix = "Give a model's folder or its Hugging Face id."
        fix += " `hiernum train` makes a model from an ontology's file." * path.is_file()
        raise HiernumError(f"There is no folder {str(name)!r}. {fix}")
    return str(name)


@contextmanager
def loading(name: StrPath) -> Iterator[None]:
    """Turn whatever a missing or damaged model raises into one message."""
    try:
        yield
    except HiernumError:
        raise
    # The libraries underneath raise many unrelated types, and tokenizers a bare Exception.
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise _cannot_load(name, cause.rstrip(".")) from error


def _cannot_load(name: StrPath, cause: str) -> HiernumError:
    taken = "" if Path(name).expanduser().is_dir() else " (no such folder, so taken for a Hugging Face id)"
    return HiernumError(
        f"Cannot load the model {str(name)!r}{taken}: {cause}. "
        "Give a whole model folder, or a Hugging Face id that you can reach."
    )


def read_json(place: str, file: str, **hub_options: Any) -> Any:
    """One of a model's files; None if it has none of that name."""
    with loading(place):
        if Path(place).is_dir():
            finish_swap(place)
            path = Path(place, hub_options.get("subfolder") or "", file)
            return json.loads(path.read_bytes()) if path.exists() else None
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        try:
            return json.loads(Path(hf_hub_download(place, file, **hub_options)).read_bytes())
        except EntryNotFoundError as error:
            if file == CONFIG_FILE and isinstance(error, LocalEntryNotFoundError):
                raise OSError("the Hugging Face Hub cannot be reached, and it is not in the cache") from error
            return None


def read_config(place: str, **hub_options: Any) -> dict[str, Any]:
    """The model's config.json, without fetching its weights or running any code that it names."""
    config = read_json(place, CONFIG_FILE, **hub_options)
    if not isinstance(config, dict) or "model_type" not in config:
        raise _cannot_load(place, f"found no {CONFIG_FILE} that names a model_type")
    return config


def check_format(version: object, name: str) -> None:
    if version != FORMAT:
        raise HiernumError(
            f"{name} has format version {version!r}; this release reads version {FORMAT}. Upgrade hiernum."
        )
