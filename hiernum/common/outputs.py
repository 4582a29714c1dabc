"""Writing users' files atomically, and never over an input."""

import gzip
import io
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum.common.files import StrPath, before_reading, user_path
from hiernum.common.model_files import MODEL_FILES, loaded_files
from hiernum.errors import HiernumError

# Paths within a folder. Unless it is a hiernum model's, any file may be read but a result, such as a table.
_MAY_BE_READ = re.compile(
    r"report\.html|(?!.*\.(csv|tsv|xlsx|parquet|jsonl|ttl|vec|html?|svg|png|pdf)(\.gz)?$|[^/]*\.npy$).*",
    re.IGNORECASE | re.DOTALL,
)
# Saving a model or a fused source may replace these.
_MAY_BE_SAVED = re.compile(
    "|".join([*map(re.escape, MODEL_FILES), r"report\.html|fusion\.json|data-\w{8}/.*"])
)
# A model's training report, and the folder of a further sentence-transformers module, such as `2_Dense`.
_KEPT_WITH_A_MODEL = re.compile(r"report\.html|\d+_[A-Z]\w*/.*")


def check_outputs(inputs: Iterable[object], *, outputs: Iterable[StrPath | None]) -> None:
    """Refuse outputs that would overwrite an input, or each other.

    Files are compared by identity, so links and other spellings of a path count. A hiernum model's folder
    stands for the model's files, and any other for all its files but results, such as tables and pictures.

    Args:
        inputs: Paths, or addresses that hold paths, such as `glosses:a.obo+b.vec`. Other values are skipped.
        outputs: The files and folders that will be written. None is skipped.
    """
    targets = [(output, user_path(output)) for output in outputs if output is not None]
    for (first, a), (second, b) in combinations(targets, 2):
        if os.path.realpath(a) == os.path.realpath(b) or _identity(a) & _identity(b):
            raise HiernumError(f"{first} and {second} are one file. Give each output a file of its own.")
    given = [path for one in inputs if isinstance(one, str | os.PathLike) for path in _paths_in(one)]
    for output, target in targets:
        _check_existing(output, target, given)


@contextmanager
def protecting(inputs: Iterable[object], *, outputs: Sequence[StrPath | None]) -> Iterator[None]:
    """Run `check_outputs`, and refuse to read an output within the block.

    That covers the files which an input leads to, such as an ontology's imports or an array's word list.
    """
    check_outputs(inputs, outputs=outputs)
    existing = {key: output for output in outputs if output for key in _identity(user_path(output))}
    outer = before_reading.get()

    def check(path: StrPath) -> None:
        outer(path)
        for key in existing.keys() & _identity(user_path(path)):
            raise _would_lose(existing[key], "is read as a part of the input")

    token = before_reading.set(check)
    try:
        yield
    finally:
        before_reading.reset(token)


def _check_existing(output: StrPath, target: Path, inputs: list[Path]) -> None:
    """Refuse an existing output that is a cached Hub model, or that is, holds or belongs to an input."""
    if not _identity(target):
        return
    if any(part.startswith("models--") for part in (*target.absolute().parts, *target.resolve().parts)):
        raise _would_lose(output, "belongs to a model in the Hugging Face cache")
    replaced = _identity(target) | _contents(target, _MAY_BE_SAVED)
    for path in inputs:
        if _identity(target) & _identity(path):
            raise _would_lose(output, "is the input")
        if replaced & _identity(path):
            raise _would_lose(output, f"holds the input {path}")
        if replaced & _input_files(path):
            raise _would_lose(output, f"{'holds' if target.is_dir() else 'is'} a part of the input {path}")


def _would_lose(output: StrPath, reason: str) -> HiernumError:
    return HiernumError(f"{output} {reason}, and writing to it would lose it. Choose another name.")


def _paths_in(address: StrPath) -> list[Path]:
    """Return the path itself or, if nothing is there, the paths between its colons and plus signs."""
    text = os.fspath(address)
    if not text:
        return []
    if _identity(user_path(text)):
        return [user_path(text)]
    # What comes before the first colon is a kind, unless it is the file of `file.py:function`.
    signs = [sign.start() for sign in re.finditer("[:+]", text)]
    cuts = [-1] * (".py:" in text) + signs + [len(text)]
    return [user_path(part) for start, stop in combinations(cuts, 2) if (part := text[start + 1 : stop])]


def _identity(path: Path) -> set[tuple[int, int]]:
    """Return a set with the device and inode that the path leads to, or an empty one."""
    try:
        # An output's missing folders are made, so `new/../file` names `file`.
        status = Path(os.path.realpath(path)).stat()
    except (OSError, ValueError):
        return set()
    return {(status.st_dev, status.st_ino)}


def _input_files(folder: Path) -> set[tuple[int, int]]:
    """Return the identities of the files that belong to an input folder."""
    if not (_identity(folder / "config.json") and _identity(folder / "ontology.json")):
        return _contents(folder, _MAY_BE_READ)
    return _contents(folder, _KEPT_WITH_A_MODEL).union(*map(_identity, loaded_files(folder)))


def _contents(folder: Path, wanted: re.Pattern[str]) -> set[tuple[int, int]]:
    """Return the identities of a folder's files whose paths in it match `wanted`."""
    files = folder.rglob("*") if os.path.isdir(folder) else ()  # noqa: PTH112
    own = (file for file in files if wanted.fullmatch(file.relative_to(folder).as_posix()))
    return set().union(*map(_identity, own))


def visible_names(folder: StrPath) -> list[str]:
    """List an output folder's entries, except hidden ones. Refuse a folder that cannot be written."""
    path = user_path(folder)
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not nearest.is_dir():
        raise HiernumError(f"Cannot save in {folder}: {nearest} is a file. Choose a new or empty folder.")
    with _scratch_in(nearest, folder):
        return sorted(file.name for file in path.glob("[!.]*"))


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path, whose file replaces `path` and keeps its mode, only if the block succeeds."""
    target = Path(os.path.realpath(user_path(path)))
    with _scratch_in(target.parent, path) as scratch:
        yield scratch / target.name
        with suppress(OSError):  # there is no old file, or its file system has no modes
            shutil.copymode(target, scratch / target.name)
        (scratch / target.name).replace(target)


@contextmanager
def writing_bytes(path: StrPath, *, gzip_level: int = 6) -> Iterator[io.BufferedIOBase]:
    """Open a binary stream that replaces `path` atomically, and is gzipped if the name ends in `.gz`."""
    with replacing(path) as scratch, scratch.open("wb") as stream:
        if not os.fspath(path).lower().endswith(".gz"):
            yield stream
            return
        # With no name or time in the header, equal contents give equal files.
        with gzip.GzipFile("", "wb", gzip_level, stream, mtime=0) as compressed:
            yield compressed


@contextmanager
def _scratch_in(folder: Path, output: StrPath) -> Iterator[Path]:
    """Yield a hidden temporary folder in `folder`. Report an OSError as a failure to write `output`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".hiernum-") as scratch:
            yield Path(scratch)
    except OSError as error:
        raise HiernumError(
            f"Cannot write {output}: {error.strerror or error}. Choose another place."
        ) from error
