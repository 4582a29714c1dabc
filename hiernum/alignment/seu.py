"""The default aligner: SEU (Mao et al., 2021) on sparse candidates, taught by its own matches."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.sparse import hstack

from hiernum.alignment import sparse, structure, wording
from hiernum.alignment.aligner import RANKED
from hiernum.alignment.graphs import Graph
from hiernum.alignment.names import Names

ROUNDS = 7
WIDTH = 128
_SETTLED, _LIKELY = 0.9, 0.05
_KEPT, _PROPOSED = 4, 6
_FORCED = 1e-4  # the weight of staying unmatched, where all are known to have partners
_SEARCH_BUDGET = 1000


class Seu:
    """Each round scores the candidates, solves the assignment, learns from it, and looks for new candidates."""

    def __init__(self, left: Graph, right: Graph, names: Names, seeds: ndarray, weights: ndarray) -> None:
        self.names, self.seeds, self.weights, self.shape = names, seeds, weights, names.shape
        self.wording = wording.Wording(names, left, right)
        self.structure = structure.Structure(left, right, names.embedded(WIDTH))
        self.free = [~np.isin(np.arange(self.shape[side]), seeds[:, side]) for side in (0, 1)]
        self.by_name = names.both_ways(*map(np.flatnonzero, self.free))
        likeness = names.best_likeness(self.by_name)
        self.best = [sparse.best_of(self.by_name[:, side], likeness, self.shape[side]) for side in (0, 1)]
        self.overlap, self.agreement, self.first = 0.0, 0.0, True

    def solve(self) -> tuple[ndarray, ndarray]:
        self.pairs, chances = deque(self.rounds(), maxlen=1)[0]
        return self.pairs, chances

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        marks = [
            np.isin(np.arange(size), wanted)
            for size, wanted in zip(self.shape, (rows, rows if columns is None else columns), strict=True)
        ]
        allowed = self.free if columns is None else marks
        pairs = sparse.joined(
            self.pairs, self._proposals([marks[0], np.zeros_like(marks[1])], allowed, RANKED)
        )
        pairs = pairs[allowed[0][pairs[:, 0]] & allowed[1][pairs[:, 1]]]
        logits = self.logits(pairs)
        return pairs, logits + sparse.balance(pairs, logits, self.shape, 1 if columns is None else _FORCED)[
            1
        ][pairs[:, 1]]

    def rounds(self) -> Iterator[tuple[ndarray, ndarray]]:
        """After each round: the candidates and their probabilities."""
        self._learn(np.empty((0, 2), np.int64), np.empty(0))
        pairs = sparse.joined(self.by_name, self._proposals(self.free, self.free, _PROPOSED))
        for turn in range(ROUNDS):
            logits = self.logits(pairs)
            chances = sparse.sinkhorn(pairs, logits, self.shape)
            yield pairs, chances
            if turn == ROUNDS - 1:
                return
            self.first = False
            self._learn(pairs, chances)
            kept = sparse.among_best(pairs[:, 0], logits, _KEPT) | sparse.among_best(
                pairs[:, 1], logits, _KEPT
            )
            unsure = [
                self.free[side] & (sparse.best_of(pairs[:, side], chances, self.shape[side]) < _SETTLED)
                for side in (0, 1)
            ]
            found = self._proposals(unsure, unsure, _PROPOSED), self._proposals(unsure, self.free, _KEPT)
            pairs = sparse.joined(pairs[kept | (chances > _LIKELY / 5)], *found)

    def features(self, pairs: ndarray) -> ndarray:
        """(pairs, FEATURES)."""
        words = self.wording.features(pairs)
        rivals = (self.best[0][pairs[:, 0]] + self.best[1][pairs[:, 1]]) / 2
        ones = np.ones(len(pairs), np.float32)
        general = [
            rivals,
            self.overlap * ones,
            self.agreement * ones,
            self.agreement * words[:, 0],
            self.first * ones,
            ones,
        ]
        return np.column_stack([words, self.structure.features(pairs), *general])

    def logits(self, pairs: ndarray) -> ndarray:
        parts = [self.features(pairs[some]) @ self.weights for some in self.names.in_batches(pairs)]
        return np.concatenate([np.empty(0, np.float32), *parts])

    def _learn(self, pairs: ndarray, chances: ndarray) -> None:
        likely = chances > _LIKELY
        pairs, chances = (
            np.concatenate([self.seeds, pairs[likely]]),
            np.r_[np.ones(len(self.seeds)), chances[likely]],
        )
        self.structure.learn(sparse.matrix(pairs[:, 0], pairs[:, 1], self.shape, chances))
        sure = pairs[chances > 0.5]
        self.wording.learn(sure)
        if not self.first:
            self.overlap = len(sure) / np.sqrt(self.shape[0] * self.shape[1])
            self.agreement = float(self.names.best_likeness(sure).sum() + 8) / (len(sure) + 10) - 0.8
        sides = [self.structure.searchable(), self.wording.searchable()]
        self.searchable = [hstack([parts[side] for parts in sides if parts], format="csr") for side in (0, 1)]

    def _proposals(self, askers: list[ndarray], others: list[ndarray], count: int) -> ndarray:
        """For the marked entities of each side, the nearest marked ones of the other, by words and neighbours."""
        found = []
        for side in 0, 1:
            own, other = np.flatnonzero(askers[side]), np.flatnonzero(others[1 - side])
            near = sparse.nearest(
                self.searchable[side][own], self.searchable[1 - side][other], count, _SEARCH_BUDGET
            )
            found.append(np.stack([own[near[:, 0]], other[near[:, 1]]], axis=1)[:, :: -1 if side else 1])
        return np.concatenate(found)
