"""The torch back end: the only one that can also be trained, updated and exported."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hiernum.encoding.backends.backend import Backend, batches_by_length
from hiernum.errors import HiernumError
from hiernum.modeling import MODELS, HiernumModel, HiernumTokenizer, packing
from hiernum.modeling.base_model import quiet
from hiernum.routes.channel import Tables
from hiernum.routes.hids import TokenizedText, Tokens
from hiernum.routes.settings import Routes
from hiernum.storage.hub import loading
from hiernum.tagging import Tagger

# The maximum tokens in a batch, and the number of padding tokens that cost as much as an extra batch.
_BATCH_LIMITS = {"cpu": (1024, 48)}
_ACCELERATOR_BATCH_LIMITS = 65536, 16384
# Speed trick: below this many tokens a GPU is underused anyway, and casting the weights only adds time.
_BFLOAT16_FROM = 2048
# Settings that do not affect text vectors, and so are left out of the digest.
_UNUSED_ROUTES = ("channel_weight", "correction_weight", "measure", "mu")
_UNUSED_CONFIG = {
    *("routes", "_name_or_path", "architectures", "auto_map", "dtype", "transformers_version"),
    *("base_name", "hiernum_format", "ontology_digest"),
}
_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def supports_bfloat16(device: torch.device) -> bool:
    """Tell whether a device has native bfloat16 matrix multiplication."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def move_model(model: HiernumModel, device: str | torch.device | None) -> HiernumModel:
    """Move a model to a device: by default the current GPU, which under accelerate is the process's own."""
    try:
        return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    # A torch built without CUDA fails an assertion.
    except (RuntimeError, AssertionError) as error:
        raise HiernumError(f"Cannot use the device {device!r}: {error}. Try 'cpu'.") from error


class TorchBackend(Backend):
    """Runs a `HiernumModel`. With `mixed_precision`, large calls use bfloat16 on a GPU that supports it."""

    name, export = "torch", None

    def __init__(
        self, model: HiernumModel, tokenizer: HiernumTokenizer, mixed_precision: bool = True
    ) -> None:
        self.model, self.tokenizer, self.mixed_precision = model.eval(), tokenizer, mixed_precision
        self.base_name, self.text_size = model.config.base_name, model.config.text_size

    @classmethod
    def load(
        cls, place: str, model_type: str, device: Any, mixed_precision: bool, **hub_options: Any
    ) -> Self:
        with loading(place), quiet():
            model, report = MODELS[model_type.removeprefix("hiernum-")].from_pretrained(
                place, output_loading_info=True, use_safetensors=True, **hub_options
            )
            tokenizer = HiernumTokenizer.from_pretrained(place, **hub_options)
        if missing := report["missing_keys"]:
            raise HiernumError(f"The weights in {place} lack {min(missing)}. Copy the folder again.")
        return cls(move_model(model, device), tokenizer, mixed_precision)

    @property
    def routes(self) -> Routes:
        return self.model.config.get_routes()

    @routes.setter
    def routes(self, routes: Routes) -> None:
        self.model.config.routes = asdict(routes)

    @property
    def tagger(self) -> Tagger:
        return self.tokenizer.tagger

    @cached_property
    def tables(self) -> Tables:
        tensors = (tensor.float() if tensor.is_floating_point() else tensor for tensor in self.model.tables)
        return Tables(*(tensor.cpu().numpy() for tensor in tensors))

    @property
    def fast_tokenizer(self) -> Tokenizer:
        return self.tokenizer.fast_tokenizer

    @property
    def prompts(self) -> dict[str | None, str]:
        prompts: dict[Any, str] = self.tokenizer.prompts
        return {None: prompts.get(self.tokenizer.default_prompt_name or "", ""), **prompts}

    def text_vectors(self, texts: Sequence[TokenizedText]) -> NDArray[np.float32]:
        device, total = self.model.device, sum(len(text.tokens) for text in texts)
        groups = [list(range(len(texts)))]
        if total > packing.ONE_ROW:
            groups = list(
                batches_by_length(texts, *_BATCH_LIMITS.get(device.type, _ACCELERATOR_BATCH_LIMITS))
            )
        use_bfloat16 = self.mixed_precision and device.type == "cuda" and total >= _BFLOAT16_FROM
        precision = (
            torch.autocast("cuda", torch.bfloat16) if use_bfloat16 and supports_bfloat16(device) else None
        )
        with torch.inference_mode(), precision or nullcontext():
            parts = [
                packing.text_vectors(self.model, self.tables, Tokens.of([texts[index] for index in group]))
                for group in groups
            ]
        vectors = np.empty((len(texts), self.text_size), dtype=np.float32)
        vectors[np.concatenate(groups)] = torch.cat(parts).cpu().numpy()
        return vectors

    def write(self, folder: Path) -> None:
        with quiet():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)

    def digest(self) -> str:
        described = [self._settings(), self.fast_tokenizer.to_str()]
        digest = hashlib.sha256(json.dumps(described, sort_keys=True, default=str).encode())
        for name, tensor in sorted(self.model.state_dict().items()):
            digest.update(name.encode())
            digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    def state(self) -> list[object]:
        # Speed trick: sum each tensor's bits instead of hashing them. torch's version counter would be
        # cheaper still, but misses changes made through `.data`.
        bits = [tensor.view(_INTEGERS[tensor.element_size()]) for tensor in self.model.state_dict().values()]
        sums = torch.stack([one.sum(dtype=one.dtype).long() for one in bits]).tolist()
        return [self.model, self.fast_tokenizer, self._settings(), sums]

    def _settings(self) -> list[object]:
        config = self.model.config
        return [
            {name: value for name, value in config.to_dict().items() if name not in _UNUSED_CONFIG},
            {name: value for name, value in config.routes.items() if name not in _UNUSED_ROUTES},
            self.model.training,
        ]
