"""Neural models as sources."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hiernum.encoding import Encoder
from hiernum.errors import HiernumError
from hiernum.sources.concepts import sample_labels
from hiernum.sources.distances import COSINE
from hiernum.sources.protocol import Scores, Source, VectorSource
from hiernum.storage.atomic_save import CONFIG_FILE
from hiernum.storage.hub import locate, read_json

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder, SentenceTransformer

_PROGRESS_FROM = 2000


class SentenceSource(VectorSource):
    """A sentence-transformers bi-encoder."""

    stored_kind = "model"

    def __init__(self, model: SentenceTransformer, name: str) -> None:
        self.model, self.name = model, name

    def write_data(self, folder: Path) -> dict[str, Any]:
        _save_model(self.model, folder)
        return {}

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        # Speed trick: a batch is padded to its longest text, so short texts can go in far larger batches.
        size = int(np.clip(4096 // max([1, *map(len, texts)]), 32, 256))
        vectors = self.model.encode(texts, batch_size=size, show_progress_bar=_shows_progress(texts))
        return np.asarray(vectors, np.float32)


class CrossSource(Source):
    """A cross-encoder, which reads both texts at once and has no vectors."""

    stored_kind = "model"

    def __init__(self, model: CrossEncoder, name: str) -> None:
        self.model, self.name = model, name

    def write_data(self, folder: Path) -> dict[str, Any]:
        _save_model(self.model, folder)
        return {}

    def _score(self, first: list[str], second: list[str]) -> Scores:
        pairs = list(zip(first, second, strict=True))
        return np.asarray(self.model.predict(pairs, show_progress_bar=_shows_progress(first)), np.float64)


class EncoderSource(VectorSource):
    """A hiernum model. It scores as `Encoder.score` does, unless it is `measured_by` a distance."""

    stored_kind = "model"

    def __init__(self, encoder: Encoder, name: str) -> None:
        self.encoder, self.name, self.ontology = encoder, name, encoder.ontology
        self.ceiling = None if encoder.routes.measure == "paper" else COSINE.ceiling

    def write_data(self, folder: Path) -> dict[str, Any]:
        _save_model(self.encoder, folder)
        return {}

    def objects(self, limit: int) -> list[str]:
        return sample_labels(self.encoder.ontology, limit)

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        return self.encoder.encode(texts, progress=_shows_progress(texts))

    def _score(self, first: list[str], second: list[str]) -> Scores:
        if self.distance:
            return super()._score(first, second)
        return self.encoder.score(first, second, progress=_shows_progress(first)).astype(np.float64)

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        if self.distance:
            return super()._score_matrix(rows, columns)
        return self.encoder.score_matrix(rows, columns, progress=_shows_progress(columns)).astype(np.float64)


def load_model(folder_or_id: str) -> Encoder | CrossEncoder | SentenceTransformer:
    """Load a model with the class that its configuration calls for."""
    place = locate(folder_or_id)
    try:
        config = read_json(place, CONFIG_FILE)
    except HiernumError:
        # sentence-transformers also takes its own models without their owner, and cached static models.
        if Path(place).is_dir() or ("/" in place and not read_json(place, "modules.json")):
            raise
        config = None
    config = config if isinstance(config, dict) else {}
    if "hiernum_format" in config:
        return Encoder.from_pretrained(place)
    from sentence_transformers import CrossEncoder, SentenceTransformer

    from hiernum.modeling.base_model import load_checked

    classifies = any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    scores_pairs = classifies and len(config.get("id2label", ())) == 1
    return load_checked(CrossEncoder if scores_pairs else SentenceTransformer, place)


def model_source(model: Any, name: str | None = None) -> Source:
    """Wrap an `Encoder`, a `CrossEncoder` or a `SentenceTransformer` as a source."""
    if isinstance(model, Encoder):
        return EncoderSource(model, name or f"{model.backend.base_name} with {model.ontology.name}")
    from sentence_transformers import CrossEncoder

    name = name or model.model_card_data.base_model or type(model).__name__
    return CrossSource(model, name) if isinstance(model, CrossEncoder) else SentenceSource(model, name)


def _save_model(model: Any, folder: Path) -> None:
    from hiernum.modeling.base_model import quiet

    try:
        with quiet():
            model.save_pretrained(str(folder))
    # On a full disk safetensors and tokenizers raise types of their own.
    except Exception as error:
        raise OSError(str(error)) from error


def _shows_progress(texts: list[str]) -> bool:
    return len(texts) >= _PROGRESS_FROM and sys.stderr.isatty()
