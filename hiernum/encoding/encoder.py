"""The class that users hold."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np
from numpy.typing import NDArray

from hiernum.encoding import exporting, folder, scoring
from hiernum.encoding.backends.base import Backend
from hiernum.encoding.explanation import Explanation, match_concepts
from hiernum.encoding.parts import sentence_vectors, whole
from hiernum.encoding.reading import Texts, as_list, read
from hiernum.encoding.record import Record
from hiernum.encoding.scoring import Encoded
from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.ontology import Ontology
from hiernum.routes import DEFAULT_BASE, Routes
from hiernum.tagging import Tagger
from hiernum.tokens import Reading

if TYPE_CHECKING:
    import torch

    from hiernum.encoding.backends.pytorch import TorchBackend
    from hiernum.encoding.linking import Linker
    from hiernum.modeling import HiernumModel, HiernumTokenizer


class Encoder:
    """A text encoder with an ontology: it gives vectors, scores pairs of texts, and says why.

    Attributes:
        backend: What runs the model. Its `name` is "torch", "onnx", "int8" or "static".
        record: How it was trained, and how it did on held-out data; None if it is untrained.
    """

    def __init__(
        self,
        model: HiernumModel | Backend,
        tokenizer: HiernumTokenizer | None = None,
        record: Record | None = None,
    ) -> None:
        if not isinstance(model, Backend):
            from hiernum.encoding.backends.pytorch import TorchBackend

            if tokenizer is None:
                raise HiernumError("Give the model's tokenizer too, or use Encoder.from_pretrained.")
            model = TorchBackend(model, tokenizer)
        self.backend, self.record = model, record

    @classmethod
    def from_ontology(
        cls,
        ontology: Any = None,
        base: StrPath = DEFAULT_BASE,
        *,
        routes: Routes | str = "default",
        device: str | torch.device | None = None,
    ) -> Encoder:
        """An untrained encoder.

        Args:
            ontology: An `Ontology`, whatever `Ontology.load` takes, or a `Tagger` with settings of your own.
            base: The folder or Hugging Face id of a DistilBERT, BERT, MPNet, RoBERTa or XLM-R model.
            routes: A `Routes`, or "default", "paper" or "off".
            device: By default a GPU, if there is one.
        """
        from hiernum.encoding.backends.pytorch import placed
        from hiernum.modeling.building import build

        model, tokenizer = build(as_tagger(ontology), base, Routes.of(routes))
        return cls(placed(model, device), tokenizer)

    @classmethod
    def from_pretrained(
        cls,
        folder_or_id: StrPath,
        *,
        backend: str | None = None,
        device: str | torch.device | None = None,
        mixed_precision: bool = True,
        **hub_options: Any,
    ) -> Encoder:
        """A saved or exported encoder.

        Args:
            backend: "torch", "onnx", "int8" or "static"; by default the folder's own.
            device: For torch. By default a GPU, if there is one.
            mixed_precision: Whether a GPU works in bfloat16.
            hub_options: Such as `revision` and `token`, for the Hugging Face Hub.
        """
        loaded, record = folder.load(folder_or_id, backend, device, mixed_precision, **hub_options)
        return cls(loaded, record=record)

    def save_pretrained(self, path: StrPath) -> None:
        """Write a folder that is whole in itself. The place must be new, empty or such a model's."""
        folder.save(path, self.backend, self.record)

    def export(self, path: StrPath, format: str = "onnx", *, progress: bool = False) -> None:
        """Write a folder that opens without torch: "onnx", in float32 and int8, or "static"."""
        exporting.check_export(format)
        folder.check_output(path, format)
        exported = folder.open_export(*exporting.export(self._torch, format, progress), format)
        folder.save(path, exported, self.record)

    def with_ontology(self, ontology: Any) -> Encoder:
        """A new encoder that has all this one's training, and another release of its ontology.

        A file is read in the language and over the relations of the present one. Encode stored texts again.
        """
        from hiernum.modeling.updating import update

        if not isinstance(ontology, Tagger):
            if not isinstance(ontology, Ontology):
                ontology = Ontology.load(
                    ontology, language=self.ontology.language, relations=self.ontology.relations
                )
            settings = self.tagger.settings
            near = {word: ontology.get(concept) for word, concept in settings["neighbours"].items()}
            settings["neighbours"] = {word: concept.id for word, concept in near.items() if concept}
            ontology = Tagger(ontology, **settings)
        model, tokenizer = update(self.model, self.tokenizer, ontology)
        # The record's figures still tell how it was trained, but it is no longer that run's result.
        record = self.record and replace(self.record, fingerprint="")
        return Encoder(model.to(self.model.device), tokenizer, record)

    @property
    def model(self) -> HiernumModel:
        return self._torch.model

    @property
    def tokenizer(self) -> HiernumTokenizer:
        return self._torch.tokenizer

    @property
    def tagger(self) -> Tagger:
        return self.backend.tagger

    @property
    def ontology(self) -> Ontology:
        return self.tagger.ontology

    @property
    def width(self) -> int:
        """Of a vector from `encode`."""
        return self.backend.width

    @property
    def routes(self) -> Routes:
        """Assign to switch a route or change its weight. The kind and widths of the tables are fixed."""
        return self.backend.routes

    @routes.setter
    def routes(self, routes: Routes) -> None:
        routes = Routes.of(routes)
        for name in self.backend.fixed_routes:
            if getattr(routes, name) != getattr(self.routes, name):
                raise HiernumError(
                    f"{name} is {getattr(self.routes, name)!r} in this model's weights, and cannot change. "
                    "Use dataclasses.replace(encoder.routes, ...), or make a new model."
                )
        self.backend.routes = routes

    def encode(self, texts: Texts, *, prompt_name: str | None = None, progress: bool = False) -> NDArray:
        """Unit float32 rows, or one vector for one string. `prompt_name` picks one of the base's prompts."""
        vectors = sentence_vectors(self.backend, as_list(texts), self.prompt(prompt_name), progress)
        return vectors[0] if isinstance(texts, str) else vectors

    @overload
    def score(self, first: str, second: str, *, progress: bool = False) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, first: Texts, second: Texts, *, progress: bool = False) -> NDArray: ...
    def score(self, first: Texts, second: Texts, *, progress: bool = False) -> float | NDArray:
        """From -1 to 1: a float for two strings, else an array. A lone string goes with each of a list."""
        scores = scoring.score(
            self.ontology, self.routes, self.similarities(first, second, progress=progress)
        )
        return float(scores[0]) if isinstance(first, str) and isinstance(second, str) else scores

    def score_matrix(
        self, queries: Texts | Encoded, documents: Texts | Encoded, *, progress: bool = False
    ) -> NDArray:
        """(queries, documents): `score` for every pair. For texts that are used again, give their `parts`."""
        if not isinstance(queries, Encoded) and not isinstance(documents, Encoded):
            sides = self._both(as_list(queries), as_list(documents), progress)
        else:
            sides = self._encoded(queries, progress), self._encoded(documents, progress)
        return scoring.score_matrix(self.ontology, self.routes, *sides)

    def explain(self, first: str, second: str) -> Explanation:
        """The score, each route's share of it, and the concepts that matched, with their common ancestors."""
        if not isinstance(first, str) or not isinstance(second, str):
            raise HiernumError("explain takes two strings. Call it once for each pair.")
        found = self.similarities(first, second)
        names = ("text", "channel", "correction")
        shares = scoring.shares(self.ontology, self.routes, found)
        return Explanation(
            float(scoring.score(self.ontology, self.routes, found)[0]),
            {name: float(share[0]) for name, share in zip(names, shares, strict=True)},
            {
                name: None if np.isnan(one[0]) else float(one[0])
                for name, one in zip(names, found[:3], strict=True)
            },
            float(found.coverage[0]),
            *match_concepts(self.tagger, self.routes.measure, first, second),
        )

    def link(self, mentions: Texts, top_k: int = 5, *, progress: bool = False) -> Any:
        """For each mention its likeliest concepts, as a list of `Candidate`; one such list for one string."""
        return self._linker(mentions, top_k, progress)

    def similarities(self, first: Texts, second: Texts, *, progress: bool = False) -> scoring.Similarities:
        """The three similarities that `score` weighs, and the coverage that it weighs them by."""
        left, right = as_list(first), as_list(second)
        if isinstance(first, str):
            left *= len(right)
        elif isinstance(second, str):
            right *= len(left)
        if len(left) != len(right):
            raise HiernumError(
                f"score pairs texts off, but got {len(left)} and {len(right)}. For all pairs: score_matrix."
            )
        return scoring.paired(self.ontology, self.routes, *self._both(left, right, progress))

    def parts(self, texts: Texts, *, prompt_name: str | None = None, progress: bool = False) -> Encoded:
        """What the model and the tagger make of these texts."""
        return whole(self.backend, as_list(texts), self.prompt(prompt_name), progress)

    def read(self, texts: list[str], prompt_name: str | None = None) -> list[Reading]:
        """The texts as the model takes them, after the base's prompt of this name or its usual one."""
        return read(self.backend.splitter, self.tagger, texts, self.prompt(prompt_name))

    def prompt(self, name: str | None = None) -> str:
        """What the base puts before every text, or its prompt of this name."""
        prompts = self.backend.prompts
        if name not in prompts:
            known = ", ".join(filter(None, prompts)) or "none"
            raise HiernumError(f"Unknown prompt {name!r}. This model has: {known}.")
        return prompts[name]

    def _encoded(self, texts: Texts | Encoded, progress: bool) -> Encoded:
        if not isinstance(texts, Encoded):
            return self.parts(texts, progress=progress)
        if (texts.text.shape[1], texts.concepts.shape[1]) != (
            self.backend.text_size,
            self.backend.channel_size,
        ):
            raise HiernumError("These parts are from another model or other routes. Make them again.")
        return texts

    @property
    def _torch(self) -> TorchBackend:
        if self.backend.export:
            raise HiernumError(
                f"The backend {self.backend.name!r} has no torch model. "
                "Load the model that was exported, with the backend 'torch'."
            )
        return cast("TorchBackend", self.backend)

    @cached_property
    def _linker(self) -> Linker:
        from hiernum.encoding.linking import Linker

        return Linker(self)

    def _both(self, first: list[str], second: list[str], progress: bool) -> tuple[Encoded, Encoded]:
        encoded = self.parts(first + second, progress=progress)
        return encoded[: len(first)], encoded[len(first) :]

    def __repr__(self) -> str:
        return f"<Encoder: {self.backend.base_name} with {len(self.ontology):,} concepts>"


def as_tagger(ontology: Any) -> Tagger:
    return ontology if isinstance(ontology, Tagger) else Tagger(Ontology.load(ontology))
