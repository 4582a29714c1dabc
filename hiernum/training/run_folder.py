"""A run's output folder: claiming it, keeping other runs out of it, and telling what it holds."""

import glob
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from hiernum.common.files import StrPath, user_path
from hiernum.encoding import persistence
from hiernum.errors import HiernumError
from hiernum.storage.atomic_save import CONFIG_FILE
from hiernum.training.checkpoint import FOLDER, Checkpoint
from hiernum.training.processes import on_main_process

LOCK_FILE = ".hiernum-training.lock"


@contextmanager
def default_folder(stem: Path, resume: bool) -> Iterator[Path]:
    """Yield the same folder to every process of a launch: a new one, or the latest unfinished run's."""
    with ExitStack() as stack:
        yield on_main_process(
            lambda: (resume and _latest_unfinished(stem)) or stack.enter_context(_new_folder(stem))
        )


@contextmanager
def reserved(output_dir: StrPath, resume: bool) -> Iterator[None]:
    """Check the folder, and keep every other run out of it until the block ends."""
    with ExitStack() as stack:
        on_main_process(lambda: stack.enter_context(_locked(output_dir, resume)))
        yield


def has_finished(output_dir: StrPath, fingerprint: str) -> bool:
    """Return whether the run to resume is complete. Refuse if the folder holds another run or model."""
    record = persistence.find_record(output_dir)
    if record and record.fingerprint == fingerprint:
        return True
    checkpoint = Checkpoint(output_dir, fingerprint)
    checkpoint.check_resumable()
    if not checkpoint.path.exists() and (user_path(output_dir) / CONFIG_FILE).exists():
        raise HiernumError(
            f"{output_dir} holds a finished model that was made with other data or settings, and no run to "
            "resume. Choose another --out or, to replace that model, leave --resume out (output_dir= and "
            "resume= in Python)."
        )
    return False


def _latest_unfinished(stem: Path) -> Path | None:
    """Return the highest-numbered of `stem`, `stem-2` and so on that has a checkpoint folder."""
    numbered = {
        int(number): path
        for path in stem.parent.glob(f"{glob.escape(stem.name)}-*")
        if (number := path.name.removeprefix(f"{stem.name}-")).isdecimal()
    }
    unfinished = {n: path for n, path in ({1: stem} | numbered).items() if (path / FOLDER).exists()}
    return unfinished[max(unfinished)] if unfinished else None


@contextmanager
def _new_folder(stem: Path) -> Iterator[Path]:
    """Make the first of `stem`, `stem-2` and so on that is free. Of two processes, only one can make each."""
    with _folder_removed_if_empty(stem.parent):
        for number in count(1):
            path = stem if number == 1 else Path(f"{stem}-{number}")
            with _writing(path), suppress(FileExistsError):
                path.mkdir()
                break
        try:
            yield path
        finally:
            _remove_if_empty(path)


@contextmanager
def _locked(output_dir: StrPath, resume: bool) -> Iterator[None]:
    """Hold the folder's lock, or refuse if another run has it."""
    # A stopped run has checked its folder already, and a log may have appeared there since.
    if not (resume and (user_path(output_dir) / FOLDER).is_dir()):
        persistence.check_output(output_dir)
    path = user_path(output_dir) / LOCK_FILE
    lock = FileLock(path, blocking=False)
    with _folder_removed_if_empty(path.parent):
        with _writing(output_dir):
            try:
                lock.acquire()
            except Timeout:
                raise HiernumError(
                    f"Another run is training into {output_dir}. Wait until it ends, or choose another --out "
                    "(output_dir= in Python)."
                ) from None
        try:
            yield
        finally:
            # Removed while it is held, so that no other run has it. On Windows, releasing removes it.
            with suppress(OSError):
                path.unlink()
            lock.release()


@contextmanager
def _folder_removed_if_empty(path: Path) -> Iterator[None]:
    """Make a folder and its missing parents, and afterwards remove those of them that stayed empty."""
    with ExitStack() as stack:
        with _writing(path):
            for missing in [one for one in (*reversed(path.parents), path) if not one.is_dir()]:
                missing.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, missing)
        yield


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        path.rmdir()


@contextmanager
def _writing(path: StrPath) -> Iterator[None]:
    """Turn an `OSError` within the block into a `HiernumError` that names the path."""
    try:
        yield
    except OSError as error:
        raise HiernumError(
            f"Cannot write {path}: {error.strerror or error}. Choose another --out (output_dir= in Python)."
        ) from error
