"""Sequence classification heads, for `AutoModelForSequenceClassification` and the stock `Trainer`."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import can_return_tuple

from hiernum.modeling.config import HiernumConfig
from hiernum.modeling.model import (
    HiernumBertModel,
    HiernumDistilBertModel,
    HiernumModel,
    HiernumMPNetModel,
    HiernumRobertaModel,
    HiernumXLMRobertaModel,
)


class HiernumForSequenceClassification(HiernumModel):
    """A linear layer over the text vector and, if the channel is on, the concept vector beside it."""

    def __init__(self, config: HiernumConfig, *args: Any, **kwargs: Any) -> None:
        super().__init__(config, *args, **kwargs)
        self.num_labels = config.num_labels
        self.classifier = nn.Linear(config.projection_dim, config.num_labels)
        self.post_init()

    # `Trainer` keeps only the columns that are named here.
    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        hierarchic_index_ids: Tensor | None = None,
        labels: Tensor | None = None,
        prompt_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
    ) -> SequenceClassifierOutput:
        asked: dict[str, Any] = {
            "output_attentions": output_attentions,
            "output_hidden_states": output_hidden_states,
        }
        output: Any = super().forward(
            input_ids,
            attention_mask,
            token_type_ids,
            position_ids,
            inputs_embeds,
            hierarchic_index_ids,
            prompt_mask=prompt_mask,
            **{name: value for name, value in asked.items() if value is not None},
            return_dict=True,
        )
        parts = [part for part in (output.text_embedding, output.concept_embedding) if part is not None]
        # Entries of about 1, like the hidden states for which the usual learning rates were chosen.
        features = torch.cat([part * part.shape[1] ** 0.5 for part in parts], dim=1)
        # `self.dtype` looks for parameters, and a replica under DataParallel lists none.
        logits = self.classifier(features.to(self.classifier.weight.dtype))
        return SequenceClassifierOutput(
            loss=None if labels is None else ForSequenceClassificationLoss(labels, logits, self.config),
            logits=logits,
            hidden_states=output.hidden_states,
            attentions=output.attentions,
        )


class HiernumDistilBertForSequenceClassification(HiernumForSequenceClassification, HiernumDistilBertModel):
    config_class = HiernumDistilBertModel.config_class


class HiernumBertForSequenceClassification(HiernumForSequenceClassification, HiernumBertModel):
    config_class = HiernumBertModel.config_class


class HiernumMPNetForSequenceClassification(HiernumForSequenceClassification, HiernumMPNetModel):
    config_class = HiernumMPNetModel.config_class


class HiernumRobertaForSequenceClassification(HiernumForSequenceClassification, HiernumRobertaModel):
    config_class = HiernumRobertaModel.config_class


class HiernumXLMRobertaForSequenceClassification(HiernumForSequenceClassification, HiernumXLMRobertaModel):
    config_class = HiernumXLMRobertaModel.config_class
