"""The layers that hiernum adds to an encoder. `routes.channel.Tables` describes the fixed buffers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.modeling.config import HiernumConfig
from hiernum.routes.channel import Tables
from hiernum.routes.enrichment import Lineage, lineage
from hiernum.routes.fixed_tables import SLOTS


class Ancestry(nn.Module):
    """Buffers with each concept's ancestors and their weights, as a CSR matrix indexed by H-id."""

    def __init__(self, concept_count: int, links: int) -> None:
        super().__init__()
        self.offsets = nn.Buffer(torch.zeros(concept_count + 2, dtype=torch.long))
        self.ancestors = nn.Buffer(torch.zeros(links, dtype=torch.int32))
        self.shares = nn.Buffer(torch.zeros(links))


class HierarchicEmbedding(nn.Embedding):
    """The H-id embedding: a plain table or, if `summed`, a weighted sum of the rows of all ancestors."""

    def __init__(self, concept_count: int, size: int, *, summed: bool) -> None:
        super().__init__(concept_count + 1, size, padding_idx=0)
        self.summed = summed
        if summed:
            self.scales = nn.Buffer(torch.ones(concept_count + 1))

    def forward(self, h_ids: Tensor, tables: Tables, precomputed: Lineage | None = None) -> Tensor:  # type: ignore[override]
        """Embed `h_ids` of any shape into (*shape, size). A negated mention gets the opposite vector."""
        if not self.summed:
            return super().forward(h_ids.abs()) * h_ids.sign().unsqueeze(-1)
        concepts, places, starts, ancestors, shares = precomputed or lineage(torch, tables, h_ids)
        sums = functional.embedding_bag(
            ancestors, self.weight, starts, mode="sum", per_sample_weights=shares.to(self.weight.dtype)
        )
        return functional.embedding(places, sums * self.scales[concepts, None]) * h_ids.sign().unsqueeze(-1)


class Projection(nn.Linear):
    """Projects a token's embedding, concatenated with its H-id's, back to the hidden size."""

    def initial_weight(self) -> Tensor:
        """Return weights that pass the token's embedding through, and add the H-id's to it."""
        width = self.out_features
        return torch.cat([torch.eye(width), torch.eye(width, self.in_features - width)], dim=1)


class ConceptChannel(nn.Module):
    """Buffers with each concept's sparse direction in a channel of `size` dimensions."""

    def __init__(self, concept_count: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.slots = nn.Buffer(torch.zeros(concept_count + 1, SLOTS, dtype=torch.int32))
        self.values = nn.Buffer(torch.zeros(concept_count + 1, SLOTS))


class TextPooling(nn.Module):
    """The base's pooling and dense layers, followed by normalisation."""

    def __init__(self, config: HiernumConfig) -> None:
        super().__init__()
        self.mode = config.pooling
        self.dense = nn.Sequential()
        width = config.hidden_size
        for layer in config.dense_layers or ():
            self.dense.append(nn.Linear(width, layer["size"], bias=layer["bias"]))
            self.dense.append(nn.Tanh() if layer["tanh"] else nn.Identity())
            width = layer["size"]

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Pool `states` (texts, tokens, hidden size) under `mask` (texts, tokens) into (texts, width)."""
        kept = mask.unsqueeze(-1).bool()
        if self.mode == "cls":
            pooled = (states * (kept & (kept.cumsum(dim=1) == 1))).sum(dim=1)
        elif self.mode == "max":
            pooled = states.masked_fill(~kept, -torch.inf).amax(dim=1)
        else:
            pooled = (states * kept).sum(dim=1) / kept.sum(dim=1).clamp(min=1)
        return functional.normalize(self.dense(pooled).float(), dim=-1)


class Coverage(nn.Module):
    """A buffer with the ids of the tokens that coverage leaves out, such as punctuation."""

    def __init__(self, filler_count: int) -> None:
        super().__init__()
        self.fillers = nn.Buffer(torch.zeros(filler_count, dtype=torch.long))
