"""The index of an ontology's names: their vectors and word statistics, cached on disk."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from tqdm.auto import tqdm

from hiernum.common.files import cache_folder
from hiernum.common.hashing import digest
from hiernum.common.outputs import replacing
from hiernum.common.versions import __version__
from hiernum.errors import HiernumError
from hiernum.grounding import word_overlap
from hiernum.tagging import RULES_VERSION, Tagger

logger = logging.getLogger(__name__)

FORMAT = 2
MOST_BYTES = 2 << 30  # of all indexes; past this, those unused for longest are deleted
_CHUNK = 4096

Arrays = dict[str, NDArray]
# Maps texts to unit vectors, of shape (texts, width).
Embed = Callable[[list[str]], NDArray]


def load_index(tagger: Tagger, embed: Embed, embed_key: str, progress: bool) -> Arrays:
    """Read the index from the cache folder, or build and save it if it is missing or damaged.

    It has `vectors`, of shape (names, width), and the arrays of `word_overlap.learn`.
    """
    names = tagger.ontology.contents.names
    key = digest(FORMAT, __version__, embed_key, tagger.settings, RULES_VERSION, names)
    folder = cache_folder() / "linking"
    path = folder / f"{key}.index"
    with suppress(OSError, SafetensorError, TypeError, KeyError):
        arrays = load_file(path)
        if arrays.pop("digest").tobytes() == _checksum(key, arrays):
            with suppress(OSError):
                path.touch()
            return arrays
    arrays = {
        "vectors": _vectors(embed, [text for own in names for text, _, _ in own], progress),
        **word_overlap.learn(names),
    }
    try:
        with replacing(path) as scratch:
            save_file(arrays | {"digest": np.frombuffer(_checksum(key, arrays), np.uint8)}, scratch)
    except (HiernumError, SafetensorError):
        logger.warning(
            "Cannot keep the index of names in %s. Set HIERNUM_CACHE to a folder with room.", folder
        )
    else:
        _prune(path)
    return arrays


def _vectors(embed: Embed, names: list[str], progress: bool) -> NDArray[np.float16]:
    """Embed each distinct name once, and return a row for each of `names`."""
    distinct = sorted(set(names), key=lambda name: (len(name), name))
    chunks = []
    with tqdm(total=len(distinct), desc="Indexing", unit="name", disable=not progress, delay=2) as bar:
        for start in range(0, len(distinct), _CHUNK):
            chunks.append(embed(distinct[start : start + _CHUNK]).astype(np.float16))
            bar.update(len(chunks[-1]))
    vectors = np.concatenate(chunks)
    del chunks
    places = {name: place for place, name in enumerate(distinct)}
    return vectors[[places[name] for name in names]]


def _checksum(key: str, arrays: Mapping[str, NDArray]) -> bytes:
    """Hash the arrays with their key, to detect a damaged or misplaced file."""
    checksum = hashlib.sha256(key.encode())
    for name, array in sorted(arrays.items()):
        checksum.update(f"{name} {array.dtype} {array.shape}".encode())
        checksum.update(array.ravel().data)
    return checksum.digest()


def _prune(newest: Path) -> None:
    """Delete the least recently used indexes past `MOST_BYTES`, but never `newest`."""
    with suppress(OSError):  # another process may be doing the same
        total = 0
        for path in sorted(newest.parent.glob("*.index"), key=lambda path: -path.stat().st_mtime_ns):
            total += path.stat().st_size
            if total > MOST_BYTES and path != newest:
                path.unlink()
