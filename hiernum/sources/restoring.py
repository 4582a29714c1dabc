"""Loading the fused source that `saving` wrote."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hiernum.common.files import StrPath, read_bytes, user_path
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.sources.concepts import ConceptSource
from hiernum.sources.distances import as_distance
from hiernum.sources.fused import CorrectedSource, Layer, VotedSource
from hiernum.sources.panel import VOTING_METHODS, Panel
from hiernum.sources.protocol import Source, VectorSource
from hiernum.sources.saving import DATA_FOLDER, MANIFEST, damaged_error, list_files, read_manifest
from hiernum.sources.scores import TableSource
from hiernum.sources.votes import as_weights
from hiernum.sources.words import WordSource
from hiernum.storage.atomic_save import read_whole
from hiernum.storage.checksums import verify
from hiernum.storage.confinement import check_inside, check_model
from hiernum.tables import Pairs
from hiernum.vectors import Vectors


def load_fusion(folder: StrPath) -> Source:
    """Load a fused source's folder. Refuse it if a file is missing, changed, added or outside it."""
    path = user_path(folder)
    return read_whole(path, lambda: _load(path), MANIFEST)


def _load(path: Path) -> Source:
    manifest = read_manifest(path)
    try:
        if not DATA_FOLDER.fullmatch(manifest["data"]):
            raise ValueError("'data' is not valid")
        data, listed = path / manifest["data"], manifest["files"]
        check_inside(path, [data])
        check_inside(path, [*data.rglob("[!.]*"), *(data / name for name in listed)])
        advice = "Copy the fused source's folder again, or fuse its sources anew."
        verify(data, listed, advice)
        if added := set(list_files(data)) - listed.keys():
            raise HiernumError(f"{data / min(added)} was added since the source was saved. {advice}")
        return _read(manifest["source"], data)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged_error(path, error) from error


def _read(entry: dict[str, Any], folder: Path) -> Source:
    """Rebuild one source, with its distance, from its entry in the manifest and its folder of data."""
    source = _read_kind(entry, folder)
    if "distance" in entry:
        # Any other name would be taken for a function to import.
        if not isinstance(source, VectorSource) or not str(entry["distance"]).isalpha():
            raise ValueError("'distance' is not valid")
        return source.measured_by(as_distance(entry["distance"])).named(source.name)
    return source


def _read_kind(entry: dict[str, Any], folder: Path) -> Source:
    """Rebuild a source by its `stored_kind`, from what its `write_data` wrote."""
    kind, name = entry["kind"], str(entry["name"])
    members: list[Any] = [_read(own, folder / str(n)) for n, own in enumerate(entry.get("members", ()))]

    def array(stem: str) -> np.ndarray:
        return np.load(folder / f"{stem}.npy", allow_pickle=False)

    if kind == "vote":
        method, weights, scores = entry["method"], entry["weights"], array("panel")
        if method not in VOTING_METHODS or not len(members) == len(weights) == len(scores):
            raise ValueError("'method', 'weights' or 'members' is not valid")
        return VotedSource(members, Panel(method, as_weights(weights, len(members)), scores), name)
    if kind == "layer":
        return CorrectedSource(members, array("means"), Layer(array("weight"), array("bias")), name)
    if kind == "vectors":
        vectors = Vectors(json.loads(read_bytes(folder / "words.json")), array("vectors"))
        return WordSource(vectors, name, case_sensitive=entry["case_sensitive"])
    if kind == "scores":
        first, second = json.loads(read_bytes(folder / "pairs.json"))
        return TableSource(
            Pairs(first, second, array("scores")), name, case_sensitive=entry["case_sensitive"]
        )
    if kind == "ontology":
        return ConceptSource(Ontology.load(folder / "ontology.json"), name)
    if kind != "model":
        raise ValueError(f"the kind {kind!r} is unknown")
    from hiernum.sources.models import load_model, model_source

    for part in (folder, *(inner for inner in folder.rglob("*") if inner.is_dir())):
        check_model(part)
    return model_source(load_model(str(folder.absolute())), name)
