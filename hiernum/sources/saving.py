"""A fused source's folder. docs/fusion.md describes its files.

The manifest names one folder of data. A new one is written beside it before the manifest is replaced, so a
kill at any moment leaves the old source or the new one, whole. Saves take turns by the folder's lock.
"""

import json
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from hiernum.common.files import StrPath, read_bytes, user_path
from hiernum.common.outputs import replacing, visible_names
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.sources.concepts import ConceptSource
from hiernum.sources.distances import as_distance, is_stock
from hiernum.sources.fused import CorrectedSource, Fusion, Layer, VotedSource
from hiernum.sources.panel import VOTING_METHODS, Panel
from hiernum.sources.protocol import Source, VectorSource
from hiernum.sources.scores import TableSource
from hiernum.sources.votes import as_weights
from hiernum.sources.words import WordSource
from hiernum.storage.atomic_save import mode_of, read_whole, save_elsewhere, set_mode, writing
from hiernum.storage.checksums import checksums, verify
from hiernum.storage.confinement import check_inside, check_model
from hiernum.tables import Pairs
from hiernum.vectors import Vectors

MANIFEST = "fusion.json"
FORMAT, VERSION = "hiernum-fusion", 1
_DATA = re.compile(r"data-[0-9a-f]{8}")
# By name, so that saving other sources does not cost the import of torch.
_MODEL_MODULE = "hiernum.sources.models"

Entry = dict[str, Any]


def holds_fusion(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def check_folder(folder: StrPath) -> None:
    """Refuse a place that cannot be written, or that holds anything but a fused source and hidden files."""
    path = user_path(folder)
    # A killed save may have left its data.
    others = [name for name in visible_names(folder) if not _DATA.fullmatch(name)]
    if holds_fusion(path):
        _manifest(path)
    elif others:
        raise HiernumError(
            f"{folder} already holds something that is not a fused source ({others[0]}). "
            "Choose a new or empty folder."
        )


def check_savable(source: Source) -> None:
    """A saved source holds data only, so that opening one runs nobody's code."""
    plain = (VotedSource, CorrectedSource, WordSource, ConceptSource, TableSource)
    distance = source.distance if isinstance(source, VectorSource) else None
    if (type(source) not in plain and type(source).__module__ != _MODEL_MODULE) or (
        distance and not is_stock(distance)
    ):
        raise HiernumError(
            f"Cannot save a fusion of {source.name}, which runs your own code: a saved source holds data "
            "only. Write its scores to a table with `hiernum save-scores`, and fuse that."
        )
    for member in source.members if isinstance(source, Fusion) else ():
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
    check_inside(folder, [folder / MANIFEST])
    # Only what the manifest names is surely ours: a user's data-20240101 has such a name too.
    named = str(_manifest(folder).get("data")) if holds_fusion(folder) else ""
    old = folder / named if _DATA.fullmatch(named) and not (folder / named).is_symlink() else None
    data = folder / f"data-{secrets.token_hex(4)}"
    with replacing(folder / MANIFEST) as manifest:
        scratch = manifest.with_name(data.name)
        content = {"format": FORMAT, "version": VERSION, "source": _write(source, scratch), "data": data.name}
        listed = checksums(scratch, _names(scratch))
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


def load(folder: StrPath) -> Source:
    path = user_path(folder)
    return read_whole(path, lambda: _load(path), MANIFEST)


def _load(path: Path) -> Source:
    manifest = _manifest(path)
    try:
        if not _DATA.fullmatch(manifest["data"]):
            raise ValueError("'data' is not valid")
        data, listed = path / manifest["data"], manifest["files"]
        check_inside(path, [data])
        check_inside(path, [*data.rglob("[!.]*"), *(data / name for name in listed)])
        advice = "Copy the fused source's folder again, or fuse its sources anew."
        verify(data, listed, advice)
        if added := set(_names(data)) - listed.keys():
            raise HiernumError(f"{data / min(added)} was added since the source was saved. {advice}")
        return _read(manifest["source"], data)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(path, error) from error


def _manifest(folder: Path) -> Entry:
    check_inside(folder, [folder / MANIFEST])
    try:
        manifest = json.loads(read_bytes(folder / MANIFEST))
        if manifest["format"] != FORMAT or manifest["version"] < 1:
            raise ValueError("'format' or 'version' is not valid")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise _damaged(folder, error) from error
    if manifest["version"] > VERSION:
        raise HiernumError(
            f"{folder} is a fused source of version {manifest['version']}, and this release of hiernum reads "
            f"up to version {VERSION}. Upgrade hiernum."
        )
    return manifest


def _damaged(folder: Path, error: Exception) -> HiernumError:
    return HiernumError(
        f"{folder / MANIFEST} is damaged, or is not a fused source's ({type(error).__name__}: {error}). "
        "Copy the folder again, or choose another."
    )


def _names(data: Path) -> list[str]:
    """List the files under `data`. File managers leave hidden files of their own, so those do not count."""
    return [file.relative_to(data).as_posix() for file in data.rglob("[!.]*") if file.is_file()]


def _write(source: Source, place: Path) -> Entry:
    place.mkdir()
    entry: Entry = {"name": source.name}
    if isinstance(source, VectorSource) and source.distance:
        entry["distance"] = source.distance.name
    if isinstance(source, WordSource | TableSource):
        entry["case_sensitive"] = source.case_sensitive
    if isinstance(source, Fusion):
        entry["members"] = [_write(member, place / str(n)) for n, member in enumerate(source.members)]

    if isinstance(source, VotedSource):
        np.save(place / "panel.npy", source.panel.scores)
        return {
            "kind": "vote",
            "method": source.panel.method,
            "weights": source.panel.weights.tolist(),
        } | entry
    if isinstance(source, CorrectedSource):
        for name, array in {"means": source.means, **vars(source.layer)}.items():
            np.save(place / f"{name}.npy", array)
        return {"kind": "layer"} | entry
    if isinstance(source, WordSource):
        (place / "words.json").write_text(json.dumps(source.vectors.words))
        np.save(place / "vectors.npy", source.vectors.matrix)
        return {"kind": "vectors"} | entry
    if isinstance(source, TableSource):
        (place / "pairs.json").write_text(json.dumps([source.pairs.first, source.pairs.second]))
        np.save(place / "scores.npy", np.asarray(source.pairs.scores))
        return {"kind": "scores"} | entry
    if isinstance(source, ConceptSource):
        source.ontology.save(place / "ontology.json")
        return {"kind": "ontology"} | entry
    _write_model(source, place)
    return {"kind": "model"} | entry


def _write_model(source: Any, place: Path) -> None:
    from hiernum.modeling.base_model import quiet

    try:
        with quiet():
            (source.encoder if hasattr(source, "encoder") else source.model).save_pretrained(str(place))
    # On a full disk safetensors and tokenizers raise types of their own.
    except Exception as error:
        raise OSError(str(error)) from error


def _read(entry: Entry, place: Path) -> Source:
    source = _read_kind(entry, place)
    if "distance" in entry:
        # Any other name would be taken for a function to import.
        if not isinstance(source, VectorSource) or not str(entry["distance"]).isalpha():
            raise ValueError("'distance' is not valid")
        return source.measured_by(as_distance(entry["distance"])).named(source.name)
    return source


def _read_kind(entry: Entry, place: Path) -> Source:
    kind, name = entry["kind"], str(entry["name"])
    members: list[Any] = [_read(own, place / str(n)) for n, own in enumerate(entry.get("members", ()))]

    def array(stem: str) -> np.ndarray:
        return np.load(place / f"{stem}.npy", allow_pickle=False)

    if kind == "vote":
        method, weights, scores = entry["method"], entry["weights"], array("panel")
        if method not in VOTING_METHODS or not len(members) == len(weights) == len(scores):
            raise ValueError("'method', 'weights' or 'members' is not valid")
        return VotedSource(members, Panel(method, as_weights(weights, len(members)), scores), name)
    if kind == "layer":
        return CorrectedSource(members, array("means"), Layer(array("weight"), array("bias")), name)
    if kind == "vectors":
        vectors = Vectors(json.loads(read_bytes(place / "words.json")), array("vectors"))
        return WordSource(vectors, name, case_sensitive=entry["case_sensitive"])
    if kind == "scores":
        first, second = json.loads(read_bytes(place / "pairs.json"))
        return TableSource(
            Pairs(first, second, array("scores")), name, case_sensitive=entry["case_sensitive"]
        )
    if kind == "ontology":
        return ConceptSource(Ontology.load(place / "ontology.json"), name)
    if kind != "model":
        raise ValueError(f"the kind {kind!r} is unknown")
    from hiernum.sources.models import load_model, model_source

    for folder in (place, *(inner for inner in place.rglob("*") if inner.is_dir())):
        check_model(folder)
    return model_source(load_model(str(place.absolute())), name)
