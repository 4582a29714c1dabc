"""Atomic saves: after a kill, or during another save or load, a folder holds one complete model.

Under the folder's lock, the new files are written to a hidden folder, which is renamed once they are
complete. They then move in, config.json first. Until it has moved the old model is untouched; after that,
whoever next opens the folder moves the rest. Swapping two whole folders would not do: the folder may be a
mount point, or hold other files.
"""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from hiernum.common.files import StrPath, user_path
from hiernum.common.model_files import MODEL_FILES
from hiernum.errors import HiernumError

Loaded = TypeVar("Loaded")

CONFIG_FILE = "config.json"
# sentence-transformers looks for these before anything of ours runs, so they move in first.
# Their content is the same for every model.
FIRST_MOVED = "sentence_bert_config.json", "modules.json"
_WRITING, _WRITTEN, _LOCK = ".hiernum-writing", ".hiernum-written", ".hiernum-lock"
# A reader that cannot take the lock gives a running save this long to move its files.
_ATTEMPTS, _PAUSE = 20, 0.1


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the lock of an existing folder, waiting for other threads and processes. It is reentrant."""
    from filelock import FileLock

    file = folder.resolve() / _LOCK
    if file.is_symlink():
        file.unlink(missing_ok=True)
    with (lock := FileLock(file, is_singleton=True)):
        try:
            yield
        finally:
            # filelock retries when the file that it has just locked turns out to be deleted.
            if lock.lock_counter == 1:
                with suppress(OSError):
                    file.unlink()


@contextmanager
def writing(folder: StrPath) -> Iterator[Path]:
    """Create and lock a folder, finish any save that was killed, and turn a failed write into a message."""
    target = user_path(folder)
    try:
        target.mkdir(parents=True, exist_ok=True)
        with locked(target):
            _finish_save(target)
            yield target
    except OSError as error:
        raise HiernumError(
            f"Cannot write {folder}: {error.strerror or error}. Make room, or choose another place."
        ) from error


@contextmanager
def replacing_files(folder: StrPath) -> Iterator[Path]:
    """Yield an empty folder, whose files replace those in `folder` if the block succeeds.

    Each keeps the permissions of the file that it replaces.
    """
    with writing(folder) as target:
        scratch, written = target / _WRITING, target / _WRITTEN
        try:
            _remove(scratch)
            _remove(written)
            scratch.mkdir()
            yield scratch
            # Set for every file, since safetensors writes for the owner alone, which hides it from a server.
            usual = mode_of(target / CONFIG_FILE) or scratch.stat().st_mode & 0o666
            for file in scratch.iterdir():
                if file.is_file():
                    set_mode(file, mode_of(target / file.name) or usual)
            scratch.replace(written)
            for name in (*(name for name in FIRST_MOVED if (written / name).exists()), CONFIG_FILE):
                (written / name).replace(target / name)
        finally:
            _remove(scratch)
            _finish_save(target)


def mode_of(path: Path) -> int | None:
    """Return the permission bits of a file or folder; None for a link, or if there is none."""
    return path.stat().st_mode & 0o777 if not path.is_symlink() and path.exists() else None


def set_mode(path: Path, mode: int) -> None:
    """Set permission bits, where the file system has them."""
    with suppress(OSError):
        path.chmod(mode)


def read_whole(folder: StrPath, read: Callable[[], Loaded], marker: str = CONFIG_FILE) -> Loaded:
    """Call `read` on a consistent folder: retry if a save replaced the folder's content meanwhile.

    `marker` is the file that a save replaces first. The lock is taken only after meeting a save, so readers
    do not wait for each other, and a read-only folder loads.
    """
    path = user_path(folder)
    if not os.path.isdir(path):  # noqa: PTH112 (it takes impossible names too)
        return read()
    for attempt in range(_ATTEMPTS):
        with ExitStack() as stack:
            if attempt or _unmoved(path):
                try:
                    stack.enter_context(locked(path))
                    _finish_save(path)
                except OSError:
                    time.sleep(_PAUSE)
            before = _identity(path / marker)
            if _unmoved(path):
                continue
            try:
                result = read()
            except Exception:
                if _identity(path / marker) == before:
                    raise
            else:
                if _identity(path / marker) == before:
                    return result
    raise HiernumError(
        f"Saving to {folder} is under way or was cut short, and cannot be finished from here. "
        f"Try again, or move the files in {path / _WRITTEN} up into it."
    )


def has_unfinished_save(folder: Path) -> bool:
    """Tell whether a save has left complete files that have not all moved in."""
    return not (folder / _WRITTEN).is_symlink() and (folder / _WRITTEN).is_dir()


def save_elsewhere(folder: StrPath, refusal: HiernumError, save: Callable[[Path], None]) -> HiernumError:
    """Save a finished result in a new folder, since its own was refused. Return the error to raise."""
    path, name = user_path(folder), f"result-{secrets.token_hex(4)}"
    spare = path / name if path.is_dir() else path.with_name(f"{path.name}-{name}")
    try:
        save(spare)
    except HiernumError:
        with suppress(OSError):
            spare.rmdir()
        return refusal
    return HiernumError(f"The result is saved in {spare}, because its folder changed meanwhile: {refusal}")


def _identity(file: Path) -> tuple[int, ...] | None:
    """Return a file's inode and timestamps, which change when it is replaced; None if it is missing."""
    with suppress(OSError):
        status = file.lstat()
        return status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    return None


def _unmoved(folder: Path) -> list[Path]:
    """List the files still to be moved by a save whose config.json has moved in.

    Links, and names that no save writes, are ignored.
    """
    written = folder / _WRITTEN
    if not has_unfinished_save(folder) or os.path.lexists(written / CONFIG_FILE):
        return []
    return [file for name in MODEL_FILES if not (file := written / name).is_symlink() and file.is_file()]


def _finish_save(folder: Path) -> None:
    """Move in the rest of a new model, if its configuration already has. The caller holds the lock."""
    for file in _unmoved(folder):
        file.replace(folder / file.name)
    with suppress(OSError):
        if has_unfinished_save(folder):
            (folder / _WRITTEN).rmdir()


def _remove(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)
