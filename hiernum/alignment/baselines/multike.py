"""MultiKE (Zhang et al., 2019): views of names, relations and attributes, combined during training."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize, softplus

from hiernum.alignment.baselines.embedding_aligner import WIDTH, Embedder, optimizer_step
from hiernum.alignment.entity_names import tfidf
from hiernum.alignment.graphs import Graph
from hiernum.alignment.spelling import n_grams
from hiernum.common.arrays import unit_rows

_STEPS, _NEGATIVES, _NEGATIVE_WEIGHT = 4, 128, 10.0  # steps an epoch; negatives that a step's triples share
_SAME_PREDICATE = 0.85  # the cosine from which two relations or properties count as one
_NAME_WEIGHT, _VIEW_WEIGHT, _SEED_WEIGHT = 1.0, 1.0, 2.0


class MultiKe(Embedder):
    """Pulls one combined embedding towards an entity's three views, and the seeds' two ends together."""

    epochs, learning_rate, norm = 30, 0.005, 2

    def __init__(self, left: Graph, right: Graph, names: ndarray, seeds: ndarray) -> None:
        super().__init__(left, right, names, seeds)
        self.property_middle = left.property_count
        shifted = right.attributes + np.array([len(left), left.property_count, len(left.values)])
        self.attributes = nn.Buffer(torch.from_numpy(np.concatenate([left.attributes, shifted])))
        grams = tfidf(n_grams(left.values + right.values))
        directions = np.random.default_rng(0).standard_normal((grams.shape[1], WIDTH), np.float32)
        self.values = nn.Buffer(torch.tensor(unit_rows(grams @ directions), dtype=torch.float32))
        self.partners = nn.Buffer(torch.arange(len(names)))
        self.partners[self.seeds] = self.seeds.flip(1)

        def table(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(rows, WIDTH) / WIDTH**0.5)

        self.combined, self.relation_view, self.attribute_view = (
            nn.Parameter(self.names + 0.1 * table(len(names))) for _ in range(3)
        )
        self.relations = table(self.relation_count)
        self.properties = table(left.property_count + right.property_count)
        self.attribute_cnn = nn.Sequential(
            nn.Conv1d(2, 2, 4, padding=2), nn.Tanh(), nn.Flatten(), nn.Linear(2 * WIDTH + 2, WIDTH), nn.Tanh()
        )

    def forward(self) -> Tensor:
        return normalize(self.combined)

    def train_epoch(self, epoch: int, optimizer: torch.optim.Optimizer) -> None:
        batches = (
            rows[torch.randperm(len(rows))].tensor_split(_STEPS) for rows in (self.triples, self.attributes)
        )
        for triples, attributes in zip(*batches, strict=True):
            combined, relation_view = self(), normalize(self.relation_view)
            # The name view is fixed; an entity without a name has zeros there, and is not pulled.
            loss = (
                -_NAME_WEIGHT * (combined * self.names).sum()
                - _VIEW_WEIGHT * (combined * relation_view).sum()
            )
            loss = (
                loss + _SEED_WEIGHT * (combined[self.seeds[:, 0]] - combined[self.seeds[:, 1]]).square().sum()
            )
            views = self._relation_loss(relation_view, triples)
            if len(attributes):
                attribute_view = normalize(self.attribute_view)
                loss = loss - _VIEW_WEIGHT * (combined * attribute_view).sum()
                views = views + self._attribute_loss(attribute_view, attributes)
            optimizer_step(optimizer, loss + _STEPS * views)

    def _relation_loss(self, entities: Tensor, triples: Tensor) -> Tensor:
        """Return TransE's logistic loss on (batch, 3) triples and on their cross-graph copies."""
        known = self._cross_graph_copies(triples, self.relations, self.relation_middle, [0, 2])
        heads, tails = embedding(known[:, 0], entities), embedding(known[:, 2], entities)
        steps = embedding(known[:, 1], self.relations)
        loss = softplus((heads + steps - tails).square().sum(1)).sum()
        negatives = embedding(torch.randint(len(entities), (_NEGATIVES,), device=entities.device), entities)
        for guess in (heads + steps)[: len(triples)], (tails - steps)[: len(triples)]:
            distances = guess.square().sum(1, keepdim=True) + 1 - 2 * guess @ negatives.T
            loss = loss + _NEGATIVE_WEIGHT / 2 * softplus(-distances).mean(1).sum()
        return loss

    def _attribute_loss(self, entities: Tensor, attributes: Tensor) -> Tensor:
        """Return the loss of predicting an entity by a convolution over one of its properties and values."""
        known = self._cross_graph_copies(attributes, self.properties, self.property_middle, [0])
        inputs = torch.stack([embedding(known[:, 1], self.properties), self.values[known[:, 2]]], dim=1)
        return softplus(
            (embedding(known[:, 0], entities) - normalize(self.attribute_cnn(inputs))).square().sum(1)
        ).sum()

    @torch.no_grad()
    def _cross_graph_copies(self, rows: Tensor, predicates: Tensor, middle: int, ends: list[int]) -> Tensor:
        """Return the (count, 3) rows, and copies with a seed's partner or a similar predicate swapped in.

        This is MultiKE's cross-graph inference. `ends` lists the columns that hold entities, and `middle` is
        the index of the right graph's first predicate.
        """
        units, twins = normalize(predicates), torch.arange(len(predicates), device=rows.device)
        if 0 < middle < len(units):
            cosines = units[:middle] @ units[middle:].T
            (ahead, rights), (back, lefts) = cosines.max(1), cosines.max(0)
            twins = torch.where(
                torch.cat([ahead, back]) > _SAME_PREDICATE, torch.cat([rights + middle, lefts]), twins
            )
        copies = [rows]
        for column, others in [(end, self.partners) for end in ends] + [(1, twins)]:
            copies.append(rows[others[rows[:, column]] != rows[:, column]])
            copies[-1][:, column] = others[copies[-1][:, column]]
        return torch.cat(copies)
