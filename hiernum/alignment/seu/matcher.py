"""The default aligner: SEU (Mao et al., 2021) on sparse candidates, with self-training."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy import ndarray
from scipy.sparse import hstack

from hiernum.alignment import sparse
from hiernum.alignment.aligner import RANKED
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.graphs import Graph
from hiernum.alignment.seu import structure_evidence, word_evidence
from hiernum.alignment.seu.opposite_names import Opposites

# The scorer's inputs. These names are the keys of weights.json.
FEATURES = (
    *word_evidence.FEATURES,
    *structure_evidence.FEATURES,
    "rivals",  # each entity's best name similarity to any candidate, averaged over the two
    # The rest are the same for all pairs of a round. The first three describe the matches so far.
    "overlap",  # minus the log of the share of entities that are unmatched, averaged over the two graphs
    "agreement",  # the matches' mean name similarity, centred on 0.8
    "cohesion",  # the matches' mean "shared share": how many of their neighbours are matched to each other
    "first round",  # 1 in the first round, when there are no matches but the seeds
    "vectors alone",  # 1 if names are compared by vectors only
    "vectors too",  # 1 if names are compared by both characters and vectors
    "small",  # near 1 for tiny graphs and near 0 for large ones: among few entities, the nearest says little
)
_WIDTH = 128
_MIN_ROUNDS, _MAX_ROUNDS, _TOLERANCE = 4, 20, 0.003  # the tolerance is the share of matches that are new
_SETTLED, _LIKELY = 0.9, 0.05  # above these, an entity needs no new candidates, and a pair is learnt from
_SELF_TRAINING_BONUS = 2  # added to the logits for self-training, or a poor start would never improve
_KEPT, _PROPOSED, _SEARCH_BUDGET = 4, 6, 1000
_OPPOSITE_PENALTY = 10  # subtracted from the logit of names such as "left lung" and "right lung"
_SMALL_INPUT_PENALTY = 2  # times "small": a few matches are no evidence that the leftovers match too
_FORCED_SLACK = 1e-4  # the weight of staying unmatched, where all are known to have partners


class Seu:
    """A self-training aligner.

    Each round scores the candidate pairs, solves the assignment by Sinkhorn normalisation, updates the
    features from the likely matches, and searches for new candidates.
    """

    def __init__(
        self,
        left: Graph,
        right: Graph,
        names: EntityNames,
        seeds: ndarray,
        scorer: Callable[[ndarray], ndarray],
    ) -> None:
        """Find the first candidates. `seeds` is (seeds, 2); `scorer` maps (pairs, FEATURES) to logits."""
        self.names, self.seeds, self.scorer, self.shape = names, seeds, scorer, names.shape
        self.lexical = word_evidence.WordEvidence(names, left, right)
        self.small = 1 / (1 + max(self.shape) / 100)
        self.opposites = Opposites(names, left, right)
        self.structure = structure_evidence.StructureEvidence(left, right, names.embedded(_WIDTH))
        self.free = [~self._mask(side, seeds[:, side]) for side in (0, 1)]
        self.pairs = names.candidates_both_ways(*map(np.flatnonzero, self.free))
        self.nearest_similarity = self._best(names.best_likeness(self.pairs))

    def solve(self) -> tuple[ndarray, ndarray]:
        """Run all rounds, and return the last one's candidates and probabilities."""
        return deque(self.rounds(), maxlen=1)[0]

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        """Rank candidates as `Aligner.rank` says, by their logits plus Sinkhorn's log column scales."""
        asked = self._mask(0, rows)
        allowed = self.free if columns is None else [asked, self._mask(1, columns)]
        pairs = sparse.joined(self.pairs, self._proposals(0, asked, allowed[1], RANKED))
        pairs = pairs[allowed[0][pairs[:, 0]] & allowed[1][pairs[:, 1]]]
        logits = self.logits(pairs)
        _, scales = sparse.sinkhorn_log_scales(
            pairs, logits, self.shape, 1 if columns is None else _FORCED_SLACK
        )
        return pairs, logits + scales[pairs[:, 1]]

    def rounds(self) -> Iterator[tuple[ndarray, ndarray]]:
        """Yield each round's (pairs, 2) candidates and their probabilities, until few matches change."""
        self._learn(self.pairs, np.zeros(len(self.pairs)))
        self.state = np.array([0, 0, 0, 1], np.float32)
        self.pairs = sparse.joined(self.pairs, self._proposals_both_ways(self.free, self.free, _PROPOSED))
        before = np.empty(0, np.int64)
        for round_number in range(1, _MAX_ROUNDS + 1):
            pairs = self.pairs
            logits = self.logits(pairs)
            probabilities = sparse.sinkhorn(pairs, logits, self.shape)
            yield pairs, probabilities
            confident = sparse.pair_keys(pairs[probabilities > 0.5])
            has_converged = len(np.setdiff1d(confident, before)) <= _TOLERANCE * len(confident)
            if round_number == _MAX_ROUNDS or (round_number >= _MIN_ROUNDS and has_converged):
                return
            before = np.union1d(before, confident)
            unsure = [
                free & (best < _SETTLED)
                for free, best in zip(self.free, self._best(probabilities), strict=True)
            ]
            optimistic = sparse.sinkhorn(pairs, logits + _SELF_TRAINING_BONUS, self.shape)
            self._learn(pairs, optimistic)
            kept = [sparse.top_k_mask(ends, logits, _KEPT) for ends in pairs.T]
            self.pairs = sparse.joined(
                pairs[kept[0] | kept[1] | (optimistic > _LIKELY / 5)],
                self._proposals_both_ways(unsure, unsure, _PROPOSED),
                self._proposals_both_ways(unsure, self.free, _KEPT),
            )

    def features(self, pairs: ndarray) -> ndarray:
        """Return the scorer's inputs for (pairs, 2) candidates, as (pairs, FEATURES)."""
        nearest_similarity = (
            self.nearest_similarity[0][pairs[:, 0]] + self.nearest_similarity[1][pairs[:, 1]]
        ) / 2
        # In a small graph, near names may be absent by chance. That is no sign that names matter little.
        nearest_similarity = nearest_similarity.clip(min=self.small)
        sources = not self.names.by_characters, self.names.by_characters and bool(self.names.vectors)
        state = np.tile(np.array([*self.state, *sources, self.small], np.float32), (len(pairs), 1))
        return np.column_stack(
            [self.lexical.features(pairs), self.structure.features(pairs), nearest_similarity, state]
        )

    def logits(self, pairs: ndarray) -> ndarray:
        """Score candidates, as (pairs,), less the penalties for opposite words and for a small input."""
        parts = [self.scorer(self.features(pairs[batch])) for batch in self.names.in_batches(pairs)]
        penalties = _OPPOSITE_PENALTY * self.opposites(pairs) + _SMALL_INPUT_PENALTY * self.small
        return np.concatenate([np.empty(0, np.float32), *parts]) - penalties

    def _learn(self, pairs: ndarray, probabilities: ndarray) -> None:
        """Update the evidence, the search vectors and the global features from the seeds and likely pairs."""
        likely = probabilities > _LIKELY
        pairs = np.concatenate([self.seeds, pairs[likely]])
        probabilities = np.r_[np.ones(len(self.seeds)), probabilities[likely]]
        confident = pairs[probabilities > 0.5]
        self.structure.learn(sparse.matrix(pairs[:, 0], pairs[:, 1], self.shape, probabilities))
        self.lexical.learn(confident)
        sides = self.structure.searchable(), self.lexical.searchable()
        self.searchable = [hstack([parts[side] for parts in sides if parts], format="csr") for side in (0, 1)]
        # Each statistic is smoothed with a prior worth ten matches, so that a small input looks typical.
        alone = 1.02 - (len(confident) + 5) / (np.array(self.shape) + 10)
        agreement = (self.names.best_likeness(confident).sum() + 8) / (len(confident) + 10) - 0.8
        cohesion = (self.structure.shared_share(confident).sum() + 3) / (len(confident) + 10)
        self.state = np.array([-np.log(alone).mean(), 5 * agreement, 2 * cohesion, 0], np.float32)

    def _mask(self, side: int, rows: ndarray) -> ndarray:
        return np.bincount(rows, minlength=self.shape[side]) > 0

    def _best(self, scores: ndarray) -> list[ndarray]:
        """Return each entity's highest score among its current candidates, for the left and right graph."""
        return [sparse.best_of(self.pairs[:, side], scores, self.shape[side]) for side in (0, 1)]

    def _proposals_both_ways(
        self, query_mask: list[ndarray], target_mask: list[ndarray], count: int
    ) -> ndarray:
        return np.concatenate(
            [self._proposals(side, query_mask[side], target_mask[1 - side], count) for side in (0, 1)]
        )

    def _proposals(self, side: int, query_mask: ndarray, target_mask: ndarray, count: int) -> ndarray:
        """Search by names and neighbours from the masked entities of `side`. Return (pairs, 2)."""
        own, other = np.flatnonzero(query_mask), np.flatnonzero(target_mask)
        queries, keys = self.searchable[side][own], self.searchable[1 - side][other]
        a, b = sparse.nearest(queries, keys, count, _SEARCH_BUDGET).T
        return np.stack([other[b], own[a]] if side else [own[a], other[b]], axis=1)
