"""Replacing the model in a folder so that a kill at any moment leaves the old one or the new one, whole.

The new files are written to a hidden folder, which is renamed once they are complete. They then move in,
config.json first. Until it has moved the old model is untouched; after that, whoever next opens the folder
moves the rest. Swapping two whole folders would not do: the folder may be a mount point, or hold other files.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hiernum.errors import HiernumError
from hiernum.files import StrPath

CONFIG_FILE = "config.json"
_WRITING, _WRITTEN = ".hiernum-writing", ".hiernum-written"
# sentence-transformers looks for these before anything of ours runs, so they go ahead.
_SAME_IN_ALL = "sentence_bert_config.json", "modules.json"


@contextmanager
def swapping(folder: StrPath) -> Iterator[Path]:
    """An empty place for a model's files, which replace those in `folder` only if the block succeeds."""
    target = Path(folder).expanduser()
    writing, written = target / _WRITING, target / _WRITTEN
    finish_swap(target)
    try:
        for leftover in (writing, written):
            shutil.rmtree(leftover, ignore_errors=True)
        writing.mkdir(parents=True)
        yield writing
        writing.replace(written)
        for name in (*(name for name in _SAME_IN_ALL if (written / name).exists()), CONFIG_FILE):
            (written / name).replace(target / name)
    except OSError as error:
        raise HiernumError(
            f"Cannot write {folder}: {error.strerror or error}. Make room, or choose another place."
        ) from error
    finally:
        shutil.rmtree(writing, ignore_errors=True)
        finish_swap(target)


def is_swapping(folder: Path) -> bool:
    return (folder / _WRITTEN).is_dir()


def finish_swap(folder: StrPath) -> None:
    """Move in the rest of a new model, if its configuration already has."""
    written = Path(folder, _WRITTEN)
    if not written.is_dir() or (written / CONFIG_FILE).exists():
        return
    try:
        # Another process may be doing the same.
        for file in list(written.glob("*")):
            with suppress(FileNotFoundError):
                file.replace(written.parent / file.name)
        shutil.rmtree(written, ignore_errors=True)
    except OSError as error:
        raise HiernumError(
            f"Saving to {folder} was cut short, and cannot be finished: {error.strerror}. "
            f"Move the files in {written} up into it."
        ) from error
