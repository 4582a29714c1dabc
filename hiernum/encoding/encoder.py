"""`Encoder`, the public interface to a model. It checks arguments, and leaves the work to other modules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np
from numpy.typing import NDArray

from hiernum.common.checks import check_keywords
from hiernum.common.files import StrPath
from hiernum.encoding import persistence
from hiernum.encoding.backends import exporting
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.explanation import Explanation, explain_pair
from hiernum.encoding.fingerprint import Fingerprint
from hiernum.encoding.inputs import Texts, as_list, pair_up
from hiernum.encoding.linker_cache import LinkerCache
from hiernum.encoding.pipeline import encode_parts, sentence_vectors
from hiernum.encoding.record import Record
from hiernum.errors import HiernumError
from hiernum.grounding.ranking import Candidate
from hiernum.ontology import Ontology
from hiernum.routes import scoring, windows
from hiernum.routes.hids import TokenizedText
from hiernum.routes.scoring import Encoded
from hiernum.routes.settings import Routes
from hiernum.tagging import Tagger
from hiernum.text.scripts import alphabet_of

if TYPE_CHECKING:
    import torch

    from hiernum.encoding.backends.pytorch import TorchBackend
    from hiernum.modeling import HiernumModel, HiernumTokenizer

_HUB_OPTIONS = "revision", "token", "cache_dir", "subfolder", "force_download", "local_files_only"


class Encoder:
    """A text encoder with an ontology. It encodes, scores, explains and links texts.

    A call whose texts are mostly in a script that the base cannot read is refused. A program that feeds its
    texts in pieces calls `check_readable` once, and then passes `check_script=False`.

    Args:
        model: A hiernum model of transformers. `from_ontology` and `from_pretrained` make one for you.
        tokenizer: The model's `HiernumTokenizer`.
        record: The training record, if there is one.
        mixed_precision: Whether a GPU works in bfloat16.

    Attributes:
        backend: What runs the model. Its `name` is "torch", "onnx", "int8" or "static".
        record: How it was trained, and how it did on held-out data; None if it is untrained.
    """

    def __init__(
        self,
        model: HiernumModel | Backend,
        tokenizer: HiernumTokenizer | None = None,
        record: Record | None = None,
        *,
        mixed_precision: bool = True,
    ) -> None:
        if not isinstance(model, Backend):
            from hiernum.encoding.backends.pytorch import TorchBackend
            from hiernum.modeling.tokenizer_check import check_tokenizer

            if tokenizer is None:
                raise HiernumError("Give the model's tokenizer too, or use Encoder.from_pretrained.")
            check_tokenizer(model, tokenizer)
            model = TorchBackend(model, tokenizer, mixed_precision)
        self.backend, self.record, self._fingerprint = model, record, Fingerprint(model)
        self._linkers = LinkerCache()

    @classmethod
    def from_ontology(
        cls,
        ontology: Any = None,
        base: StrPath | None = None,
        *,
        routes: Routes | str = "default",
        device: str | torch.device | None = None,
        mixed_precision: bool = True,
        columns: Mapping[str, str | int] | str | None = None,
        encoding: str | None = None,
    ) -> Encoder:
        """Make an untrained encoder.

        Args:
            ontology: An `Ontology`, whatever `Ontology.load` takes, or a `Tagger` with settings of your own.
            base: The folder or Hugging Face id of a DistilBERT, BERT, MPNet, RoBERTa or XLM-R model. By
                default MiniLM: the multilingual one if the ontology's language or names call for it.
            routes: A `Routes`, or "default", "paper" or "off".
            device: By default a GPU, if there is one.
            mixed_precision: Whether a GPU works in bfloat16.
            columns, encoding: As for `Ontology.load`.
        """
        from hiernum.encoding.backends.pytorch import TorchBackend, move_model
        from hiernum.encoding.base_choice import choose_base
        from hiernum.modeling.assembly import build

        if columns is not None or encoding is not None:
            ontology = Ontology.load(ontology, columns=columns, encoding=encoding)
        tagger = as_tagger(ontology)
        base = choose_base(tagger.ontology) if base is None else base
        model, tokenizer = build(tagger, base, Routes.of(routes))
        return cls(TorchBackend(move_model(model, device), tokenizer, mixed_precision))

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
        """Load a saved or exported encoder.

        Args:
            folder_or_id: A model's folder, or its id on the Hugging Face Hub.
            backend: "torch", "onnx", "int8" or "static"; by default the folder's own.
            device: For torch. By default a GPU, if there is one.
            mixed_precision: Whether a GPU works in bfloat16.
            hub_options: Such as `revision` and `token`, for the Hugging Face Hub.
        """
        known = "backend", "device", "mixed_precision", *_HUB_OPTIONS
        check_keywords("from_pretrained", hub_options, known)
        loaded, record = persistence.load(folder_or_id, backend, device, mixed_precision, **hub_options)
        return cls(loaded, record=record)

    def save_pretrained(self, path: StrPath) -> None:
        """Save the model, with its tokenizer and ontology, as a self-contained folder.

        Args:
            path: A new or empty folder, or one with a model of the same kind, which is replaced.
        """
        persistence.save(path, self.backend, self.record)

    def export(self, path: StrPath, format: str = "onnx", *, progress: bool = False) -> None:
        """Write a folder that loads without torch.

        Args:
            path: The folder, as for `save_pretrained`.
            format: "onnx", which has both float32 and int8 weights, or "static".
            progress: Show a progress bar.
        """
        exporting.check_export(format)
        persistence.check_output(path, format)
        exported = persistence.open_export(*exporting.export(self._torch, format, progress), format)
        persistence.save_result(path, exported, self.record)

    def with_ontology(self, ontology: Any, *, force: bool = False) -> Encoder:
        """Return a new encoder with this one's training and a new release of its ontology.

        Its vectors differ from this one's, so encode stored texts again.

        Args:
            ontology: A file, which is read with the present ontology's language, relations, branches and
                other options; or an `Ontology` or `Tagger`, which is taken as it is.
            force: Accept a release that looks cut off or unrelated.
        """
        from hiernum.encoding.releases import updated_tagger
        from hiernum.modeling.updating import update

        tagger = updated_tagger(self.tagger, ontology, force=force)
        model, tokenizer = update(self.model, self.tokenizer, tagger)
        # The record's figures still tell how it was trained, but it is no longer that run's result.
        record = self.record and replace(self.record, fingerprint="")
        mixed_precision = self._torch.mixed_precision
        return Encoder(model.to(self.model.device), tokenizer, record, mixed_precision=mixed_precision)

    @property
    def model(self) -> HiernumModel:
        """The transformers model. Only the torch back end has one."""
        return self._torch.model

    @property
    def tokenizer(self) -> HiernumTokenizer:
        """The transformers tokenizer. Only the torch back end has one."""
        return self._torch.tokenizer

    @property
    def tagger(self) -> Tagger:
        """The tagger that finds the mentions in texts."""
        return self.backend.tagger

    @property
    def ontology(self) -> Ontology:
        """The model's ontology."""
        return self.tagger.ontology

    @property
    def width(self) -> int:
        """The number of dimensions of a vector from `encode`."""
        return self.backend.width

    @property
    def fingerprint(self) -> str:
        """A hash that is equal exactly when two encoders' vectors may be compared. Store it beside them.

        It covers the weights, the ontology's names and links, the tagger's rules and settings, and the routes
        that shape a vector. An ONNX export has its model's.
        """
        return self._fingerprint.of_vectors()

    @property
    def routes(self) -> Routes:
        """The routes' settings. Assign to switch one or change a weight; the tables' shapes are fixed."""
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

    def encode(
        self,
        texts: Texts,
        *,
        prompt_name: str | None = None,
        progress: bool = False,
        check_script: bool = True,
    ) -> NDArray[np.float32]:
        """Return unit float32 vectors, of shape (texts, width), or (width,) for one string.

        Args:
            texts: A string or a list of strings.
            prompt_name: Which of the base's prompts to put before each text; None takes its default.
            progress: Show a progress bar.
            check_script: Refuse the call if most texts are in a script that the base cannot read.
        """
        (listed,) = self._checked_lists(check_script, texts)
        vectors = sentence_vectors(self.backend, listed, self.prompt(prompt_name), progress)
        return vectors[0] if isinstance(texts, str) else vectors

    @overload
    def score(self, first: str, second: str, *, progress: bool = ..., check_script: bool = ...) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(
        self, first: Texts, second: Texts, *, progress: bool = ..., check_script: bool = ...
    ) -> NDArray[np.float32]: ...
    def score(
        self, first: Texts, second: Texts, *, progress: bool = False, check_script: bool = True
    ) -> float | NDArray[np.float32]:
        """Score pairs of texts from -1 to 1: a float for two strings, else an array of shape (pairs,).

        Args:
            first, second: Two lists of one length. A lone string is paired with each text of the other.
            progress, check_script: As for `encode`.
        """
        found = self.similarities(first, second, progress=progress, check_script=check_script)
        scores = scoring.score(self.ontology, self.routes, found)
        return float(scores[0]) if isinstance(first, str) and isinstance(second, str) else scores

    def score_matrix(
        self,
        queries: Texts | Encoded,
        documents: Texts | Encoded,
        *,
        progress: bool = False,
        check_script: bool = True,
    ) -> NDArray[np.float32]:
        """Return `score` for all pairs, of shape (queries, documents).

        Args:
            queries, documents: Texts or, to avoid encoding them again, their `parts`.
            progress, check_script: As for `encode`.
        """
        given = queries, documents
        parts = [side for side in given if isinstance(side, Encoded)]
        if parts and {side.fingerprint for side in parts} != {self._fingerprint.of_parts()}:
            raise HiernumError(
                "These parts are from another model, or from before this one was changed. Make them again."
            )
        texts = self._checked_lists(
            check_script, *([] if isinstance(side, Encoded) else side for side in given)
        )
        made = self._encode_sides(texts[0], texts[1], progress)
        sides = (side if isinstance(side, Encoded) else new for side, new in zip(given, made, strict=True))
        return scoring.score_matrix(self.ontology, self.routes, *sides)

    def explain(self, first: str, second: str, *, check_script: bool = True) -> Explanation:
        """Return the score, each route's share of it, and the matched concepts with their ancestors.

        Args:
            first, second: One string each.
            check_script: As for `encode`.
        """
        if not isinstance(first, str) or not isinstance(second, str):
            raise HiernumError("explain takes two strings. Call it once for each pair.")
        found = self.similarities(first, second, check_script=check_script)
        return explain_pair(self.tagger, self.routes, first, second, found)

    @overload
    def link(  # type: ignore[overload-overlap]
        self, mentions: str, top_k: int = ..., *, progress: bool = ..., check_script: bool = ...
    ) -> list[Candidate]: ...
    @overload
    def link(
        self, mentions: Texts, top_k: int = ..., *, progress: bool = ..., check_script: bool = ...
    ) -> list[list[Candidate]]: ...
    def link(
        self, mentions: Texts, top_k: int = 5, *, progress: bool = False, check_script: bool = True
    ) -> list[Candidate] | list[list[Candidate]]:
        """Rank the concepts for each mention, best first. One string gets a single list of candidates.

        Args:
            mentions: A string or a list of strings. A blank one has no candidates.
            top_k: How many candidates a mention gets.
            progress, check_script: As for `encode`.
        """
        listed = as_list(mentions)
        # The ontology's own names are linked by their wording, whatever the base can read.
        if check_script and not all(one.isascii() or self.ontology.find(one) for one in listed):
            self.check_readable(listed)
        found = self._linkers.linker_for(self.backend).link(listed, top_k, progress)
        return found[0] if isinstance(mentions, str) else found

    def similarities(
        self, first: Texts, second: Texts, *, progress: bool = False, check_script: bool = True
    ) -> scoring.Similarities:
        """Return the three similarities and the coverage that `score` combines, each of shape (pairs,).

        Args:
            first, second, progress, check_script: As for `score`.
        """
        left, right = self._checked_lists(check_script, first, second)
        left, right = pair_up(left, right, (isinstance(first, str), isinstance(second, str)))
        return scoring.paired(self.ontology, self.routes, *self._encode_sides(left, right, progress))

    def parts(
        self,
        texts: Texts,
        *,
        prompt_name: str | None = None,
        progress: bool = False,
        check_script: bool = True,
    ) -> Encoded:
        """Encode texts once, for reuse in `score_matrix`.

        Args:
            texts, prompt_name, progress, check_script: As for `encode`.
        """
        (listed,) = self._checked_lists(check_script, texts)
        parts = encode_parts(self.backend, listed, self.prompt(prompt_name), progress)
        return replace(parts, fingerprint=self._fingerprint.of_parts())

    def check_readable(self, texts: Texts) -> None:
        """Refuse texts of which most are in a script that the base cannot read, and warn if a few are.

        Args:
            texts: A string or a list of strings, such as a sample of a collection.
        """
        self._checked_lists(True, texts)

    def read(self, texts: list[str], prompt_name: str | None = None) -> list[TokenizedText]:
        """Tag and tokenize texts, and return them as the model takes them.

        Args:
            texts: A list of strings.
            prompt_name: As for `encode`.
        """
        return windows.tokenize_texts(
            self.backend.fast_tokenizer, self.tagger, texts, self.prompt(prompt_name)
        )

    def prompt(self, name: str | None = None) -> str:
        """Return the text that the base puts before each input, which may be empty.

        Args:
            name: The name of one of the base's prompts; None takes its default.
        """
        prompts = self.backend.prompts
        if name not in prompts:
            known = ", ".join(filter(None, prompts)) or "none"
            raise HiernumError(f"Unknown prompt {name!r}. This model has: {known}.")
        return prompts[name]

    def _checked_lists(self, check_script: bool, *arguments: Texts) -> list[list[str]]:
        """Turn a call's arguments into lists of texts, and check all of those together."""
        lists = list(map(as_list, arguments))
        if check_script:
            texts = [text for own in lists for text in own]
            alphabet_of(self.backend.fast_tokenizer).check(texts, self.backend.base_name)
        return lists

    @property
    def _torch(self) -> TorchBackend:
        if self.backend.export:
            raise HiernumError(
                f"The backend {self.backend.name!r} has no torch model. "
                "Load the model that was exported, with the backend 'torch'."
            )
        return cast("TorchBackend", self.backend)

    def _encode_sides(self, first: list[str], second: list[str], progress: bool) -> tuple[Encoded, Encoded]:
        encoded = encode_parts(self.backend, first + second, self.prompt(), progress)
        return encoded[: len(first)], encoded[len(first) :]

    def __repr__(self) -> str:
        return f"<Encoder: {self.backend.base_name} with {len(self.ontology):,} concepts>"


def as_tagger(ontology: Any) -> Tagger:
    """Return a `Tagger` as it is, or a default one for whatever `Ontology.load` takes."""
    return ontology if isinstance(ontology, Tagger) else Tagger(ontology)
