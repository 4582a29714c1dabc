"""Saving a fused source to a folder. docs/fusion.md describes its files.

The manifest names one folder of data. A new one is written beside it before the manifest is replaced, so a
kill at any moment leaves the old source or the new one, whole. The folder's lock keeps concurrent saves
apart.
"""

import json
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

from hiernum.common.files import StrPath, read_bytes, user_path
from hiernum.common.outputs import replacing, visible_names
from hiernum.common.versions import check_version
from hiernum.errors import HiernumError
from hiernum.sources.distances import is_stock
from hiernum.sources.protocol import Source, VectorSource
from hiernum.storage.atomic_save import mode_of, save_elsewhere, set_mode, writing
from hiernum.storage.checksums import file_checksums
from hiernum.storage.confinement import check_inside

MANIFEST = "fusion.json"
FORMAT, VERSION = "hiernum-fusion", 1
DATA_FOLDER = re.compile(r"data-[0-9a-f]{8}")


def holds_fusion(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def check_folder(folder: StrPath) -> None:
    """Refuse a place that cannot be written, or that holds anything but a fused source and hidden files."""
    path = user_path(folder)
    # A killed save may have left its data.
    others = [name for name in visible_names(folder) if not DATA_FOLDER.fullmatch(name)]
    if holds_fusion(path):
        read_manifest(path)
    elif others:
        raise HiernumError(
            f"{folder} already holds something that is not a fused source ({others[0]}). "
            "Choose a new or empty folder."
        )


def check_savable(source: Source) -> None:
    """Refuse a source that runs the user's code. A saved source holds data only, so it is safe to open."""
    distance = source.distance if isinstance(source, VectorSource) else None
    # An inherited `stored_kind` does not count, since a user's subclass would be loaded as its parent.
    if not vars(type(source)).get("stored_kind") or (distance and not is_stock(distance)):
        raise HiernumError(
            f"Cannot save a fusion of {source.name}, which runs your own code: a saved source holds data "
            "only. Write its scores to a table with `hiernum save-scores` (save_scores in Python), and fuse "
            "that."
        )
    for member in source.members:
        check_savable(member)


def save(source: Source, folder: StrPath) -> None:
    """Save a source in a folder that is new, empty or a fused source's."""
    check_savable(source)
    visible_names(folder)
    with writing(folder) as path:
        check_folder(folder)
        _replace(source, path)


def save_result(source: Source, folder: StrPath) -> None:
    """Save the result of a run that called `check_folder` when it began.

    Files that have appeared since then stay. If one is in the way, the source is saved in a new folder, which
    the error names.
    """
    check_savable(source)
    try:
        with writing(folder) as path:
            _replace(source, path)
    except HiernumError as refusal:
        raise save_elsewhere(folder, refusal, lambda spare: save(source, spare)) from None


def _replace(source: Source, folder: Path) -> None:
    """Write the new data, switch the manifest over to it, and remove the old data."""
    check_inside(folder, [folder / MANIFEST])
    # Only what the manifest names is surely ours: a user's data-20240101 has such a name too.
    named = str(read_manifest(folder).get("data")) if holds_fusion(folder) else ""
    old = folder / named if DATA_FOLDER.fullmatch(named) and not (folder / named).is_symlink() else None
    data = folder / f"data-{secrets.token_hex(4)}"
    with replacing(folder / MANIFEST) as manifest:
        scratch = manifest.with_name(data.name)
        content = {"format": FORMAT, "version": VERSION, "source": _write(source, scratch), "data": data.name}
        listed = file_checksums(scratch, list_files(scratch))
        manifest.write_text(json.dumps(content | {"files": listed}, indent=1) + "\n")
        usual = mode_of(folder / MANIFEST) or manifest.stat().st_mode
        # Set for every file, since safetensors writes for the owner alone, which hides it from a server.
        for name in listed:
            set_mode(scratch / name, (old and mode_of(old / name)) or usual)
        scratch.replace(data)
        if old and (mode := mode_of(old)):
            set_mode(data, mode)
    if old:
        shutil.rmtree(old, ignore_errors=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Read a folder's manifest. Refuse one that is damaged, or of a newer version."""
    check_inside(folder, [folder / MANIFEST])
    try:
        manifest = json.loads(read_bytes(folder / MANIFEST))
        if manifest["format"] != FORMAT or manifest["version"] < 1:
            raise ValueError("'format' or 'version' is not valid")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged_error(folder, error) from error
    check_version(manifest["version"], VERSION, f"The fused source {folder}")
    return manifest


def damaged_error(folder: Path, error: Exception) -> HiernumError:
    return HiernumError(
        f"{folder / MANIFEST} is damaged, or is not a fused source's ({type(error).__name__}: {error}). "
        "Copy the folder again, or choose another."
    )


def list_files(data: Path) -> list[str]:
    """List the files under `data`. File managers leave hidden files of their own, so those do not count."""
    return [file.relative_to(data).as_posix() for file in data.rglob("[!.]*") if file.is_file()]


def _write(source: Source, folder: Path) -> dict[str, Any]:
    """Write a source and its members into a new folder, and return its entry in the manifest."""
    folder.mkdir()
    entry: dict[str, Any] = {"kind": source.stored_kind, **source.write_data(folder), "name": source.name}
    if isinstance(source, VectorSource) and source.distance:
        entry["distance"] = source.distance.name
    if source.members:
        entry["members"] = [_write(member, folder / str(n)) for n, member in enumerate(source.members)]
    return entry
