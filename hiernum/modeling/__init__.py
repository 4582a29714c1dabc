"""Encoders that read H-ids. Importing this package registers them with the Auto classes of transformers."""

from transformers import AutoConfig, AutoModel, AutoTokenizer

from hiernum.modeling.config import (
    HiernumBertConfig,
    HiernumConfig,
    HiernumDistilBertConfig,
    HiernumMPNetConfig,
    HiernumRobertaConfig,
    HiernumXLMRobertaConfig,
)
from hiernum.modeling.model import (
    MODELS,
    HiernumBertModel,
    HiernumDistilBertModel,
    HiernumModel,
    HiernumMPNetModel,
    HiernumRobertaModel,
    HiernumXLMRobertaModel,
)
from hiernum.modeling.tokenizer import HiernumTokenizer

__all__ = [
    "MODELS",
    "HiernumBertConfig",
    "HiernumBertModel",
    "HiernumConfig",
    "HiernumDistilBertConfig",
    "HiernumDistilBertModel",
    "HiernumMPNetConfig",
    "HiernumMPNetModel",
    "HiernumModel",
    "HiernumRobertaConfig",
    "HiernumRobertaModel",
    "HiernumTokenizer",
    "HiernumXLMRobertaConfig",
    "HiernumXLMRobertaModel",
]

for _model in MODELS.values():
    AutoConfig.register(_model.config_class.model_type, _model.config_class)
    AutoModel.register(_model.config_class, _model)
    AutoTokenizer.register(_model.config_class, HiernumTokenizer)
