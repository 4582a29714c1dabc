"""The layers that hiernum adds to an encoder.

An H-id, as the layers see it, is a concept's row in the ontology plus one: 0 is no concept, and a minus sign
marks a negated mention.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.modeling.config import HiernumConfig

SLOTS = 8


class Ancestry(nn.Module):
    """A sparse matrix with unit rows: how much each ancestor, the concept among them, says about it."""

    def __init__(self, concept_count: int, links: int) -> None:
        super().__init__()
        self.offsets = nn.Buffer(torch.zeros(concept_count + 2, dtype=torch.long))
        self.ancestors = nn.Buffer(torch.zeros(links, dtype=torch.int32))
        self.shares = nn.Buffer(torch.zeros(links))

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """How many ancestors each of these unsigned H-ids has; then, end to end, their H-ids and shares."""
        starts = self.offsets[rows]
        counts = self.offsets[rows + 1] - starts
        shifts = (starts - counts.cumsum(0) + counts).repeat_interleave(counts)
        links = shifts + torch.arange(len(shifts), device=rows.device)
        return counts, self.ancestors[links].long(), self.shares[links]


class HierarchicEmbedding(nn.Embedding):
    """A plain table or, if `summed`, a weighted sum over a concept's ancestors' rows."""

    def __init__(self, concept_count: int, size: int, *, summed: bool) -> None:
        super().__init__(concept_count + 1, size, padding_idx=0)
        self.summed = summed
        if summed:
            self.scales = nn.Buffer(torch.ones(concept_count + 1))

    def forward(self, h_ids: Tensor, ancestry: Ancestry) -> Tensor:  # type: ignore[override]
        rows, table = h_ids.abs(), self.weight
        if self.summed:
            distinct, rows = rows.unique(return_inverse=True)
            counts, ancestors, shares = ancestry(distinct)
            sums = functional.embedding_bag(
                ancestors,
                table,
                counts.cumsum(0) - counts,
                mode="sum",
                per_sample_weights=shares.to(table.dtype),
            )
            return functional.embedding(rows, sums * self.scales[distinct, None]) * h_ids.sign().unsqueeze(-1)
        return super().forward(rows) * h_ids.sign().unsqueeze(-1)


class Projection(nn.Linear):
    """From a token's embedding and its H-id's, concatenated, back to the hidden size."""

    def start(self) -> Tensor:
        """Weights that pass the token on as it is, and add the H-id's embedding to it."""
        width = self.out_features
        return torch.cat([torch.eye(width), torch.eye(width, self.in_features - width)], dim=1)


class ConceptChannel(nn.Module):
    """A text's concept vector: the unit sum of a direction for each ancestor of its concepts, or zeros.

    A direction has the values `values` at the places `slots`, and is zero elsewhere.
    """

    def __init__(self, concept_count: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.slots = nn.Buffer(torch.zeros(concept_count + 1, SLOTS, dtype=torch.int32))
        self.values = nn.Buffer(torch.zeros(concept_count + 1, SLOTS))

    def forward(self, h_ids: Tensor, ancestry: Ancestry) -> Tensor:
        # A side is a text's plain mentions or its negated ones, and a key is a side and a concept.
        span = len(self.slots)
        sides = 2 * torch.arange(len(h_ids), device=h_ids.device)[:, None] + (h_ids < 0)
        mentioned = (sides * span + h_ids.abs()).unique()
        counts, ancestors, shares = ancestry(mentioned % span)
        keys = (mentioned - mentioned % span).repeat_interleave(counts) + ancestors
        keys, places = keys.unique(return_inverse=True)
        # An ancestor of many of the concepts counts by the root of their number, lest it drown the rest.
        weights = torch.zeros(len(keys), device=keys.device).index_add_(0, places, shares.float() ** 2).sqrt()
        slots = (keys // span * self.size)[:, None] + self.slots[keys % span]
        values = weights[:, None] * self.values[keys % span]
        sums = values.new_zeros(2 * len(h_ids) * self.size).index_add_(0, slots.flatten(), values.flatten())
        total = torch.sub(*sums.view(-1, 2, self.size).unbind(1))
        # A concept and its negation cancel, and the rounding error that is left must not become a direction.
        return functional.normalize(total, dim=-1) * (total.norm(dim=-1, keepdim=True) > 1e-4)


class TextPooling(nn.Module):
    """Token states to a unit vector, the way the base does it."""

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
        kept = mask.unsqueeze(-1).bool()
        if self.mode == "cls":
            pooled = states[torch.arange(len(states)), mask.int().argmax(dim=1)]
        elif self.mode == "max":
            pooled = states.masked_fill(~kept, -torch.inf).amax(dim=1)
        else:
            pooled = (states * kept).sum(dim=1) / kept.sum(dim=1).clamp(min=1)
        return functional.normalize(self.dense(pooled).float(), dim=-1)


class Coverage(nn.Module):
    """The share of a text's tokens that lie in mentions, leaving out the `fillers` that lie outside them.

    Concepts say nearly all about a list of findings, and little about a sentence that names one in passing.
    """

    def __init__(self, filler_count: int) -> None:
        super().__init__()
        self.fillers = nn.Buffer(torch.zeros(filler_count, dtype=torch.long))

    def forward(self, input_ids: Tensor | None, h_ids: Tensor, mask: Tensor) -> Tensor:
        counted = mask.bool()
        if input_ids is not None:
            counted = counted & (h_ids.bool() | ~torch.isin(input_ids, self.fillers))
        return h_ids.count_nonzero(dim=1) / counted.count_nonzero(dim=1).clamp(min=1)


def join(text: Tensor, concepts: Tensor, weight: float, coverage: Tensor) -> Tensor:
    """Unit sentence vectors, in which a concept vector has `weight` times its text's squared coverage."""
    share = (weight * coverage**2).unsqueeze(-1) * concepts.any(dim=-1, keepdim=True)
    return torch.cat([text * (1 - share).sqrt(), concepts * share.sqrt()], dim=-1)
