"""RDGCN (Wu et al., 2019): attention between the entity graph and its dual, then gated graph convolutions."""

import numpy as np
import torch
from numpy import ndarray
from scipy.sparse import csr_array, eye_array
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, leaky_relu, normalize

from hiernum.alignment import sparse
from hiernum.alignment.baselines.embedding_aligner import WIDTH, Embedder, distances, nearest, optimizer_step
from hiernum.alignment.graphs import Graph

_MIXES = 0.1, 0.3  # how much each round of attention adds to the names
_MARGIN, _NEGATIVES, _NEW_NEGATIVES_EVERY = 1.0, 25, 10


class _SparseProduct(nn.Module):
    """Multiplies a sparse matrix by dense vectors. A call may replace the matrix's values by learnt ones."""

    def __init__(self, table: csr_array) -> None:
        super().__init__()
        self.columns = nn.Buffer(torch.tensor(table.indices, dtype=torch.long))
        self.starts = nn.Buffer(torch.tensor(table.indptr[:-1], dtype=torch.long))
        self.values = nn.Buffer(torch.tensor(table.data, dtype=torch.float32))

    def forward(self, vectors: Tensor, values: Tensor | None = None) -> Tensor:
        weights = self.values if values is None else values
        return embedding_bag(self.columns, vectors, self.starts, mode="sum", per_sample_weights=weights)


class Rdgcn(Embedder):
    """Refines the name embeddings by attention over relations and by two highway-gated GCN layers."""

    epochs, learning_rate, norm = 40, 0.002, 1

    def __init__(self, left: Graph, right: Graph, names: ndarray, seeds: ndarray) -> None:
        super().__init__(left, right, names, seeds)
        count, (heads, kinds, tails) = len(names), self.triples.numpy().T
        ends = [sparse.matrix(kinds, end, (self.relation_count, count)) for end in (heads, tails)]
        self.means = nn.ModuleList(_SparseProduct(csr_array(end / end.sum(axis=1)[:, None])) for end in ends)
        # The dual graph joins relations by the Jaccard overlap of their heads, plus that of their tails.
        overlaps = [(end @ end.T).toarray() for end in ends]
        dual = sum(both / (both.diagonal() + both.diagonal()[:, None] - both) for both in overlaps)
        self.dual = nn.Buffer(torch.tensor(dual, dtype=torch.float32))
        self.outgoing = _SparseProduct(
            csr_array((np.ones(len(tails)), tails, heads.searchsorted(np.arange(count + 1))))
        )
        adjacency = sparse.matrix(np.r_[heads, tails], np.r_[tails, heads], (count, count)) + eye_array(count)
        scale = adjacency.sum(axis=1) ** -0.5
        self.convolution = _SparseProduct(csr_array(adjacency * scale * scale[:, None]))

        self.start = nn.Parameter(self.names + 1e-3 * torch.randn_like(self.names))
        self.dual_scores = nn.ModuleList(nn.Linear(2 * WIDTH, 2) for _ in _MIXES)
        self.primal_scores = nn.ModuleList(nn.Linear(2 * WIDTH, 1) for _ in _MIXES)
        self.diagonals = nn.Parameter(torch.ones(2, WIDTH))
        self.gates = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in self.diagonals)

    def forward(self) -> Tensor:
        heads, kinds, _ = self.triples.T
        entities = start = normalize(self.start)
        relations = None
        for mix, dual_score, primal_score in zip(_MIXES, self.dual_scores, self.primal_scores, strict=True):
            context = torch.cat([mean(entities) for mean in self.means], dim=1)
            scores, values = dual_score(context), context if relations is None else relations
            # Speed trick: the dual graph is block-diagonal, so attention runs on each graph's block alone.
            sides = slice(self.relation_middle), slice(self.relation_middle, None)
            relations = torch.cat([_attend(self.dual[s, s], scores[s], values[s]) for s in sides])
            weights = (
                leaky_relu(primal_score(relations)[:, 0], 0.2).clamp(-30, 30).exp().index_select(0, kinds)
            )
            weights = weights / weights.new_zeros(len(start)).index_add(0, heads, weights).index_select(
                0, heads
            )
            entities = start + mix * self.outgoing(entities, weights).relu()
        for diagonal, gate in zip(self.diagonals, self.gates, strict=True):
            entities = entities.lerp(self.convolution(entities * diagonal).relu(), gate(entities).sigmoid())
        return entities

    def train_epoch(self, epoch: int, optimizer: torch.optim.Optimizer) -> None:
        """Take one full-batch step on the margin loss, with each seed's nearest neighbours as negatives."""
        entities = self()
        ends = embedding(self.seeds.T.flatten(), entities)
        positive_distances = torch.sub(*ends.chunk(2)).abs().sum(1).repeat(2)
        with torch.no_grad():
            if epoch % _NEW_NEGATIVES_EVERY == 0:
                self.negatives = nearest(ends, entities, _NEGATIVES + 2)
            # Speed trick: few negatives are within the margin, and only those need gradients.
            is_near = distances(ends, entities, self.negatives, 1) < positive_distances[:, None] + _MARGIN
            is_wrong = (self.negatives[..., None] != self.seeds.repeat(2, 1)[:, None]).all(-1)
            rows, columns = (is_near & is_wrong).nonzero().T
        negative_distances = (
            (embedding(rows, ends) - embedding(self.negatives[rows, columns], entities)).abs().sum(1)
        )
        optimizer_step(
            optimizer,
            (positive_distances.index_select(0, rows) + _MARGIN - negative_distances).sum() / is_near.numel(),
        )


def _attend(dual: Tensor, scores: Tensor, values: Tensor) -> Tensor:
    """Average the relations' `values` by graph attention over the (relations, relations) dual graph."""
    logits = leaky_relu(dual * (scores[:, :1] + scores[:, 1]), 0.2).masked_fill(dual == 0, -torch.inf)
    return (logits.softmax(1) @ values).relu()
