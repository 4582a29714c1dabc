"""The default aligner: SEU (Mao et al., 2021) on sparse candidates, taught by its own matches."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy import ndarray
from scipy.sparse import hstack

from hiernum.alignment import sparse
from hiernum.alignment.aligner import RANKED
from hiernum.alignment.entity_names import Names
from hiernum.alignment.graphs import Graph
from hiernum.alignment.seu import structure_evidence, word_evidence
from hiernum.alignment.seu.opposite_names import Opposites

FEATURES = (
    *word_evidence.FEATURES,
    *structure_evidence.FEATURES,
    "rivals",  # how near the two entities' nearest names are, whoever bears them
    *("overlap", "agreement", "cohesion", "first round"),  # of the matches so far
    *("vectors alone", "vectors too"),
    "small",  # from 0 to 1: among few entities, being the nearest says little
)
_WIDTH = 128
_LEAST_ROUNDS, _MOST_ROUNDS, _STILL = 4, 20, 0.003
_SETTLED, _LIKELY = 0.9, 0.05
_DARING = 2  # added to the logits of what is learnt from, or a poor start would never spread
_KEPT, _PROPOSED, _SEARCH_BUDGET = 4, 6, 1000
_OPPOSED = 10  # taken from the logit of names such as "left lung" and "right lung"
_CAUTION = 2  # and from those of a small input, where few matches must not vouch for the leftovers
_FORCED = 1e-4  # the weight of staying unmatched, where all are known to have partners


class Seu:
    """Each round scores the candidates, solves the assignment, learns from it, and finds new candidates."""

    def __init__(
        self, left: Graph, right: Graph, names: Names, seeds: ndarray, judge: Callable[[ndarray], ndarray]
    ) -> None:
        """`judge` turns rows of FEATURES into logits."""
        self.names, self.seeds, self.judge, self.shape = names, seeds, judge, names.shape
        self.wording = word_evidence.Wording(names, left, right)
        self.small = 1 / (1 + max(self.shape) / 100)
        self.opposites = Opposites(names)
        self.structure = structure_evidence.Structure(left, right, names.embedded(_WIDTH))
        self.free = [~self._marks(side, seeds[:, side]) for side in (0, 1)]
        self.pairs = names.both_ways(*map(np.flatnonzero, self.free))
        self.rivals = self._best(names.best_likeness(self.pairs))

    def solve(self) -> tuple[ndarray, ndarray]:
        return deque(self.rounds(), maxlen=1)[0]

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        asked = self._marks(0, rows)
        allowed = self.free if columns is None else [asked, self._marks(1, columns)]
        pairs = sparse.joined(self.pairs, self._proposals(0, asked, allowed[1], RANKED))
        pairs = pairs[allowed[0][pairs[:, 0]] & allowed[1][pairs[:, 1]]]
        logits = self.logits(pairs)
        _, scales = sparse.balance(pairs, logits, self.shape, 1 if columns is None else _FORCED)
        return pairs, logits + scales[pairs[:, 1]]

    def rounds(self) -> Iterator[tuple[ndarray, ndarray]]:
        """After each round: the candidates and their probabilities. It ends when few matches change."""
        self._learn(self.pairs, np.zeros(len(self.pairs)))
        self.state = np.array([0, 0, 0, 1], np.float32)
        self.pairs = sparse.joined(self.pairs, self._mutual_proposals(self.free, self.free, _PROPOSED))
        before = np.empty(0, np.int64)
        for turn in range(1, _MOST_ROUNDS + 1):
            pairs = self.pairs
            logits = self.logits(pairs)
            chances = sparse.sinkhorn(pairs, logits, self.shape)
            yield pairs, chances
            sure = sparse.keys(pairs[chances > 0.5])
            is_still = len(np.setdiff1d(sure, before)) <= _STILL * len(sure)
            if turn == _MOST_ROUNDS or (turn >= _LEAST_ROUNDS and is_still):
                return
            before = np.union1d(before, sure)
            unsure = [
                free & (best < _SETTLED) for free, best in zip(self.free, self._best(chances), strict=True)
            ]
            hopes = sparse.sinkhorn(pairs, logits + _DARING, self.shape)
            self._learn(pairs, hopes)
            kept = [sparse.among_best(ends, logits, _KEPT) for ends in pairs.T]
            self.pairs = sparse.joined(
                pairs[kept[0] | kept[1] | (hopes > _LIKELY / 5)],
                self._mutual_proposals(unsure, unsure, _PROPOSED),
                self._mutual_proposals(unsure, self.free, _KEPT),
            )

    def features(self, pairs: ndarray) -> ndarray:
        """(pairs, FEATURES)."""
        rivals = (self.rivals[0][pairs[:, 0]] + self.rivals[1][pairs[:, 1]]) / 2
        # Among few names, a lack of near ones is chance, and no sign that names matter little.
        rivals = rivals.clip(min=self.small)
        sources = not self.names.by_characters, self.names.by_characters and bool(self.names.vectors)
        state = np.tile(np.array([*self.state, *sources, self.small], np.float32), (len(pairs), 1))
        return np.column_stack([self.wording.features(pairs), self.structure.features(pairs), rivals, state])

    def logits(self, pairs: ndarray) -> ndarray:
        parts = [self.judge(self.features(pairs[some])) for some in self.names.in_batches(pairs)]
        doubts = _OPPOSED * self.opposites(pairs) + _CAUTION * self.small
        return np.concatenate([np.empty(0, np.float32), *parts]) - doubts

    def _learn(self, pairs: ndarray, chances: ndarray) -> None:
        likely = chances > _LIKELY
        pairs = np.concatenate([self.seeds, pairs[likely]])
        chances = np.r_[np.ones(len(self.seeds)), chances[likely]]
        sure = pairs[chances > 0.5]
        self.structure.learn(sparse.matrix(pairs[:, 0], pairs[:, 1], self.shape, chances))
        self.wording.learn(sure)
        sides = self.structure.searchable(), self.wording.searchable()
        self.searchable = [hstack([parts[side] for parts in sides if parts], format="csr") for side in (0, 1)]
        # Each starts from ten made-up matches, so that a small input looks like a usual one.
        alone = 1.02 - (len(sure) + 5) / (np.array(self.shape) + 10)
        agreement = (self.names.best_likeness(sure).sum() + 8) / (len(sure) + 10) - 0.8
        cohesion = (self.structure.shared_share(sure).sum() + 3) / (len(sure) + 10)
        self.state = np.array([-np.log(alone).mean(), 5 * agreement, 2 * cohesion, 0], np.float32)

    def _marks(self, side: int, rows: ndarray) -> ndarray:
        return np.bincount(rows, minlength=self.shape[side]) > 0

    def _best(self, scores: ndarray) -> list[ndarray]:
        return [sparse.best_of(self.pairs[:, side], scores, self.shape[side]) for side in (0, 1)]

    def _mutual_proposals(self, askers: list[ndarray], others: list[ndarray], count: int) -> ndarray:
        return np.concatenate(
            [self._proposals(side, askers[side], others[1 - side], count) for side in (0, 1)]
        )

    def _proposals(self, side: int, askers: ndarray, others: ndarray, count: int) -> ndarray:
        """For a side's marked entities, the nearest marked ones of the other, by names and neighbours."""
        own, other = np.flatnonzero(askers), np.flatnonzero(others)
        queries, keys = self.searchable[side][own], self.searchable[1 - side][other]
        a, b = sparse.nearest(queries, keys, count, _SEARCH_BUDGET).T
        return np.stack([other[b], own[a]] if side else [own[a], other[b]], axis=1)
