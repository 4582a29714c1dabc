"""Checksums of stored files, by which a damaged one is refused when it is loaded."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from hiernum.common.runtime import in_threads
from hiernum.errors import HiernumError
from hiernum.storage.atomic_save import set_mode

# Speed trick: metadata that reserves room in a safetensors header, so that `seal` need not copy the file.
UNSEALED = {"sha256": "0" * 64}
# Speed trick: a checksum with this prefix is XXH3, which is several times faster than SHA-256.
_QUICK = "xxh3:"


def checksum(file: Path, *, quick: bool = False, unix_newlines: bool = False) -> str:
    """Hash a file with SHA-256 or, if `quick`, with XXH3.

    With `unix_newlines`, JSON is hashed as it was before Git on Windows checked it out.
    """
    algorithm: Any = xxhash.xxh3_128 if quick else hashlib.sha256
    if unix_newlines and file.suffix in (".json", ".jsonl"):
        digest = algorithm(file.read_bytes().replace(b"\r\n", b"\n"))
    else:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, algorithm)
    return _QUICK * quick + digest.hexdigest()


def file_checksums(folder: Path, names: Iterable[str], **options: bool) -> dict[str, str]:
    """Hash these files of a folder in parallel, and return the checksums sorted by name."""
    found = dict.fromkeys(sorted(names), "")
    in_threads(lambda name: found.update({name: checksum(folder / name, **options)}), list(found))
    return found


def combined(listed: Mapping[str, str]) -> str:
    """Reduce several files' SHA-256 checksums to one."""
    return hashlib.sha256(b"".join(bytes.fromhex(listed[name]) for name in sorted(listed))).hexdigest()


def verify(folder: Path, listed: Mapping[str, str], advice: str = "Copy the folder again.") -> None:
    """Refuse a folder in which a listed file is missing or has another checksum."""
    for name, expected in listed.items():
        file, quick = folder / name, expected.startswith(_QUICK)
        if not file.is_file():
            raise HiernumError(f"{file} is gone. {advice}")
        if all(
            checksum(file, quick=quick, unix_newlines=converted) != expected for converted in (False, True)
        ):
            raise HiernumError(f"{file} has changed since it was saved. {advice}")


def seal(file: Path) -> None:
    """Write a safetensors file's checksum into its own metadata.

    A library that saves the tensors again writes new metadata, so the checksum cannot go stale.
    """
    with file.open("r+b") as stream:
        header = read_header(stream)
        start, metadata = stream.tell(), header.setdefault("__metadata__", {})
        metadata.pop("sha256", None)
        metadata["sha256"] = _tensors_checksum(header, stream)
        text = json.dumps(header, separators=(",", ":")).encode()
        if len(text) <= start - 8:
            stream.seek(8)
            stream.write(text.ljust(start - 8))
            return
        text += b" " * (-len(text) % 8)
        longer = file.with_name(f".{file.name}.sealed")
        longer.unlink(missing_ok=True)
        with longer.open("xb") as copy:
            set_mode(longer, file.stat().st_mode)
            copy.write(len(text).to_bytes(8, "little") + text)
            stream.seek(start)
            shutil.copyfileobj(stream, copy)
    longer.replace(file)


def verify_seal(file: Path, advice: str = "Copy the folder again.") -> bool:
    """Refuse a safetensors file that does not match the checksum in it. Return whether it has one."""
    with file.open("rb") as stream:
        try:
            header = read_header(stream)
        except ValueError as error:
            raise HiernumError(f"{file} is damaged: it has no safetensors header. {advice}") from error
        expected = (header.get("__metadata__") or {}).pop("sha256", None)
        if expected and _tensors_checksum(header, stream) != expected:
            raise HiernumError(f"{file} is damaged: it has changed since it was saved. {advice}")
    return bool(expected)


def read_header(stream: BinaryIO) -> dict[str, Any]:
    """Parse a safetensors header, and leave the stream at the first tensor."""
    size = int.from_bytes(stream.read(8), "little")
    if size > 100_000_000:  # the format's own limit
        raise ValueError("the header is too large")
    return json.loads(stream.read(size))


def _tensors_checksum(header: dict[str, Any], stream: Any) -> str:
    """Return the SHA-256 of a safetensors header and of the rest of the stream."""
    described = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    return hashlib.file_digest(stream, lambda: described).hexdigest()
