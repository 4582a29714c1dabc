"""Sequence classification heads, for `AutoModelForSequenceClassification` and transformers' `Trainer`."""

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
    """A linear classifier over the text vector, concatenated with the concept vector if the channel is on.

    Args:
        config: The model's configuration, with `num_labels`. Other arguments go to the base's class.
    """

    def __init__(self, config: HiernumConfig, *args: Any, **kwargs: Any) -> None:
        super().__init__(config, *args, **kwargs)
        self.num_labels = config.num_labels
        self.classifier = nn.Linear(config.projection_dim, config.num_labels)
        self.post_init()

    # The arguments are spelt out because `Trainer` drops the dataset columns that `forward` does not name.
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
        mention_weights: Tensor | None = None,
        prompt_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
    ) -> SequenceClassifierOutput:
        """Return logits of shape (batch, num_labels) and, given `labels`, the loss.

        Args:
            input_ids: Token ids, (batch, tokens).
            attention_mask: 1 for a token and 0 for padding, (batch, tokens).
            token_type_ids: Segment ids, (batch, tokens), for the bases that use them.
            position_ids: Positions, (batch, tokens); by default the base's own.
            inputs_embeds: Token embeddings, (batch, tokens, hidden size), instead of `input_ids`.
            hierarchic_index_ids: H-ids, (batch, tokens). If omitted, no token has a concept.
            labels: Class indices or regression targets, (batch,), or multi-label targets, (batch,
                num_labels).
            mention_weights: The weight of each token's mention, (batch, tokens).
            prompt_mask: 1 for the tokens of a prompt, (batch, tokens).
            output_attentions: Whether to return each layer's attention weights too.
            output_hidden_states: Whether to return each layer's hidden states too.
            return_dict: If False, return a tuple.
        """
        requested: dict[str, Any] = {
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
            mention_weights=mention_weights,
            prompt_mask=prompt_mask,
            **{name: value for name, value in requested.items() if value is not None},
            return_dict=True,
        )
        parts = [part for part in (output.text_embedding, output.concept_embedding) if part is not None]
        # Scale unit vectors to entries of about 1, like the hidden states that usual learning rates suit.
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
