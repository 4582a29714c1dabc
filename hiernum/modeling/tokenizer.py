"""A tokenizer that also gives each token the H-id of the concept whose mention it lies in."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar

from tokenizers import Encoding, Tokenizer
from transformers import BatchEncoding, TokenizersBackend

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.modeling.interop import MODULE, write_auto_map_stub, write_prompts
from hiernum.modeling.stored import StoredTokenizer
from hiernum.ontology import Ontology
from hiernum.routes.hids import (
    H_IDS,
    MENTION_WEIGHTS,
    PROMPT_MASK,
    MentionSpan,
    TokenizedText,
    mark_tokens,
    prompt_end,
    spans_in,
)
from hiernum.routes.windows import tokenize_texts
from hiernum.storage.hub import ONTOLOGY_FILE
from hiernum.tagging import Tagger
from hiernum.text.scripts import alphabet_of


class HiernumTokenizer(StoredTokenizer, TokenizersBackend):
    """The base's tokenizer, whose output also has `hierarchic_index_ids`, shaped like `input_ids`.

    An H-id is a concept's row in `ontology` plus one. It is 0 outside mentions and negative in negated ones.
    `mention_weights` has the weight of each token's mention, or 0.
    If the base has prompts, the output also has a `prompt_mask`, which is 1 up to the end of a text's prompt.

    Args:
        tagger: Finds the mentions. If omitted, it is made from the next two arguments, as on loading.
        ontology_file: The ontology's snapshot.
        tagger_settings: Keyword arguments for `Tagger`.
        prompts: The base's prompts by name.
        default_prompt_name: The name of the prompt that goes before every text, if any.
        model_input_names: The base's inputs. Those above are added to them.
        **kwargs: Passed to `TokenizersBackend`.
    """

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
        self._fast_tokenizer: tuple[object, Any] = None, None
        added = [H_IDS, MENTION_WEIGHTS, *[PROMPT_MASK] * bool(self.prompts)]
        # transformers saves each keyword given here to tokenizer_config.json, reading its value from the
        # attribute of that name. Hence the placeholder for `tagger_settings`.
        super().__init__(
            tagger_settings=None,
            prompts=self.prompts,
            default_prompt_name=default_prompt_name,
            model_input_names=list(dict.fromkeys([*model_input_names, *added])),
            **kwargs,
        )

    @classmethod
    def from_base(cls, base: TokenizersBackend, tagger: Tagger, **kwargs: Any) -> HiernumTokenizer:
        """Make a tokenizer that splits text as `base` does.

        Args:
            base: The base model's fast tokenizer.
            tagger: Finds the mentions.
            **kwargs: Constructor arguments, which override the base's settings.
        """
        kept = ("model_max_length", "model_input_names", "padding_side", "truncation_side")
        settings = {name: getattr(base, name) for name in kept} | base.special_tokens_map | kwargs
        return cls(tagger=tagger, tokenizer_object=base.backend_tokenizer, **settings)

    @property
    def ontology(self) -> Ontology:
        return self.tagger.ontology

    @property
    def tagger_settings(self) -> dict[str, Any]:
        return self.tagger.settings

    @property
    def fast_tokenizer(self) -> Tokenizer:
        """A thread-safe copy of the `tokenizers` object, which truncates and does not pad.

        It is rebuilt if the user has added tokens or changed the truncation.
        """
        state = len(self.added_tokens_decoder), self.model_max_length, self.truncation_side
        if state != self._fast_tokenizer[0]:
            copy = deepcopy(self.backend_tokenizer)
            copy.no_padding()
            copy.enable_truncation(self.model_max_length, direction=self.truncation_side)
            self._fast_tokenizer = state, copy
        return self._fast_tokenizer[1]

    def _prompt_of(self, text: str) -> str:
        """Return the prompt that a text starts with, or "". A prompt is an instruction, and is not tagged."""
        return max(filter(text.startswith, self.prompts.values()), key=len, default="")

    def _spans_after_prompt(self, text: str) -> list[MentionSpan]:
        skip = len(self._prompt_of(text))
        return spans_in(self.tagger, text[skip:], skip)

    def _prompt_mask(self, encoding: Encoding, text: str) -> list[int]:
        end = prompt_end(encoding, len(prompt)) if (prompt := self._prompt_of(text)) else 0
        return [is_token * (position < end) for position, is_token in enumerate(encoding.attention_mask)]

    def _tokenize_whole(self, encoding: Encoding, text: str) -> TokenizedText | None:
        """Tokenize a text into windows if it was truncated or has characters that the base cannot read.

        Return None if `encoding` already holds the whole text.
        """
        prompt, fast_tokenizer = self._prompt_of(text), self.fast_tokenizer
        if encoding.overflowing or alphabet_of(fast_tokenizer).unreadable(
            text, encoding, encoding.ids, len(prompt)
        ):
            return tokenize_texts(fast_tokenizer, self.tagger, [text[len(prompt) :]], prompt)[0]
        return None

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """Take tokenizer.json as it is. The inherited method would rebuild it as a byte-pair model."""
        return kwargs

    def _encode_plus(
        self,
        text: Any,
        text_pair: Any = None,
        *,
        return_tensors: Any = None,
        whole_texts: bool = False,
        **kwargs: Any,
    ) -> BatchEncoding:
        """Tokenize as the base does, and add the H-ids, their weights and the prompt mask.

        With `whole_texts`, also add `tokenized_texts`: each text's windows, or None where its row holds all
        of it. With them the model's vectors equal those of `Encoder.encode`.
        """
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
        sample_indices = encoded.get("overflow_to_sample_mapping", range(len(samples)))
        rows = [
            mark_tokens(encoding, spans[index], samples[index] if split else None)
            for encoding, index in zip(encoded.encodings or (), sample_indices, strict=True)
        ]
        single = not batched and not kwargs.get("return_overflowing_tokens")
        for column, name in enumerate((H_IDS, MENTION_WEIGHTS)):
            encoded[name] = rows[0][column] if single else [row[column] for row in rows]
        if self.prompts:
            firsts = [" ".join(sample[0]) if split else sample[0] for sample in samples]
            masks = list(
                map(self._prompt_mask, encoded.encodings, (firsts[index] for index in sample_indices))
            )
            encoded[PROMPT_MASK] = masks[0] if single else masks
        encoded.convert_to_tensors(return_tensors, prepend_batch_axis=single)
        if whole_texts and not split and all(len(sample) == 1 for sample in samples):
            encoded["tokenized_texts"] = list(map(self._tokenize_whole, encoded.encodings, texts))
        return encoded

    def _pad(self, encoded_inputs: Any, *, padding_side: str | None = None, **kwargs: Any) -> dict[str, Any]:
        padded = super()._pad(encoded_inputs, padding_side=padding_side, **kwargs)
        for name in padded.keys() & {H_IDS, MENTION_WEIGHTS, PROMPT_MASK}:
            row = padded[name]
            zeros = [0] * (len(padded["input_ids"]) - len(row))
            padded[name] = row + zeros if (padding_side or self.padding_side) == "right" else zeros + row
        return padded

    def _save_pretrained(
        self, save_directory: StrPath, file_names: tuple[str, ...], **kwargs: Any
    ) -> tuple[str, ...]:
        snapshot = Path(save_directory, ONTOLOGY_FILE)
        self.ontology.save(snapshot)
        write_prompts(save_directory, self.prompts, self.default_prompt_name)
        own = (str(snapshot), write_auto_map_stub(save_directory))
        return super()._save_pretrained(save_directory, file_names + own, **kwargs)


def _holds_texts(value: Any, split: bool) -> bool:
    """Tell a batch or a pair from a single text, which is a list of words if `split` is true."""
    return not isinstance(value, str) and (not split or (bool(value) and not isinstance(value[0], str)))
