"""The transformers classes that take H-ids. Importing this package registers them with the Auto classes.

`HiernumModel` is a mixin that goes before a transformers encoder, as in `HiernumBertModel(HiernumModel,
BertModel)`. It enriches the token embeddings and passes them on as `inputs_embeds`, so the encoder's code
runs unchanged. Unlike a wrapper that holds the encoder, a mixin keeps the base's weight names, so the base's
state dict loads as it is. The model also remains a `BertModel` to any code that expects one.

To add a base architecture, say Ernie:

1. In `config.py`, add `HiernumErnieConfig(HiernumConfig, ErnieConfig)`, with
   `model_type = "hiernum-ernie"`: the base's own model type behind "hiernum-".
2. In `model.py`, add `HiernumErnieModel(HiernumModel, ErnieModel)` with that `config_class`, and list it
   in `MODELS` under the base's model type. Set `positions_skip_padding` if positions start after the padding
   index, as RoBERTa's do.
3. In `classification.py`, add `HiernumErnieForSequenceClassification`, like its neighbours.
4. Import the three classes here and list them in `__all__`, through which saved folders find them. Their
   names must differ only in those three endings, since `auto_map` is derived from the configuration's.
5. Run the tests, which cover every entry of `MODELS`. `tiny_base` in `tests/conftest.py` must be able to
   build a small model of the new type.
6. Add it to the lists of bases in README.md, docs/model.md and `Encoder.from_ontology`. LoRA finds its
   targets by ".layer." in their names (`training/parameters.py`), so check that the blocks are named so.

The encoder must have a fast tokenizer, token embeddings as wide as its hidden states, and a `forward` that
takes `inputs_embeds`, `position_ids` and a 4-D additive attention mask, which sequence packing needs.
"""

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
