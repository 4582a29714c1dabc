"""The models: stock transformers encoders that take `hierarchic_index_ids` beside `input_ids`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import (
    BertModel,
    DistilBertModel,
    MPNetModel,
    PreTrainedModel,
    RobertaModel,
    XLMRobertaModel,
    initialization,
)
from transformers.modeling_outputs import BaseModelOutputWithPooling

from hiernum.errors import HiernumError
from hiernum.modeling.config import (
    HiernumBertConfig,
    HiernumConfig,
    HiernumDistilBertConfig,
    HiernumMPNetConfig,
    HiernumRobertaConfig,
    HiernumXLMRobertaConfig,
)
from hiernum.modeling.layers import (
    Ancestry,
    ConceptChannel,
    Coverage,
    HierarchicEmbedding,
    Projection,
    TextPooling,
)
from hiernum.modeling.onednn import onednn_linear
from hiernum.modeling.stored import StoredModel
from hiernum.routes import channel
from hiernum.routes.enrichment import Lineage
from hiernum.routes.hids import TokenizedText, Tokens, tokens_without_prompts

_WINDOWS_AT_ONCE = 32


@dataclass
class HiernumOutput(BaseModelOutputWithPooling):
    """The base's output, with a vector for each text.

    Attributes:
        sentence_embedding: The next two joined into a unit vector, as `Encoder.encode` gives it.
        text_embedding: The unit text vectors, of shape (texts, width).
        concept_embedding: The concept vectors, of shape (texts, channel size); None if the channel is off.
        coverage: The share of each text's tokens that lie in mentions, of shape (texts,).
    """

    sentence_embedding: Tensor | None = None
    text_embedding: Tensor | None = None
    concept_embedding: Tensor | None = None
    coverage: Tensor | None = None


class HiernumModel(StoredModel, PreTrainedModel):
    """A mixin before a stock encoder class. It enriches the token embeddings, and pools the output."""

    config: HiernumConfig
    config_class: type[HiernumConfig]
    # Whether the base numbers only the tokens that are not padding. It cannot do so from embeddings alone.
    positions_skip_padding = False

    def __init__(self, config: HiernumConfig, *args: Any, **kwargs: Any) -> None:
        super().__init__(config, *args, **kwargs)
        routes = config.get_routes()
        size, summed = routes.embedding_size or config.hidden_size, routes.table == "ancestors"
        self.ancestry = Ancestry(config.concept_count, config.ancestor_links)
        self.hierarchic_embeddings = HierarchicEmbedding(config.concept_count, size, summed=summed)
        self.hierarchic_projection = Projection(config.hidden_size + size, config.hidden_size, bias=False)
        self.concept_channel = ConceptChannel(config.concept_count, config.channel_size)
        self.coverage = Coverage(config.filler_count)
        self.text_pooling = TextPooling(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Projection):
            initialization.copy_(module.weight, module.initial_weight())
        else:
            super()._init_weights(module)

    @property
    def first_position(self) -> int:
        """The position id of a text's first token."""
        return self.embeddings.padding_idx + 1 if self.positions_skip_padding else 0

    @property
    def tables(self) -> channel.Tables:
        """The fixed tables, as tensors on the model's device."""
        ancestry, directions = self.ancestry, self.concept_channel
        return channel.Tables(
            ancestry.offsets,
            ancestry.ancestors,
            ancestry.shares,
            directions.slots,
            directions.values.float(),
            self.coverage.fillers,
        )

    def enrich(self, tokens: Tensor, h_ids: Tensor, lineage: Lineage | None = None) -> Tensor:
        """Mix the H-ids' embeddings into the tokens'. This is route 1 (see `routes.enrichment`).

        Args:
            tokens: Token embeddings, of shape (..., hidden size), which is also the result's.
            h_ids: The tokens' H-ids, of shape (...).
            lineage: The H-ids' ancestors. Pass it, computed on the host, to avoid a device-to-host sync.
        """
        if not self.config.get_routes().enrichment:
            return tokens
        concepts = self.hierarchic_embeddings(h_ids, self.tables, lineage)
        return self.hierarchic_projection(torch.cat([tokens, concepts], dim=-1))

    def read(self, embeddings: Tensor, **kwargs: Any) -> BaseModelOutputWithPooling:
        """Run the stock encoder.

        Args:
            embeddings: Its `inputs_embeds`, of shape (texts, tokens, hidden size).
            kwargs: Its other inputs, such as `attention_mask`.
        """
        with onednn_linear(embeddings):
            return super().forward(inputs_embeds=embeddings, return_dict=True, **kwargs)

    def positions(self, real: Tensor) -> Tensor | None:
        """Return the position ids that the base derives from `input_ids`; None if it needs none.

        Args:
            real: Of shape (texts, tokens), and true for the tokens that are not padding.
        """
        return real.cumsum(dim=1) * real + self.first_position - 1 if self.positions_skip_padding else None

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        hierarchic_index_ids: Tensor | None = None,
        mention_weights: Tensor | None = None,
        prompt_mask: Tensor | None = None,
        tokenized_texts: Sequence[TokenizedText | None] = (),
        **kwargs: Any,
    ) -> HiernumOutput | tuple[Any, ...]:
        """Run the base on enriched embeddings, and make a sentence vector for each text.

        Args:
            input_ids, attention_mask, token_type_ids, position_ids, inputs_embeds: As for the stock model.
            hierarchic_index_ids: The H-ids, in the shape of `input_ids`. Left out, no token has a concept.
            mention_weights: Of the same shape: each token's `Mention.weight`. Left out, all count in full.
            prompt_mask: Of the same shape, and 1 for the tokens of a prompt, which coverage leaves out.
            tokenized_texts: What the tokenizer adds with `whole_texts=True`: all the windows of each text
                that is truncated or unreadable, and None for the others.
            kwargs: Passed on to the stock model.
        """
        if (input_ids is None) == (inputs_embeds is None):
            raise HiernumError("Give the model exactly one of input_ids and inputs_embeds.")
        tokens = self.get_input_embeddings()(input_ids) if inputs_embeds is None else inputs_embeds
        if hierarchic_index_ids is None:
            hierarchic_index_ids = tokens.new_zeros(tokens.shape[:2], dtype=torch.long)
        if position_ids is None and input_ids is not None and self.positions_skip_padding:
            position_ids = self.positions(input_ids.ne(self.first_position - 1))
        if token_type_ids is not None and hasattr(self.config, "type_vocab_size"):
            kwargs["token_type_ids"] = token_type_ids

        return_dict = kwargs.pop("return_dict", None)
        enriched = self.enrich(tokens, hierarchic_index_ids)
        base = self.read(enriched, attention_mask=attention_mask, position_ids=position_ids, **kwargs)

        mask = torch.ones_like(hierarchic_index_ids) if attention_mask is None else attention_mask
        text = self.text_pooling(base.last_hidden_state, mask)
        own = mask.bool() if prompt_mask is None else mask.bool() & ~prompt_mask.bool()
        real = own.nonzero(as_tuple=True)
        tables, owners, h_ids, count = self.tables, real[0], hierarchic_index_ids[real], len(mask)
        ids = torch.full_like(h_ids, -1) if input_ids is None else input_ids[real]
        weights = (h_ids != 0) * (1.0 if mention_weights is None else mention_weights[real].float())
        # A text that its row does not hold in full is encoded again, from all of its windows.
        whole = {row: tokenized for row, tokenized in enumerate(tokenized_texts) if tokenized}
        # DataParallel splits the tensors but not the list, which then no longer fits them.
        if whole and len(tokenized_texts) == count:
            rows = owners.new_tensor(list(whole))
            text = text.index_copy(0, rows, torch.stack(list(map(self._pooled_windows, whole.values()))))
            arrays = tokens_without_prompts(list(whole.values()))
            places, *more = (torch.as_tensor(array, device=owners.device) for array in arrays)
            kept = ~torch.isin(owners, rows)
            owners, ids, h_ids, weights = (
                torch.cat([old[kept], new])
                for old, new in zip((owners, ids, h_ids, weights), (rows[places], *more), strict=True)
            )
        sentence = text
        coverage, concepts = channel.coverage(torch, tables, owners, ids, weights, count), None
        if weight := self.config.get_routes().channel_weight:
            with torch.autocast(mask.device.type, enabled=False):
                concepts = channel.concept_vectors(
                    torch, tables, owners, h_ids, weights, count, self.config.channel_size
                )
                sentence = channel.join(torch, text, concepts, weight, coverage)
        output = HiernumOutput(
            last_hidden_state=base.last_hidden_state,
            pooler_output=base.get("pooler_output"),
            hidden_states=base.hidden_states,
            attentions=base.attentions,
            sentence_embedding=sentence,
            text_embedding=text,
            concept_embedding=concepts,
            coverage=coverage,
        )
        return (
            output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()
        )

    def _pooled_windows(self, tokenized: TokenizedText) -> Tensor:
        """Run the model on each window of a text, and pool them into its unit text vector."""
        windows, vectors = tokenized.windows, []
        for start in range(0, len(windows), _WINDOWS_AT_ONCE):
            inputs = Tokens.of(windows[start : start + _WINDOWS_AT_ONCE]).padded()
            ids, mask, h_ids = self.ancestry.offsets.new_tensor(inputs)
            tokens = self.enrich(self.get_input_embeddings()(ids), h_ids)
            states = self.read(tokens, attention_mask=mask, position_ids=self.positions(mask))
            vectors.append(self.text_pooling(states.last_hidden_state, mask))
        return tokenized.pooled(torch, torch.cat(vectors))


class HiernumDistilBertModel(HiernumModel, DistilBertModel):
    config_class = HiernumDistilBertConfig


class HiernumBertModel(HiernumModel, BertModel):
    config_class = HiernumBertConfig


class HiernumMPNetModel(HiernumModel, MPNetModel):
    config_class = HiernumMPNetConfig
    positions_skip_padding = True


class HiernumRobertaModel(HiernumModel, RobertaModel):
    config_class = HiernumRobertaConfig
    positions_skip_padding = True


class HiernumXLMRobertaModel(HiernumModel, XLMRobertaModel):
    config_class = HiernumXLMRobertaConfig
    positions_skip_padding = True


# The model class for each `model_type` of a base.
MODELS: dict[str, type[HiernumModel]] = {
    "distilbert": HiernumDistilBertModel,
    "bert": HiernumBertModel,
    "mpnet": HiernumMPNetModel,
    "roberta": HiernumRobertaModel,
    "xlm-roberta": HiernumXLMRobertaModel,
}
