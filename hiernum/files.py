"""Reading and writing users' files."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum.errors import HiernumError

StrPath = str | PathLike[str]

MAX_BYTES = 4 << 30
# Real ontologies and tables pack 5 to 50 times; deflate's ceiling, which a bomb reaches, is about 1,000.
MAX_PACKING_RATIO = 200
_ALWAYS_UNPACKED = 64 << 20


def read_bytes(path: StrPath) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    file = Path(path).expanduser()
    try:
        size = file.stat().st_size
        if size > MAX_BYTES:
            raise HiernumError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GiB. Split it.")
        with file.open("rb") as stream:
            if stream.peek(2)[:2] != b"\x1f\x8b":
                return stream.read()
            limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * size))
            data = gzip.GzipFile(fileobj=stream).read(limit + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise HiernumError(f"{path} is a damaged or cut-off gzip file ({error}). Fetch it again.") from error
    except OSError as error:
        raise HiernumError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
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
        line = data.count(b"\n", 0, error.start) + 1
        raise HiernumError(
            f"{path}, line {line}: the encoding is not UTF-8 (byte {error.object[error.start]:#x}). "
            "Save the file as UTF-8."
        ) from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path for a file or folder, which takes the place of `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".hiernum-") as scratch:
            new, old = Path(scratch, target.name), Path(scratch, f"{target.name}.old")
            yield new
            # A folder cannot be renamed over a full one.
            if new.is_dir() and target.is_dir():
                target.rename(old)
            try:
                new.replace(target)
            except BaseException:
                if old.exists():
                    old.rename(target)
                raise
    except OSError as error:
        raise HiernumError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from error
