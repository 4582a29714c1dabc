"""The layers that hiernum adds to an encoder.

An H-id, as the layers see it, is a concept's row in the ontology plus one: 0 is no concept, and a minus sign
marks a negated mention.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.modeling.config import HiernumConfig


class HierarchicEmbedding(nn.Embedding):
    """A plain table or, given links to ancestors, a weighted sum over a concept's ancestors' rows."""

    def __init__(self, concept_count: int, size: int, links: int) -> None:
        super().__init__(concept_count + 1, size, padding_idx=0)
        self.links = links
        if links:
            # A sparse matrix by rows: H-id i sums shares[j] * weight[ancestors[j]] over offsets[i:i + 2].
            self.offsets = nn.Buffer(torch.zeros(concept_count + 2, dtype=torch.long))
            self.ancestors = nn.Buffer(torch.zeros(links, dtype=torch.long))
            self.shares = nn.Buffer(torch.zeros(links))

    def forward(self, input: Tensor) -> Tensor:
        rows = input.abs()
        vectors = self._summed(rows) if self.links else super().forward(rows)
        return vectors * input.sign().unsqueeze(-1)

    def _summed(self, rows: Tensor) -> Tensor:
        distinct, places = rows.unique(return_inverse=True)
        starts = self.offsets[distinct]
        counts = self.offsets[distinct + 1] - starts
        bags = counts.cumsum(0) - counts
        shifts = (starts - bags).repeat_interleave(counts)
        links = shifts + torch.arange(len(shifts), device=rows.device)
        shares = self.shares[links].to(self.weight.dtype)
        sums = functional.embedding_bag(
            self.ancestors[links], self.weight, bags, mode="sum", per_sample_weights=shares
        )
        return functional.embedding(places, sums)


class Projection(nn.Linear):
    """From a token's embedding and its H-id's, concatenated, back to the hidden size."""

    def start(self) -> Tensor:
        """Weights that pass the token on as it is, and add the H-id's embedding to it."""
        width = self.out_features
        return torch.cat([torch.eye(width), torch.eye(width, self.in_features - width)], dim=1)


class ConceptChannel(nn.Embedding):
    """A text's concept vector: the unit sum over its distinct H-ids, or zeros if it has none."""

    def __init__(self, concept_count: int, size: int) -> None:
        super().__init__(concept_count + 1, size, padding_idx=0, _freeze=True)

    def forward(self, input: Tensor) -> Tensor:
        ids = input.sort(dim=1).values
        signs = ids.sign() * (ids != functional.pad(ids, (1, 0))[:, :-1])
        total = functional.embedding_bag(
            ids.abs(), self.weight.detach(), mode="sum", per_sample_weights=signs.to(self.weight.dtype)
        ).float()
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


def coverage_of(h_ids: Tensor, mask: Tensor) -> Tensor:
    """The share of each text's tokens that lie in mentions, the two special ones aside.

    Concepts say nearly all about a list of findings, and little about a sentence that names one in passing.
    """
    return (h_ids.count_nonzero(dim=1) / (mask.count_nonzero(dim=1) - 2).clamp(min=1)).clamp(max=1)


def join(text: Tensor, concepts: Tensor, weights: Tensor) -> Tensor:
    """Unit sentence vectors, in each of which the concept vector, if any, has its weight's share."""
    share = weights.unsqueeze(-1) * concepts.any(dim=-1, keepdim=True)
    return torch.cat([text * (1 - share).sqrt(), concepts * share.sqrt()], dim=-1)
