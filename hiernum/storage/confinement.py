"""Refusing a stored folder whose links or settings would lead a loader to files outside it."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hiernum.common.model_files import loaded_files
from hiernum.errors import HiernumError

_SETTINGS = "config.json", "modules.json", ".index.json"
# Settings that name a file relative to the folder, and those that a loader takes for any path or Hub id.
_RELATIVE = {
    *("path", "subfolder", "weight_map", "transformers_weights"),
    *("configuration_files", "fast_tokenizer_files", "base_model_name_or_path"),
}
_ANYWHERE = {
    *("tokenizer_file", "ontology_file", "checksums_file", "vocab_file", "merges_file", "gguf_file"),
    "tokenizer_name_or_path",
}


def check_model(folder: Path) -> None:
    """Refuse a model's folder if a file that is loaded, or one that its settings name, lies outside it."""
    files = loaded_files(folder)
    check_inside(folder, sorted(files))
    for file in sorted(file for file in files if file.name.endswith(_SETTINGS)):
        try:
            named = set(_paths(json.loads(file.read_bytes())))
        except (OSError, ValueError):
            continue  # its loader says what is wrong with it
        for key, value in named:
            if key in _ANYWHERE or not _is_inside(folder, folder / value):
                raise HiernumError(
                    f"{file} points outside the model's folder, to {value!r}. "
                    f"A model must be whole in itself: remove its {key!r}, or get a complete copy."
                )
            if key == "path" and (folder / value).resolve() != folder.resolve():
                # The subfolder of a further sentence-transformers module.
                check_inside(folder, (folder / value).glob("[!.]*"))


def check_inside(folder: Path, files: Iterable[Path]) -> None:
    """Refuse any of these files that is a link out of `folder`, a pipe or a device."""
    for file in files:
        if not _is_inside(folder, file):
            raise HiernumError(
                f"{file} is a link to something outside its folder, and is not followed. "
                "If you trust it, copy the folder with the files that it links to (cp -rL)."
            )
        if file.exists() and not file.is_file() and not file.is_dir():
            raise HiernumError(f"{file} is not a regular file. Copy the folder again.")


def _is_inside(folder: Path, file: Path) -> bool:
    """Tell whether a file, with links resolved, lies in the folder.

    For a snapshot in a Hugging Face cache, its repository's blobs and the cache's shared ones count too.
    """
    home = folder.resolve()
    roots = [home]
    for place in (home, *home.parents):
        if place.name.startswith("snapshot"):
            roots.append(place.with_name("blobs"))
            if place.parent.name.startswith("models--"):
                roots.append(place.parent.with_name("blobs"))
    return any(map(Path(os.path.realpath(file)).is_relative_to, roots))


def _paths(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each path in parsed JSON, with the key of its setting."""
    if isinstance(value, dict):
        for own, inner in value.items():
            yield from _paths(inner, key if key == "weight_map" else own)
    elif isinstance(value, list):
        for inner in value:
            yield from _paths(inner, key)
    elif isinstance(value, str) and value and (key in _RELATIVE or key in _ANYWHERE):
        yield key, value
