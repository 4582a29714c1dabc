"""The vectors and words of all names, which are slow to make and so are kept on disk."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from tqdm.auto import tqdm

from hiernum.common.files import cache_folder
from hiernum.common.outputs import replacing
from hiernum.common.versions import __version__
from hiernum.encoding.pipeline import whole
from hiernum.errors import HiernumError
from hiernum.grounding import word_overlap
from hiernum.tagging import RULES_VERSION

if TYPE_CHECKING:
    from hiernum.encoding.encoder import Encoder

log = logging.getLogger(__name__)

FORMAT = 2
MOST_BYTES = 2 << 30  # of all indexes; past this, those unused for longest are deleted
_CHUNK = 4096

Arrays = dict[str, NDArray]


def state_of(encoder: Encoder) -> list[object]:
    """Quick to take, and differs once anything that the index depends on has been changed in memory."""
    return [encoder.backend, encoder.tagger, encoder.prompt(), *encoder.backend.state()]


def index_of(encoder: Encoder, progress: bool) -> Arrays:
    """`vectors`, a row for each name of the ontology, and the arrays of a `Wording`."""
    names = [text for own in encoder.ontology.contents.names for text, _, _ in own]
    key = _key(encoder)
    folder = cache_folder() / "linking"
    path = folder / f"{key}.index"
    with suppress(OSError, SafetensorError, TypeError, KeyError):
        arrays = load_file(path)
        if arrays.pop("digest").tobytes() == _digest(key, arrays):
            with suppress(OSError):
                path.touch()
            return arrays
    arrays = {
        "vectors": _vectors(encoder, names, progress),
        **word_overlap.learn(encoder.ontology.contents.names),
    }
    try:
        with replacing(path) as scratch:
            save_file(arrays | {"digest": np.frombuffer(_digest(key, arrays), np.uint8)}, scratch)
    except (HiernumError, SafetensorError):
        log.warning("Cannot keep the index of names in %s. Set HIERNUM_CACHE to a folder with room.", folder)
    else:
        _prune(path)
    return arrays


def _vectors(encoder: Encoder, names: list[str], progress: bool) -> NDArray:
    distinct = sorted(set(names), key=lambda name: (len(name), name))
    vectors = np.empty((len(distinct), encoder.backend.text_size), np.float16)
    with tqdm(total=len(distinct), desc="Indexing", unit="name", disable=not progress, delay=2) as bar:
        for start in range(0, len(distinct), _CHUNK):
            chunk = distinct[start : start + _CHUNK]
            vectors[start : start + _CHUNK] = whole(encoder.backend, chunk, encoder.prompt(), False).text
            bar.update(len(chunk))
    places = {name: place for place, name in enumerate(distinct)}
    return vectors[[places[name] for name in names]]


def _key(encoder: Encoder) -> str:
    tagging = encoder.tagger.settings, RULES_VERSION, encoder.ontology.contents.names
    described = [FORMAT, __version__, encoder.backend.digest(), encoder.prompt(), tagging]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def _digest(key: str, arrays: Mapping[str, NDArray]) -> bytes:
    digest = hashlib.sha256(key.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.ravel().data)
    return digest.digest()


def _prune(newest: Path) -> None:
    with suppress(OSError):  # another process may be doing the same
        total = 0
        for path in sorted(newest.parent.glob("*.index"), key=lambda path: -path.stat().st_mtime_ns):
            total += path.stat().st_size
            if total > MOST_BYTES and path != newest:
                path.unlink()
