"""What RDGCN and MultiKE share: training with early stopping, nearest-neighbour search and calibration."""

import logging
from abc import ABC, abstractmethod

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn
from torch.nn.functional import embedding

from hiernum.alignment import sparse
from hiernum.alignment.aligner import RANKED
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.graphs import Graph
from hiernum.errors import HiernumError

logger = logging.getLogger(__name__)

WIDTH = 300
MIN_SEEDS = 10
_HELD_OUT, _CHECK_EVERY, _PATIENCE = 0.1, 5, 3
_ENTRIES_AT_ONCE = 6_000_000


class Embedder(nn.Module, ABC):
    """A network that embeds the entities of both graphs in one space.

    Entities and relations are numbered through both graphs, the left one's first.

    Attributes:
        names: (entities, WIDTH) the embeddings of the main names.
        seeds: (seeds, 2) the training links.
        triples: (count, 3) head, relation and tail.
    """

    epochs: int
    learning_rate: float
    norm: int  # of the distance between two embeddings: 1 or 2
    names: Tensor
    seeds: Tensor
    triples: Tensor

    def __init__(self, left: Graph, right: Graph, names: ndarray, seeds: ndarray) -> None:
        super().__init__()
        self.middle, self.relation_middle = len(left), left.relation_count
        self.relation_count = left.relation_count + right.relation_count
        shifted = right.triples + np.array([len(left), left.relation_count, len(left)])
        self.names = nn.Buffer(torch.from_numpy(names))
        self.seeds = nn.Buffer(torch.from_numpy(seeds + np.array([0, len(left)])))
        self.triples = nn.Buffer(torch.from_numpy(np.concatenate([left.triples, shifted])))

    @abstractmethod
    def forward(self) -> Tensor:
        """Return the embeddings, (entities, WIDTH)."""

    @abstractmethod
    def train_epoch(self, epoch: int, optimizer: torch.optim.Optimizer) -> None: ...


def optimizer_step(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def nearest(queries: Tensor, keys: Tensor, count: int) -> Tensor:
    """Return the indices of each query's nearest keys by Euclidean distance, as (queries, count)."""
    # Speed trick: q.k - |k|^2 / 2 orders the keys as the distance does, and takes one matrix product.
    halves, parts = keys.square().sum(1) / 2, queries.split(max(1, _ENTRIES_AT_ONCE // len(keys)))
    return torch.cat([(some @ keys.T).sub_(halves).topk(min(count, len(keys))).indices for some in parts])


def distances(queries: Tensor, keys: Tensor, places: Tensor, norm: int) -> Tensor:
    """Return the L1 or L2 distance from each query to the keys in its row of `places`, (queries, count)."""
    step = max(1, _ENTRIES_AT_ONCE // 8 // (places.shape[1] * WIDTH))
    parts = zip(queries.split(step), places.split(step), strict=True)
    gaps = (embedding(own, keys).sub_(some[:, None]) for some, own in parts)
    return torch.cat([gap.abs_().sum(2) if norm == 1 else gap.norm(dim=2) for gap in gaps])


class EmbeddingAligner:
    """An aligner that trains an `Embedder` on the seeds, and matches each entity to its nearest neighbour.

    A tenth of the seeds is held out, for early stopping and to calibrate the confidences.
    """

    def __init__(
        self, kind: type[Embedder], left: Graph, right: Graph, names: EntityNames, seeds: ndarray
    ) -> None:
        if len(seeds) < MIN_SEEDS or not len(left.triples) or not len(right.triples):
            raise HiernumError(
                f"RDGCN and MultiKE need relations in both graphs and at least {MIN_SEEDS} seeds, not "
                f"{len(left.triples)} and {len(right.triples)} triples and {len(seeds)} seeds. Use seu."
            )
        self.free = [np.setdiff1d(np.arange(names.shape[side]), seeds[:, side]) for side in (0, 1)]
        self.held, training_seeds = np.split(
            np.random.default_rng(0).permutation(seeds), [int(_HELD_OUT * len(seeds))]
        )
        self.open = [np.union1d(self.free[side], self.held[:, side]) for side in (0, 1)]
        self.middle, self.norm = len(left), kind.norm
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(0)
            model = kind(left, right, names.embedded(WIDTH), training_seeds)
            self._train(model.to("cuda" if torch.cuda.is_available() else "cpu"))

    def solve(self) -> tuple[ndarray, ndarray]:
        """Return each left entity's nearest neighbour, (pairs, 2), and its probability, (pairs,).

        A logistic regression on the distance and its margins, fitted on the held-out seeds, gives the
        probabilities.
        """
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        pairs, features = self._nearest_with_features(*self.open)
        partners = np.full(self.middle, -1)
        partners[self.held[:, 0]] = self.held[:, 1]
        held = partners[pairs[:, 0]] >= 0
        # Hiding the partners of some held-out seeds gives negatives: entities that have no partner.
        some = self.held[::3]
        alone = self._nearest_with_features(self.open[0], np.setdiff1d(self.open[1], some[:, 1]), some[:, 0])[
            1
        ]
        samples = np.concatenate([features[held], alone, features.max(axis=0, keepdims=True)])
        labels = np.r_[(partners[pairs[:, 0]] == pairs[:, 1])[held], np.zeros(len(alone), bool), True]
        probabilities = (
            make_pipeline(StandardScaler(), LogisticRegression())
            .fit(samples, labels)
            .predict_proba(features)[:, 1]
        )
        kept = np.isin(pairs[:, 0], self.free[0]) & np.isin(pairs[:, 1], self.free[1])
        return pairs[kept], probabilities[kept].astype(np.float64)

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        """Rank candidates as `Aligner.rank` says, by minus their distance."""
        columns = self.free[1] if columns is None else columns
        places, gaps = self._search(rows, columns + self.middle, 2 * RANKED)
        return np.stack([rows.repeat(places.shape[1]), places.ravel() - self.middle], axis=1), -gaps.ravel()

    def _train(self, model: Embedder) -> None:
        """Train until Hits@1 on the held-out seeds stops rising, and keep the best embeddings."""
        optimizer = torch.optim.Adam(model.parameters(), model.learning_rate, fused=True)
        checks: list[tuple[float, int]] = []
        for epoch in range(model.epochs):
            model.train_epoch(epoch, optimizer)
            if (epoch + 1) % _CHECK_EVERY:
                continue
            with torch.no_grad():
                self.vectors = model().clone()
            pairs, scores = self.rank(self.held[:, 0], self.open[1])
            firsts = pairs[sparse.first_best(pairs[:, 0], scores)]
            checks.append((float((firsts == self.held).all(axis=1).mean()), len(checks)))
            logger.info("Epoch %d: Hits@1 on the held-out seeds is %.3f.", epoch + 1, checks[-1][0])
            if checks[-1] == max(checks):
                best = self.vectors
            if [hits for hits, _ in checks].index(max(checks)[0]) < len(checks) - _PATIENCE:
                break
        self.vectors = best

    def _search(self, queries: ndarray, keys: ndarray, count: int) -> tuple[ndarray, ndarray]:
        """Return each query's nearest keys and their distances, both (queries, count), the nearest first."""
        a, b = self.vectors[queries], self.vectors[keys]
        places = nearest(a, b, count)
        gaps, order = distances(a, b, places, self.norm).sort(stable=True)
        return keys[places.gather(1, order).cpu().numpy()], gaps.cpu().numpy()

    def _nearest_with_features(
        self, rows: ndarray, columns: ndarray, asked: ndarray | None = None
    ) -> tuple[ndarray, ndarray]:
        """Pair each asked row (by default, each row) with its nearest column.

        Return the pairs, (asked, 2), and their features, (asked, 3): minus the distance, the margin over the
        row's second nearest column, and the margin over the column's nearest other row.
        """
        asked = rows if asked is None else asked
        places, gaps = self._search(asked, columns + self.middle, 10)
        competitors, back = self._search(places[:, 0], rows, 10)
        nearest_competitor = np.where(
            competitors == asked[:, None], back.max(axis=1, keepdims=True), back
        ).min(axis=1)
        own = gaps[:, 0]
        features = np.stack([-own, gaps[:, :2].max(axis=1) - own, nearest_competitor - own], axis=1)
        return np.stack([asked, places[:, 0] - self.middle], axis=1), features
