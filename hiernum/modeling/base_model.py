"""Loading and checking the base: the pretrained encoder that a hiernum model is made from."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from torch import nn
from transformers import PreTrainedModel
from transformers.utils import logging as transformers_logging

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.modeling.model import MODELS
from hiernum.storage.hub import loading, locate, read_config

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers' load reports and weight progress bars within the block. Download bars stay."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity(max(verbosity, logging.ERROR))
    hook = transformers_logging.set_tqdm_hook(
        lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True})
    )
    try:
        yield
    finally:
        transformers_logging.set_tqdm_hook(hook)
        transformers_logging.set_verbosity(verbosity)


def check_base(name: StrPath) -> None:
    """Refuse a base of an unsupported architecture, or one that already has an ontology. Loads no weights."""
    config = read_config(locate(name))
    if "hiernum_format" in config:
        raise HiernumError(
            f"The base {name} already has an ontology. Train from the model that it was made from "
            f"({config.get('base_name')}) or, for a new release of that ontology, use `hiernum update`."
        )
    if config["model_type"] not in MODELS or config.get("is_decoder"):
        raise HiernumError(
            f"The base {name} is a {config['model_type']} model, which is not supported. "
            f"Choose an encoder of one of these types: {', '.join(MODELS)}."
        )


def load_checked(kind: Any, name: StrPath, device: str | None = None, **model_options: Any) -> Any:
    """Load a `SentenceTransformer` or a `CrossEncoder`, and refuse it if its weights do not fit its class.

    transformers gives random values to the weights that it does not find, and only warns.
    """
    # Weights of a wrong shape then count as missing, and get the same message.
    model_options["ignore_mismatched_sizes"] = True
    with loading(name), quiet():
        model = kind(locate(name), device=device, model_kwargs=model_options)
    transformer = next((module for module in model.modules() if isinstance(module, PreTrainedModel)), None)
    if transformer is not None and (fault := _weights_mismatch(transformer)):
        raise HiernumError(
            f"The weights of {name} do not fit the {type(transformer).__name__} that its config.json "
            f"describes: {fault}. Its scores would be wrong. Choose a model that needs no code of its own "
            "or, if you saved it yourself, save the unwrapped model again with save_pretrained."
        )
    return model


def _weights_mismatch(model: PreTrainedModel) -> str | None:
    """Describe how a loaded model differs from its checkpoint, or return None if it does not."""
    # sentence-transformers does not pass the loading report on, but transformers marks each weight it loads.
    missing = [
        name
        for name, weight in model.named_parameters()
        # Only a head reads the pooler, and under a head its name has the encoder's prefix.
        if not getattr(weight, "_is_hf_initialized", False) and not name.startswith("pooler.")
    ]
    if missing:
        return f"{missing[0]} is missing or has another shape (such weights: {len(missing)})"
    positions = getattr(model.config, "position_embedding_type", None) or "absolute"
    if model.config.model_type in MODELS and positions != "absolute":
        return f"they are for {positions} position embeddings, which that class lacks"
    return None


def load_base(name: StrPath) -> "SentenceTransformer":
    """Load the base as a transformer, its pooling and any dense layers. A plain encoder gets mean pooling."""
    check_base(name)
    with loading(name):
        from sentence_transformers import SentenceTransformer

    base = load_checked(SentenceTransformer, name, device="cpu", dtype="float32")
    kinds = [type(module).__name__ for module in base]
    if kinds[-1] == "Normalize":
        del base[-1], kinds[-1]
    if not (
        kinds[:2] == ["Transformer", "Pooling"]
        and base[1].pooling_mode in ("mean", "cls", "max")
        and (base[1].include_prompt or not any(base.prompts.values()))
        and all(map(_is_plain_dense, list(base)[2:]))
    ):
        raise HiernumError(
            f"The base {name} makes its vectors in a way that is not supported ({', '.join(kinds)}). "
            "Choose one with mean, CLS or max pooling over all tokens, and at most dense layers after it."
        )
    # A folder that lacks its tokenizer's files loads all the same, with only the special tokens.
    if len(base.tokenizer) <= len(base.tokenizer.all_special_tokens):
        raise HiernumError(f"The base {name} has no tokenizer. Save the tokenizer in the same folder.")
    if not hasattr(base.tokenizer, "backend_tokenizer"):
        raise HiernumError(
            f"The base {name} has no fast tokenizer, only a {type(base.tokenizer).__name__}, which cannot "
            "say where a concept's tokens are. Choose a base whose tokenizer runs on the tokenizers library."
        )
    return base


def _is_plain_dense(module: nn.Module) -> bool:
    return (
        type(module).__name__ == "Dense"
        and isinstance(module.activation_function, nn.Tanh | nn.Identity)
        and not getattr(module, "use_residual", False)
    )
