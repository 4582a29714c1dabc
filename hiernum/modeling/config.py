"""Configuration classes: each base architecture's own, extended with the ontology's fields."""

from dataclasses import asdict
from typing import Any

from transformers import (
    BertConfig,
    DistilBertConfig,
    MPNetConfig,
    PreTrainedConfig,
    RobertaConfig,
    XLMRobertaConfig,
)

from hiernum.common.files import StrPath
from hiernum.common.versions import check_version
from hiernum.modeling.interop import MODULE, LoadingMixin, write_auto_map_stub, write_modules
from hiernum.routes.settings import Routes
from hiernum.storage.hub import FORMAT


class HiernumConfig(LoadingMixin, PreTrainedConfig):
    """The fields that a hiernum model adds to its base's configuration.

    Attributes:
        hiernum_format: The version of the saved folder's format.
        base_name: The model that this one was made from.
        concept_count: The number of concepts. H-ids run from 1 to this.
        concept_checksum: A hash of the concepts' ids in order, which ties a tokenizer to these weights.
        ontology_digest: A hash of the concepts' ids, names and links; empty in older folders.
        ancestor_links: How many (concept, ancestor) pairs there are.
        filler_count: How many tokens are special ones, punctuation or function words.
        routes: The fields of `Routes`.
        pooling: How the base pools tokens: "mean", "cls" or "max".
        dense_layers: The base's layers after pooling, each with `size`, `bias` and `tanh`.
    """

    hiernum_format: int = FORMAT
    base_name: str = ""
    concept_count: int = 0
    concept_checksum: str = ""
    ontology_digest: str = ""
    ancestor_links: int = 0
    filler_count: int = 0
    routes: dict[str, Any] | None = None
    pooling: str = "mean"
    dense_layers: list[dict[str, Any]] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_version(self.hiernum_format, FORMAT, "This model")
        # Store every field, so that a saved model keeps its settings when the defaults change.
        self.routes = asdict(Routes(**(self.routes or {})))
        stem = f"{MODULE}.{type(self).__name__.removesuffix('Config')}"
        kwargs["auto_map"] = {
            "AutoConfig": f"{stem}Config",
            "AutoModel": f"{stem}Model",
            "AutoModelForSequenceClassification": f"{stem}ForSequenceClassification",
        }
        super().__post_init__(**kwargs)

    def get_routes(self) -> Routes:
        """Return the `routes` field as a `Routes`."""
        return Routes(**(self.routes or {}))

    @property
    def text_size(self) -> int:
        """The width of a text vector."""
        return self.dense_layers[-1]["size"] if self.dense_layers else self.hidden_size

    @property
    def channel_size(self) -> int:
        """The width of a concept vector, whether or not the channel is on."""
        return min(self.get_routes().channel_size, self.concept_count)

    @property
    def projection_dim(self) -> int:
        """The width of a sentence vector, under the name that sentence-transformers looks for."""
        return self.text_size + (self.channel_size if self.get_routes().channel_weight else 0)

    def save_pretrained(self, save_directory: StrPath, push_to_hub: bool = False, **kwargs: Any) -> None:
        """Write config.json, the `auto_map` stub, and the module files of sentence-transformers.

        Args:
            save_directory: The folder to write to.
            push_to_hub: Whether transformers also uploads config.json to the Hub.
            **kwargs: Passed to `PreTrainedConfig.save_pretrained`.
        """
        super().save_pretrained(save_directory, push_to_hub, **kwargs)
        write_auto_map_stub(save_directory)
        write_modules(save_directory)


class HiernumDistilBertConfig(HiernumConfig, DistilBertConfig):
    model_type = "hiernum-distilbert"


class HiernumBertConfig(HiernumConfig, BertConfig):
    model_type = "hiernum-bert"


class HiernumMPNetConfig(HiernumConfig, MPNetConfig):
    model_type = "hiernum-mpnet"


class HiernumRobertaConfig(HiernumConfig, RobertaConfig):
    model_type = "hiernum-roberta"


class HiernumXLMRobertaConfig(HiernumConfig, XLMRobertaConfig):
    model_type = "hiernum-xlm-roberta"
