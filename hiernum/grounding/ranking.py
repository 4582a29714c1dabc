"""Ranking concepts for one mention: a quick pass over all names, then a weighted sum for a shortlist."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import concat_ranges
from hiernum.grounding.name_index import Arrays
from hiernum.grounding.word_overlap import MentionWord, WordOverlap
from hiernum.ontology.names import KINDS
from hiernum.tagging import Tagger
from hiernum.text.folding import fold_name

# Each signal is at most 1, and the weights sum to 1. docs/linking.md says what they are.
WEIGHTS = {
    "vector": 0.31,
    "name": 0.3,
    "mention": 0.15,
    "weakest": 0.08,
    "tagged": 0.07,
    "label": 0.04,
    "general": 0.05,
}
SHORTLIST = 50  # concepts that get all the signals
_SHARPNESS = 10  # the inverse temperature of the softmax behind the signal "general"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A concept that a mention may refer to.

    Attributes:
        concept: The concept's id.
        score: From 0 to 1. Only an exact name scores 1.
        label: The concept's label.
        name: The concept's name that fits the mention best.
    """

    concept: str
    score: float
    label: str
    name: str


class ConceptRanker:
    """Scores an ontology's names, which are grouped by concept. A concept gets its best name's score."""

    def __init__(self, tagger: Tagger, index: Arrays) -> None:
        self._tagger, self._ontology = tagger, tagger.ontology
        self._names = self._ontology.contents.names
        self.vectors = index["vectors"].astype(np.float32)
        self.overlap = WordOverlap(index)
        self._sizes = np.fromiter(map(len, self._names), np.int64)
        self._starts = self._sizes.cumsum() - self._sizes
        self._rows = np.arange(len(self._sizes)).repeat(self._sizes)

    def rank(
        self, text: str, words: list[MentionWord], vector: NDArray, cosines: NDArray, top_k: int
    ) -> list[Candidate]:
        """Return the best `top_k` concepts for a mention, with those that it names exactly first.

        `vector` is the mention's, of shape (width,), and `cosines` are its cosines with all names, (names,).
        """
        exact = self._exact(text)
        rows, signals = self._signals(text, words, vector, cosines, top_k, exact)
        scores = np.sum([weight * signals[name] for name, weight in WEIGHTS.items()], axis=0)
        sizes = self._sizes[rows]
        starts = sizes.cumsum() - sizes
        best = np.maximum.reduceat(scores, starts)
        order = np.lexsort((rows, -best)).tolist()
        if exact:
            order.sort(key=lambda place: exact[rows[place]][0] if rows[place] in exact else (True,))
        candidates = []
        for place in order[:top_k]:
            row = rows.item(place)
            if row in exact:
                score, name = 1.0, exact[row][1]
            else:
                own = scores[starts[place] : starts[place] + sizes[place]]
                score, name = max(best.item(place), 0.0), self._names[row][own.argmax()][0]
            candidates.append(Candidate(self._ontology.ids[row], score, self._names[row][0][0], name))
        return candidates

    def _signals(
        self,
        text: str,
        words: list[MentionWord],
        vector: NDArray,
        cosines: NDArray,
        top_k: int,
        exact: Iterable[int],
    ) -> tuple[NDArray, dict[str, NDArray]]:
        """Return the shortlisted concepts' rows, sorted, and each signal for all of their names."""
        tagged: dict[int, float] = {}
        for mention in self._tagger.tag(text, nested=True):
            row = self._ontology.row(mention.concept)
            tagged[row] = max(tagged.get(row, 0), (mention.end - mention.start) / len(text))
        name_overlap = self.overlap.share_of_names(words)
        first_pass = _first_pass(cosines, name_overlap)
        rows = np.array(sorted({*self._shortlist(first_pass, max(top_k, SHORTLIST)), *tagged, *exact}))
        sizes = self._sizes[rows]
        names = concat_ranges(self._starts[rows], sizes)
        # Recomputed, since a matrix product rounds each row differently, and equal names would not tie.
        cosines = np.einsum("ij,j->i", self.vectors[names], vector)

        # Each word of the mention takes its best match in any name of the concept or of its ancestors.
        offsets, ancestry, steps = self._ontology.ancestry
        counts = offsets[rows + 1] - offsets[rows]
        entries = concat_ranges(offsets[rows], counts)
        ancestors, places = np.unique(ancestry[entries], return_inverse=True)
        starts = self._starts[ancestors]
        found = self.overlap.found_in(words, starts, starts + self._sizes[ancestors])
        found = np.maximum.reduceat(found[:, places], counts.cumsum() - counts, axis=1)
        weights = np.array([word.weight for word in words])

        # Each candidate's softmax probability goes to its ancestors: if several subclasses fit about equally
        # well, the mention probably means their parent.
        best = np.maximum.reduceat(_first_pass(cosines, name_overlap[names]), sizes.cumsum() - sizes)
        support = np.exp(_SHARPNESS * best)
        below = np.bincount(places, (support / support.sum()).repeat(counts) * (steps[entries] > 0))

        return rows, {
            "vector": cosines,
            "name": name_overlap[names],
            "mention": np.average(found, axis=0, weights=weights).repeat(sizes),
            "weakest": self.overlap.found_in(words, names, names + 1).min(axis=0),
            "tagged": np.repeat([tagged.get(row, 0.0) for row in rows.tolist()], sizes),
            "label": names == self._starts[rows].repeat(sizes),
            "general": np.sqrt(below[ancestors.searchsorted(rows)]).repeat(sizes),
        }

    def _shortlist(self, scores: NDArray, count: int) -> list[int]:
        """Return the rows of the `count` concepts whose names have the best `scores`."""
        if count >= len(self._starts):
            return list(range(len(self._starts)))
        # Speed trick: `count` concepts reach this score by their labels alone, so few names need sorting.
        names = np.flatnonzero(scores >= np.partition(scores[self._starts], -count)[-count])
        ranked = self._rows[names[np.argsort(-scores[names], kind="stable")]]
        return list(dict.fromkeys(ranked.tolist()))[:count]

    def _exact(self, text: str) -> dict[int, tuple[tuple[int, ...], str]]:
        """Map the row of each concept that has `text` as a name to a sort key and its spelling of it."""
        folded = fold_name(text)
        return {
            row: min(
                ((False, name.isupper() != text.isupper(), KINDS.index(kind), name != text), name)
                for name, _, kind in self._names[row]
                if fold_name(name) == folded
            )
            for row in self._ontology.rows_by_name.get(folded, ())
        }


def _first_pass(cosines: NDArray, name_overlap: NDArray) -> NDArray:
    """Score names by the two signals that are cheap enough to compute for all of them."""
    return 0.7 * cosines + 0.3 * name_overlap
