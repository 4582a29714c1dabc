"""Encoders that read H-ids. Importing this package registers them with the Auto classes of transformers."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from hiernum.modeling.classification import (
    HiernumBertForSequenceClassification,
    HiernumDistilBertForSequenceClassification,
    HiernumForSequenceClassification,
    HiernumMPNetForSequenceClassification,
    HiernumRobertaForSequenceClassification,
    HiernumXLMRobertaForSequenceClassification,
)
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
    "HiernumBertForSequenceClassification",
    "HiernumBertModel",
    "HiernumConfig",
    "HiernumDistilBertConfig",
    "HiernumDistilBertForSequenceClassification",
    "HiernumDistilBertModel",
    "HiernumForSequenceClassification",
    "HiernumMPNetConfig",
    "HiernumMPNetForSequenceClassification",
    "HiernumMPNetModel",
    "HiernumModel",
    "HiernumRobertaConfig",
    "HiernumRobertaForSequenceClassification",
    "HiernumRobertaModel",
    "HiernumTokenizer",
    "HiernumXLMRobertaConfig",
    "HiernumXLMRobertaForSequenceClassification",
    "HiernumXLMRobertaModel",
]

for _model in MODELS.values():
    AutoConfig.register(_model.config_class.model_type, _model.config_class)
    AutoModel.register(_model.config_class, _model)
    AutoTokenizer.register(_model.config_class, HiernumTokenizer)
for _head in HiernumForSequenceClassification.__subclasses__():
    AutoModelForSequenceClassification.register(_head.config_class, _head)
