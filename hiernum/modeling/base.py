"""Loading the model that a hiernum model is made from."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torch import nn
from transformers import PreTrainedConfig
from transformers.utils import logging as transformers_logging

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.modeling.model import MODELS

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def locate(name: StrPath) -> str:
    """A folder or hub id as transformers takes it. What can only be a path must exist."""
    path = Path(name).expanduser()
    if path.is_dir() and str(name):
        return str(path)
    if path.exists() or path.is_absolute() or str(name).startswith(".") or len(path.parts) > 2:
        raise HiernumError(f"There is no folder {str(name)!r}. Give a model's folder or its Hugging Face id.")
    return str(name)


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


@contextmanager
def loading(name: StrPath) -> Iterator[None]:
    """Turn whatever a missing or damaged model raises into one message."""
    try:
        with quiet():
            yield
    except HiernumError:
        raise
    # The libraries underneath raise many unrelated types, and tokenizers a bare Exception.
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise HiernumError(
            f"Cannot load the model {str(name)!r}: {cause.rstrip('.')}. "
            "Give a whole model folder, or a Hugging Face id that you can reach."
        ) from error


def read_config(name: str, **hub_options: Any) -> dict[str, Any]:
    """The model's config.json, without fetching its weights or running any code that it names."""
    with loading(name):
        config, _ = PreTrainedConfig.get_config_dict(name, **hub_options)
    if "model_type" not in config:
        raise HiernumError(f"{name} is not a model: it has no config.json that names a model_type.")
    return config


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
    with loading(name):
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
