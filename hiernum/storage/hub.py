"""Finding a model by its folder or Hugging Face id, and reading its JSON files, without torch."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hiernum.common.files import StrPath, user_path
from hiernum.errors import HiernumError
from hiernum.storage.atomic_save import CONFIG_FILE, Loaded, read_whole
from hiernum.storage.checksums import verify
from hiernum.storage.confinement import check_model

FORMAT = 1
ONTOLOGY_FILE, TOKENIZER_FILE, CHECKSUMS_FILE = "ontology.json", "tokenizer.json", "checksums.json"

_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"
# By the name of huggingface_hub's error, subclasses first.
_HUB_REASONS = {
    "GatedRepoError": f"it is gated. Ask for access on its Hugging Face page, and {_LOG_IN}",
    "RepositoryNotFoundError": "the Hub has no such model, or it is private. Check the spelling; for a "
    f"private one, {_LOG_IN}",
    "RevisionNotFoundError": "it has no such revision. Check the branch, tag or commit",
    "DisabledRepoError": "the Hub has disabled it. Choose another model",
}


def locate(name: StrPath) -> str:
    """Return a folder or Hub id as transformers takes it. Refuse a missing path that cannot be an id."""
    path = user_path(name)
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
        raise _cannot_load(name, _hub_reason(error) or _with_advice(_first_line(error))) from error


def _hub_reason(error: BaseException) -> str | None:
    """Return why the Hub refused, or None. The libraries' own errors blame the connection or the name."""
    if not (errors := sys.modules.get("huggingface_hub.errors")):
        return None
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    for kind, reason in _HUB_REASONS.items():
        if any(isinstance(one, getattr(errors, kind)) for one in chain):
            return reason
    for one in chain:
        if isinstance(one, errors.HfHubHTTPError) and not isinstance(one, errors.EntryNotFoundError):
            status = one.response.status_code
            fix = f"Check the spelling, and {_LOG_IN}" if status in (401, 403) else "Try again later"
            return f"the Hub answered with status {status} ({one.server_message or _first_line(one)}). {fix}"
    return None


def _first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def _with_advice(cause: str) -> str:
    return f"{cause}. Give a whole model folder, or a Hugging Face id that you can reach"


def _cannot_load(name: StrPath, reason: str) -> HiernumError:
    taken = "" if user_path(name).is_dir() else " (no such folder, so taken for a Hugging Face id)"
    return HiernumError(f"Cannot load the model {str(name)!r}{taken}: {reason}.")


def open_model(place: StrPath, load: Callable[[], Loaded], subfolder: str | None = None) -> Loaded:
    """Call `load` on a consistent save of a model, after checking that nothing leads out of its folder."""
    folder = Path(place, subfolder or "")

    def checked() -> Loaded:
        if folder.is_dir():
            check_model(folder)
        return load()

    return read_whole(folder, checked)


def verify_tokenizer(folder: Path, names: tuple[str, ...] = (TOKENIZER_FILE, ONTOLOGY_FILE)) -> None:
    """Refuse these files of a torch model if they differ from its checksums.json, which it may lack."""
    with loading(folder):
        listed = _read_local(folder / CHECKSUMS_FILE) or {}
        verify(
            folder,
            {name: listed[name] for name in names if name in listed},
            "The model's file is damaged, or not the one that its weights were made for. Copy the folder "
            f"again or, if you edited the file on purpose, delete {CHECKSUMS_FILE}.",
        )


def model_ontology(folder: Path) -> Path | None:
    """Return the checked ontology snapshot of a model's or an export's folder; None if it holds none."""

    def find() -> Path | None:
        if not (folder / ONTOLOGY_FILE).is_file():
            return None
        check_model(folder)
        verify_tokenizer(folder, (ONTOLOGY_FILE,))
        # A folder of ontologies may have a config.json of any kind.
        with suppress(ValueError, LookupError, TypeError):
            verify(folder, {ONTOLOGY_FILE: _read_local(folder / CONFIG_FILE)["checksums"][ONTOLOGY_FILE]})
        return folder / ONTOLOGY_FILE

    return read_whole(folder, find)


def _read_local(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.exists() else None
    except ValueError as error:
        raise ValueError(f"{file.name} is damaged ({error})") from error


def read_json(place: str, file: str, **hub_options: Any) -> Any:
    """Parse one of a model's files. Return None if it has none of that name."""
    with loading(place):
        if Path(place).is_dir():
            folder = Path(place, hub_options.get("subfolder") or "")
            return read_whole(folder, lambda: _read_local(folder / file))
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        try:
            return _read_local(Path(hf_hub_download(place, file, **hub_options)))
        except EntryNotFoundError as error:
            if file == CONFIG_FILE and isinstance(error, LocalEntryNotFoundError):
                raise OSError("the Hugging Face Hub cannot be reached, and it is not in the cache") from error
            return None


def read_config(place: str, **hub_options: Any) -> dict[str, Any]:
    """Return the model's config.json, without fetching its weights or running any code that it names."""
    config = read_json(place, CONFIG_FILE, **hub_options)
    if not isinstance(config, dict) or "model_type" not in config:
        raise _cannot_load(place, _with_advice(f"found no {CONFIG_FILE} that names a model_type"))
    return config
