"""Reading users' files."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from hiernum.errors import HiernumError

StrPath = str | PathLike[str]

MAX_BYTES = 4 << 30
# Real ontologies and tables pack 5 to 50 times; deflate's ceiling, which a bomb reaches, is about 1,000.
MAX_PACKING_RATIO = 200
_ALWAYS_UNPACKED = 64 << 20


@contextmanager
def unpacked(path: StrPath) -> Iterator[Any]:
    """The file as a stream of bytes, unpacked if it is gzipped."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise HiernumError(f"{path} is a damaged or cut-off gzip file ({error}). Fetch it again.") from error
    except OSError as error:
        raise HiernumError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_bytes(path: StrPath) -> bytes:
    """The file's content, unpacked if it is gzipped."""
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
    """UTF-8, -16 or -32 as text, without a byte-order mark. Other encodings cannot be told apart."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise encoding_error(
            path, data.count(b"\n", 0, error.start) + 1, error.object[error.start]
        ) from error


def encoding_error(path: StrPath, line: int, byte: int) -> HiernumError:
    return HiernumError(
        f"{path}, line {line}: the encoding is not UTF-8 (byte {byte:#x}). Save the file as UTF-8."
    )


def cache_folder() -> Path:
    from pooch import os_cache

    return Path(os.environ.get("HIERNUM_CACHE") or os_cache("hiernum")).expanduser()
