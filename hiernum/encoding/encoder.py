"""The class that users hold."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, overload

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.encoding import folder, scoring
from hiernum.encoding.explanation import Explanation, match_concepts
from hiernum.encoding.linking import Linker
from hiernum.encoding.reading import Reader, Texts, as_list, embed
from hiernum.encoding.record import Record
from hiernum.encoding.scoring import Encoded
from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.modeling import HiernumModel, HiernumTokenizer
from hiernum.modeling.building import build
from hiernum.modeling.layers import join
from hiernum.modeling.updating import update
from hiernum.ontology import Ontology
from hiernum.routes import DEFAULT_BASE, Routes
from hiernum.tagging import Tagger

_BATCH_TOKENS = {"cpu": 2048}
_ACCELERATOR_BATCH_TOKENS = 32768
# Texts are tokenized this many at a time, which bounds the memory that their tokens take.
_CHUNK = 8192


class Encoder:
    """A text encoder with an ontology: it gives vectors, scores pairs of texts, and says why.

    Attributes:
        model, tokenizer: The transformers objects underneath.
        record: How it was trained, and how it did on held-out data; None if it is untrained.
    """

    def __init__(
        self, model: HiernumModel, tokenizer: HiernumTokenizer, record: Record | None = None
    ) -> None:
        self.model = model.eval()
        self.tokenizer = tokenizer
        self.record = record
        self.reader = Reader(tokenizer)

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
        model, tokenizer = build(as_tagger(ontology), base, Routes.of(routes))
        return cls(_placed(model, device), tokenizer)

    @classmethod
    def from_pretrained(
        cls,
        folder_or_id: StrPath,
        *,
        backend: str = "torch",
        device: str | torch.device | None = None,
        **hub_options: Any,
    ) -> Encoder:
        """A saved encoder. `hub_options`, such as `revision` and `token`, go to the Hugging Face Hub."""
        if backend != "torch":
            raise HiernumError(f"Unknown backend {backend!r}. This release has only 'torch'.")
        model, tokenizer, record = folder.load(folder_or_id, **hub_options)
        return cls(_placed(model, device), tokenizer, record)

    def save_pretrained(self, path: StrPath) -> None:
        """Write a folder that is whole in itself. The place must be new, empty or a hiernum model's."""
        folder.save(path, self.model, self.tokenizer, self.record)

    def with_ontology(self, ontology: Any) -> Encoder:
        """A new encoder that has all this one's training, and another release of its ontology.

        A file is read in the language and over the relations of the present one. Encode stored texts again.
        """
        if not isinstance(ontology, Tagger):
            if not isinstance(ontology, Ontology):
                ontology = Ontology.load(
                    ontology, language=self.ontology.language, relations=self.ontology.relations
                )
            settings = self.tokenizer.tagger.settings
            near = {word: ontology.get(concept) for word, concept in settings["neighbours"].items()}
            settings["neighbours"] = {word: concept.id for word, concept in near.items() if concept}
            ontology = Tagger(ontology, **settings)
        model, tokenizer = update(self.model, self.tokenizer, ontology)
        # The record's figures still tell how it was trained, but it is no longer that run's result.
        record = self.record and replace(self.record, fingerprint="")
        return Encoder(model.to(self.model.device), tokenizer, record)

    @property
    def ontology(self) -> Ontology:
        return self.tokenizer.ontology

    @property
    def routes(self) -> Routes:
        """Assign to switch a route or change its weight. The kind and widths of the tables are fixed."""
        return self.model.config.get_routes()

    @routes.setter
    def routes(self, routes: Routes) -> None:
        routes = Routes.of(routes)
        for name in ("table", "embedding_size", "channel_size"):
            if getattr(routes, name) != getattr(self.routes, name):
                raise HiernumError(
                    f"{name} is {getattr(self.routes, name)!r} in this model's weights, and cannot change. "
                    "Use dataclasses.replace(encoder.routes, ...), or make a new model."
                )
        self.model.config.routes = asdict(routes)

    def encode(self, texts: Texts, *, prompt_name: str | None = None, progress: bool = False) -> NDArray:
        """Unit float32 rows, or one vector for one string. `prompt_name` picks one of the base's prompts."""
        encoded = self.parts(as_list(texts), prompt_name=prompt_name, progress=progress)
        vectors = encoded.text
        if weight := self.routes.channel_weight:
            text, concepts, coverage = map(torch.from_numpy, (vectors, encoded.concepts, encoded.coverage))
            vectors = join(text, concepts, weight, coverage).numpy()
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

    def score_matrix(self, queries: Texts, documents: Texts, *, progress: bool = False) -> NDArray:
        """(queries, documents): `score` for every pair."""
        sides = self._both(as_list(queries), as_list(documents), progress)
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
            *match_concepts(self.tokenizer, self.routes.measure, first, second),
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

    def parts(self, texts: list[str], *, prompt_name: str | None = None, progress: bool = False) -> Encoded:
        """What the model and the tagger make of these texts. A repeated text is encoded once."""
        prompt = self.prompt(prompt_name)
        # Sorted, so that the batches, and with them the rounding, do not depend on the order of the input.
        distinct = sorted(set(texts), key=lambda text: (-len(text), text))
        config = self.model.config
        text = np.empty((len(distinct), config.text_size), dtype=np.float32)
        concepts = np.empty((len(distinct), config.projection_dim - config.text_size), dtype=np.float32)
        coverage = np.empty(len(distinct), dtype=np.float32)
        h_ids: list[list[int]] = []
        batch_tokens = _BATCH_TOKENS.get(self.model.device.type, _ACCELERATOR_BATCH_TOKENS)
        bar = tqdm(total=len(distinct), desc="Encoding", unit="text", disable=not progress, delay=2)
        with torch.inference_mode(), bar:
            for start in range(0, len(distinct), _CHUNK):
                readings = self.reader(distinct[start : start + _CHUNK], prompt)
                h_ids += [reading.h_ids for reading in readings]
                for places, output in embed(self.model, readings, batch_tokens):
                    text[start:][places] = output["text_embedding"].cpu().numpy()
                    coverage[start:][places] = output["coverage"].cpu().numpy()
                    if concepts.size:
                        concepts[start:][places] = output["concept_embedding"].cpu().numpy()
                    bar.update(len(places))
        place_of = {one: place for place, one in enumerate(distinct)}
        order = [place_of[one] for one in texts]
        return Encoded(text[order], concepts[order], coverage[order], [h_ids[place] for place in order])

    def prompt(self, name: str | None = None) -> str:
        """What the base puts before every text, or its prompt of this name."""
        prompts = self.tokenizer.prompts
        if name is not None and name not in prompts:
            raise HiernumError(f"Unknown prompt {name!r}. This model has: {', '.join(prompts) or 'none'}.")
        return prompts.get(name or self.tokenizer.default_prompt_name or "", "")

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self)

    def _both(self, first: list[str], second: list[str], progress: bool) -> tuple[Encoded, Encoded]:
        encoded = self.parts(first + second, progress=progress)
        return encoded[: len(first)], encoded[len(first) :]

    def __repr__(self) -> str:
        return f"<Encoder: {self.model.config.base_name} with {len(self.ontology):,} concepts>"


def as_tagger(ontology: Any) -> Tagger:
    return ontology if isinstance(ontology, Tagger) else Tagger(Ontology.load(ontology))


def _placed(model: HiernumModel, device: str | torch.device | None) -> HiernumModel:
    try:
        return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    # A torch built without CUDA fails an assertion.
    except (RuntimeError, AssertionError) as error:
        raise HiernumError(f"Cannot use the device {device!r}: {error}. Try 'cpu'.") from error
