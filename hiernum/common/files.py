"""Reading users' files."""

import gzip
import json
import logging
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any

from hiernum.errors import HiernumError

logger = logging.getLogger(__name__)

StrPath = str | PathLike[str]

MAX_BYTES = 4 << 30
# Real ontologies and tables compress 5 to 50 times; a decompression bomb reaches deflate's limit of 1,000.
MAX_PACKING_RATIO = 200
_ALWAYS_UNPACKED = 64 << 20
# Given every encoding to choose from, charset-normalizer misreads most short files that are in these two.
_EXCEL_ENCODINGS = ["cp1251", "cp1252"]

_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)
has_header: ContextVar[bool | None] = ContextVar("has_header", default=None)
# `outputs.protecting` sets this, to refuse a file that the running call is going to overwrite.
before_reading: ContextVar[Callable[[StrPath], None]] = ContextVar("before_reading", default=lambda _: None)


def user_path(path: StrPath) -> Path:
    """Expand `~`. Unlike `Path.expanduser`, accept a name such as `~$book.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def using_encoding(name: str | None) -> Iterator[None]:
    """Within the block, read the files that are not valid UTF-8 in this encoding. None changes nothing."""
    try:
        "a".encode("utf-8" if name is None else name)
    except (LookupError, ValueError, TypeError) as error:
        raise HiernumError(
            f"There is no text encoding {name!r}. Give a name such as cp1251, cp1252 or shift_jis."
        ) from error
    with _setting(_encoding, name):
        yield


@contextmanager
def using_header(header: bool | None) -> Iterator[None]:
    """Within the block, say whether a table's first row is a header, where its names do not show that."""
    with _setting(has_header, header):
        yield


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    """Set a context variable within the block. None keeps its current value."""
    token = variable.set(variable.get() if value is None else value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def unpacked(path: StrPath) -> Iterator[Any]:
    """Open an input file as a binary stream, decompressing it if it is gzipped."""
    before_reading.get()(path)
    with _open_unpacked(path) as stream:
        yield stream


def peek_bytes(path: StrPath, size: int) -> bytes | None:
    """Return the first `size` decompressed bytes of a file, or None if it cannot be read.

    This does not count as reading an input, so it may look at a file that is about to be overwritten.
    """
    with suppress(HiernumError), _open_unpacked(path) as stream:
        return stream.read(size)
    return None


@contextmanager
def _open_unpacked(path: StrPath) -> Iterator[Any]:
    try:
        with user_path(path).open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise HiernumError(f"{path} is a damaged or cut-off gzip file ({error}). Fetch it again.") from error
    except OSError as error:
        raise HiernumError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_bytes(path: StrPath) -> bytes:
    """Return a file's content, decompressed if it is gzipped. Refuse a huge file or a decompression bomb."""
    with unpacked(path) as stream:
        size = os.fstat(stream.fileno()).st_size
        if size > MAX_BYTES:
            raise HiernumError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GiB. Split it.")
        if not isinstance(stream, gzip.GzipFile):
            return stream.read()
        limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * size))
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise HiernumError(
            f"{path} unpacks to more than {limit >> 20} MiB, the limit for a gzip file of its size. "
            "If you trust it, unpack it yourself."
        )
    return data


def decode(data: bytes, path: StrPath) -> str:
    """Return the file's text, without a byte-order mark. Valid UTF-8, -16 or -32 is always read as such."""
    encoding: str = json.detect_encoding(data)
    try:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
        if encoding == "utf-8":  # no byte-order mark declares it
            encoding = _encoding.get() or _detect_encoding(data, path)
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        name = encoding.removesuffix("-sig").upper()
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HiernumError(
            f"{path}, line {line}: the byte {error.object[error.start]:#x} is not valid {name}. "
            "Name the file's encoding with --encoding (encoding= in Python), or save it as UTF-8."
        ) from error


def _detect_encoding(data: bytes, path: StrPath) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, steps=16, chunk_size=16384, cp_isolation=_EXCEL_ENCODINGS).best()
    if match is None:
        return "utf-8"
    logger.warning(
        "%s is not UTF-8, and is read as %s. If that is wrong, give --encoding (encoding= in Python).",
        *(path, match.encoding),
    )
    return match.encoding


def broken_character(where: str, surrogate: str) -> HiernumError:
    """Return the error for a lone surrogate found at `where`."""
    return HiernumError(
        f"{where}: a broken character, such as half of an emoji ({surrogate}). Delete or complete it."
    )


def cache_folder() -> Path:
    """Return the folder that HIERNUM_CACHE names, or else the platform's cache folder for hiernum."""
    from pooch import os_cache

    return Path(os.environ.get("HIERNUM_CACHE") or os_cache("hiernum")).expanduser()


def ending(path: StrPath) -> str:
    """Return a path's suffix in lower case, ignoring `.gz`: `.csv` for both `a.csv` and `A.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
