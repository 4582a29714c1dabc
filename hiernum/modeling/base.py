"""Loading the model that a hiernum model is made from."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from torch import nn
from transformers.utils import logging as transformers_logging

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.hub import loading, locate, read_config
from hiernum.modeling.model import MODELS

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


@contextmanager
def quiet() -> Iterator[None]:
    """Without the load reports and the bars for weights that transformers prints. Downloads keep theirs."""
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


def load_base(name: StrPath) -> "SentenceTransformer":
    """The base as a transformer, its pooling, and any dense layers. A plain encoder gets mean pooling."""
    check_base(name)
    with loading(name), quiet():
        from sentence_transformers import SentenceTransformer

        base = SentenceTransformer(locate(name), device="cpu", model_kwargs={"dtype": "float32"})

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
    return base


def _is_plain_dense(module: nn.Module) -> bool:
    return (
        type(module).__name__ == "Dense"
        and isinstance(module.activation_function, nn.Tanh | nn.Identity)
        and not getattr(module, "use_residual", False)
    )
