"""The files that lead other libraries to load a saved folder as a hiernum model, and never as a plain one.

The configuration and the tokenizer write them, so that a folder has them whichever library saved it.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any, Self

from hiernum.common.files import StrPath
from hiernum.storage.hub import open_model

MODULE = "hiernum_classes"


def write_auto_map_stub(folder: StrPath) -> str:
    """Write the one-line module that `auto_map` names, and return its path.

    Without it, `AutoTokenizer` would return a plain tokenizer wherever hiernum is not imported.
    """
    path = Path(folder, f"{MODULE}.py")
    path.write_text("from hiernum.modeling import *  # this model needs hiernum\n", encoding="utf-8")
    return str(path)


def write_modules(folder: StrPath) -> None:
    """Write the files that make sentence-transformers use the model's own sentence vector.

    Without them it would pool the tokens itself, and lose the concept channel. Its built-in Transformer
    module passes the H-ids on, so no remote code is needed.
    """
    module = "sentence_transformers.base.modules.transformer.Transformer"
    _write(Path(folder, "modules.json"), [{"idx": 0, "name": "0", "path": "", "type": module}])
    settings = {
        "transformer_task": "feature-extraction",
        "modality_config": {"text": {"method": "forward", "method_output_name": "sentence_embedding"}},
        "module_output_name": "sentence_embedding",
        "unpad_inputs": False,
        "processing_kwargs": {"text": {"whole_texts": True}},
    }
    _write(Path(folder, "sentence_bert_config.json"), settings)


def write_prompts(folder: StrPath, prompts: dict[str, str], default: str | None) -> None:
    """Write the base's prompts where sentence-transformers reads them."""
    path = Path(folder, "config_sentence_transformers.json")
    # When sentence-transformers is the one saving, it has just written its own.
    if not path.exists():
        kind = {"model_type": "SentenceTransformer", "similarity_fn_name": "cosine"}
        _write(path, kind | {"prompts": prompts, "default_prompt_name": default})


def _write(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


class LoadingMixin:
    """The loading behaviour that the configuration, the model and the tokenizer share."""

    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: StrPath | None, *args: Any, **kwargs: Any
    ) -> Self:
        """Load as transformers does, from a consistent save that refers to nothing outside its folder.

        Args:
            pretrained_model_name_or_path: A folder or a Hugging Face id.
            *args: Passed to transformers' `from_pretrained`.
            **kwargs: Passed to it too.
        """
        load = partial(super().from_pretrained, pretrained_model_name_or_path, *args, **kwargs)  # type: ignore[misc]
        if pretrained_model_name_or_path is None:
            return load()
        return open_model(pretrained_model_name_or_path, load, kwargs.get("subfolder"))

    @classmethod
    def register_for_auto_class(cls, auto_class: object = None) -> None:
        """Do nothing, so that transformers does not copy the class's source into a saved folder."""
