"""Texts to token ids and H-ids, once for each text, and from those to vectors in batches of like length."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hiernum.errors import HiernumError
from hiernum.modeling import HiernumModel, HiernumTokenizer
from hiernum.modeling.tokenizer import H_IDS, token_h_ids
from hiernum.ontology.matching import concepts_of

Texts = str | Iterable[str]

# One more batch costs about as much as this many tokens of padding.
_BATCH_COST = {"cpu": 48}
_ACCELERATOR_BATCH_COST = 2048


def as_list(texts: Texts) -> list[str]:
    # Iterating a mapping or a data frame would give its keys or headers, which are strings too.
    if not isinstance(texts, Iterable) or isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise HiernumError(f"Expected a string or a list of strings, not a {type(texts).__name__}.")
    listed = [texts] if isinstance(texts, str) else list(texts)
    for place, text in enumerate(listed):
        if not isinstance(text, str):
            raise HiernumError(f"Text {place} is {text!r:.60}, not a string. Give '' for a missing text.")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise HiernumError(
                f"Text {place} has a broken character at offset {error.start}. Decode it again as UTF-8."
            ) from error
    return listed


class Reading(NamedTuple):
    """A text as the model takes it, cut to the model's length, and the distinct H-ids of the whole text."""

    tokens: list[int]
    token_h_ids: list[int]
    h_ids: list[int]


class Reader:
    """The tokenizer's work without its shared padding and truncation state, so threads can share it."""

    def __init__(self, tokenizer: HiernumTokenizer) -> None:
        self._tokenizer = tokenizer
        self._copy: tuple[object, Any] = None, None

    def _backend(self) -> Any:
        """A copy of its own, made again if the user has added tokens or changed the length."""
        tokenizer = self._tokenizer
        state = len(tokenizer.added_tokens_decoder), tokenizer.model_max_length, tokenizer.truncation_side
        if state != self._copy[0]:
            backend = deepcopy(tokenizer.backend_tokenizer)
            backend.no_padding()
            backend.enable_truncation(tokenizer.model_max_length, direction=tokenizer.truncation_side)
            self._copy = state, backend
        return self._copy[1]

    def __call__(self, texts: Sequence[str], prompt: str = "") -> list[Reading]:
        encodings = self._backend().encode_batch([prompt + text for text in texts])
        readings = []
        for text, encoding in zip(texts, encodings, strict=True):
            spans = self._tokenizer.spans(text, shift=len(prompt))
            h_ids = concepts_of(self._tokenizer.ontology, text, [h_id for *_, h_id in spans])
            readings.append(Reading(encoding.ids, token_h_ids(encoding, [spans]), h_ids))
        return readings


def embed(
    model: HiernumModel, readings: Sequence[Reading], batch_tokens: int
) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
    """Batch by batch: the places of its readings, and the model's output for them."""
    slack = _BATCH_COST.get(model.device.type, _ACCELERATOR_BATCH_COST)
    for places in _batches([len(reading.tokens) for reading in readings], batch_tokens, slack):
        inputs = np.zeros((3, len(places), len(readings[places[0]].tokens)), dtype=np.int64)
        inputs[0] = model.config.pad_token_id or 0
        for row, place in enumerate(places):
            tokens, h_ids, _ = readings[place]
            inputs[0, row, : len(tokens)] = tokens
            inputs[1, row, : len(tokens)] = 1
            inputs[2, row, : len(tokens)] = h_ids
        tensors = torch.from_numpy(inputs).to(model.device)
        yield places, model(**dict(zip(("input_ids", "attention_mask", H_IDS), tensors, strict=True)))


def _batches(lengths: Sequence[int], most_tokens: int, most_padding: int) -> Iterator[list[int]]:
    """Places in `lengths`, longest first."""
    batch: list[int] = []
    padding = 0
    for place in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch:
            padding += lengths[batch[0]] - lengths[place]
            if padding > most_padding or (len(batch) + 1) * lengths[batch[0]] > most_tokens:
                yield batch
                batch, padding = [], 0
        batch.append(place)
    if batch:
        yield batch
