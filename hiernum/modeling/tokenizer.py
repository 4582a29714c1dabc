"""A tokenizer that also gives each token the H-id of the concept that it is a part of."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from transformers import BatchEncoding, TokenizersBackend

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.hub import ONTOLOGY_FILE
from hiernum.modeling.pointer import MODULE, Installed, write_pointer, write_prompts
from hiernum.ontology import Ontology
from hiernum.tagging import Tagger
from hiernum.tokens import H_IDS, Span, spans_in, token_h_ids


class HiernumTokenizer(Installed, TokenizersBackend):
    """The base's tokenizer, whose output has `hierarchic_index_ids` as long as `input_ids`.

    An H-id is a concept's row in `ontology` plus one. It is 0 outside mentions and negative in negated ones.
    """

    vocab_files_names: ClassVar = {"tokenizer_file": "tokenizer.json", "ontology_file": ONTOLOGY_FILE}
    _auto_map: ClassVar = {"AutoTokenizer": [None, f"{MODULE}.HiernumTokenizer"]}

    def __init__(
        self,
        *,
        tagger: Tagger | None = None,
        ontology_file: StrPath | None = None,
        tagger_settings: dict[str, Any] | None = None,
        prompts: dict[str, str] | None = None,
        default_prompt_name: str | None = None,
        model_input_names: Sequence[str] = ("input_ids", "attention_mask"),
        **kwargs: Any,
    ) -> None:
        if tagger is None:
            if ontology_file is None or tagger_settings is None:
                missing = ONTOLOGY_FILE if ontology_file is None else "tokenizer_config.json of hiernum's"
                raise HiernumError(
                    f"{kwargs.get('name_or_path', 'The tokenizer')} has no {missing}. "
                    "Copy the model's whole folder, or make a model with Encoder.from_ontology."
                )
            tagger = Tagger(Ontology.load(ontology_file), **tagger_settings)
        self.tagger = tagger
        self.prompts = prompts or {}
        self.default_prompt_name = default_prompt_name
        # Whatever is passed on here is written to tokenizer_config.json, from the attribute of that name.
        super().__init__(
            tagger_settings=None,
            prompts=self.prompts,
            default_prompt_name=default_prompt_name,
            model_input_names=list(dict.fromkeys([*model_input_names, H_IDS])),
            **kwargs,
        )

    @classmethod
    def from_base(cls, base: TokenizersBackend, tagger: Tagger, **kwargs: Any) -> HiernumTokenizer:
        """A tokenizer that splits text as `base` does."""
        kept = ("model_max_length", "model_input_names", "padding_side", "truncation_side")
        settings = {name: getattr(base, name) for name in kept} | base.special_tokens_map | kwargs
        return cls(tagger=tagger, tokenizer_object=base.backend_tokenizer, **settings)

    @property
    def ontology(self) -> Ontology:
        return self.tagger.ontology

    @property
    def tagger_settings(self) -> dict[str, Any]:
        return self.tagger.settings

    def _spans_after_prompt(self, text: str) -> list[Span]:
        """One of the base's prompts at the start of a text is an instruction, and mentions nothing."""
        skip = max((len(prompt) for prompt in self.prompts.values() if text.startswith(prompt)), default=0)
        return spans_in(self.tagger, text[skip:], skip)

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """Take tokenizer.json as it is. The stock method would rebuild it as a byte-pair model."""
        return kwargs

    def _encode_plus(
        self, text: Any, text_pair: Any = None, *, return_tensors: Any = None, **kwargs: Any
    ) -> BatchEncoding:
        encoded = super()._encode_plus(text, text_pair, **kwargs)
        split = kwargs.get("is_split_into_words", False)
        batched = _holds_texts(text, split)
        texts, pairs = (text, text_pair) if batched else ([text], [text_pair] if text_pair else None)
        samples: list[Any]
        if pairs is not None:
            samples = list(zip(texts, pairs, strict=True))
        else:
            samples = [sample if _holds_texts(sample, split) else (sample,) for sample in texts]

        spans = [
            [self._spans_after_prompt(" ".join(side) if split else side) for side in sample]
            for sample in samples
        ]
        owners = encoded.get("overflow_to_sample_mapping", range(len(samples)))
        rows = [
            token_h_ids(encoding, spans[owner], samples[owner] if split else None)
            for encoding, owner in zip(encoded.encodings or (), owners, strict=True)
        ]
        single = not batched and not kwargs.get("return_overflowing_tokens")
        encoded[H_IDS] = rows[0] if single else rows
        return encoded.convert_to_tensors(return_tensors, prepend_batch_axis=single)

    def _pad(self, encoded_inputs: Any, *, padding_side: str | None = None, **kwargs: Any) -> dict[str, Any]:
        padded = super()._pad(encoded_inputs, padding_side=padding_side, **kwargs)
        if H_IDS in padded:
            ids = padded[H_IDS]
            zeros = [0] * (len(padded["input_ids"]) - len(ids))
            padded[H_IDS] = ids + zeros if (padding_side or self.padding_side) == "right" else zeros + ids
        return padded

    def _save_pretrained(
        self, save_directory: StrPath, file_names: tuple[str, ...], **kwargs: Any
    ) -> tuple[str, ...]:
        snapshot = Path(save_directory, ONTOLOGY_FILE)
        self.ontology.save(snapshot)
        write_prompts(save_directory, self.prompts, self.default_prompt_name)
        own = (str(snapshot), write_pointer(save_directory))
        return super()._save_pretrained(save_directory, file_names + own, **kwargs)


def _holds_texts(value: Any, split: bool) -> bool:
    """Whether this is a batch or a pair, and not one text, which is a list of words if it came `split`."""
    return not isinstance(value, str) and (not split or (bool(value) and not isinstance(value[0], str)))
