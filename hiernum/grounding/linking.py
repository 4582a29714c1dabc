"""A mention to its concepts, best first."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.common.arrays import spread
from hiernum.encoding.inputs import as_list
from hiernum.encoding.pipeline import whole
from hiernum.errors import HiernumError
from hiernum.grounding.name_index import Arrays, index_of, state_of
from hiernum.grounding.word_overlap import Word, Wording, words_of
from hiernum.ontology.names import KINDS
from hiernum.tagging import Tagger
from hiernum.text.folding import fold_name

if TYPE_CHECKING:
    from hiernum.encoding.encoder import Encoder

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
LONGEST_MENTION = 2000
_SHARPNESS = 10
_CHUNK = 4096
_BLOCK = 1 << 26  # cosines held at once
_CACHED_WORDS = 4096


@dataclass(frozen=True, slots=True)
class Candidate:
    """A concept's id and label, and its name that fits the mention best. Only an exact name scores 1."""

    concept: str
    score: float
    label: str
    name: str


class Linker:
    """Links mentions with an encoder, and follows any change to it."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._kept: tuple[list[object], Names] | None = None

    @overload
    def __call__(self, mentions: str, top_k: int = 5, progress: bool = False) -> list[Candidate]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(
        self, mentions: Iterable[str], top_k: int = 5, progress: bool = False
    ) -> list[list[Candidate]]: ...
    def __call__(self, mentions: str | Iterable[str], top_k: int = 5, progress: bool = False) -> list[Any]:
        """For each mention, or for the one string, its best `top_k` concepts. A blank mention has none."""
        if isinstance(top_k, bool) or not isinstance(top_k, Integral) or top_k < 1:
            raise HiernumError(f"top_k must be a whole number, 1 or more, not {top_k!r}.")
        texts = cleaned(mentions)
        distinct = sorted(set(texts) - {""})
        found = dict(zip(distinct, self._link(distinct, top_k, progress), strict=True)) if distinct else {}
        results = [list(found.get(text, ())) for text in texts]
        return results[0] if isinstance(mentions, str) else results

    def _link(self, texts: list[str], top_k: int, progress: bool) -> Iterable[list[Candidate]]:
        names = self._names(progress)
        word = lru_cache(_CACHED_WORDS)(names.wording.word)
        block = max(1, min(_BLOCK // len(names.vectors), 256))
        with tqdm(total=len(texts), desc="Linking", unit="mention", disable=not progress, delay=2) as bar:
            for start in range(0, len(texts), _CHUNK):
                chunk = texts[start : start + _CHUNK]
                vectors = whole(self._encoder.backend, chunk, self._encoder.prompt(), False).text
                for place, text in enumerate(chunk):
                    if place % block == 0:
                        cosines = vectors[place : place + block] @ names.vectors.T
                    words = list(map(word, words_of(text)))
                    yield names.rank(text, words, vectors[place], cosines[place % block], top_k)
                    bar.update()

    def _names(self, progress: bool) -> Names:
        encoder, state = self._encoder, state_of(self._encoder)
        if self._kept is None or self._kept[0] != state:
            self._kept = state, Names(encoder.tagger, index_of(encoder, progress))
        return self._kept[1]


class Names:
    """All names, concept by concept. A concept's score is that of its best name."""

    def __init__(self, tagger: Tagger, index: Arrays) -> None:
        self._tagger, self._ontology = tagger, tagger.ontology
        self._names = self._ontology.contents.names
        self.vectors = index["vectors"].astype(np.float32)
        self.wording = Wording(index)
        self._sizes = np.fromiter(map(len, self._names), np.int64)
        self._starts = self._sizes.cumsum() - self._sizes
        self._rows = np.arange(len(self._sizes)).repeat(self._sizes)

    def rank(
        self, text: str, words: list[Word], vector: NDArray, cosines: NDArray, top_k: int
    ) -> list[Candidate]:
        exact = self._exact(text)
        rows, signals = self.signals(text, words, vector, cosines, top_k, exact)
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

    def signals(
        self,
        text: str,
        words: list[Word],
        vector: NDArray,
        cosines: NDArray,
        top_k: int,
        exact: Iterable[int],
    ) -> tuple[NDArray, dict[str, NDArray]]:
        """The rows of the concepts worth a close look, rising, and each signal for all of their names."""
        tagged: dict[int, float] = {}
        for mention in self._tagger.tag(text, nested=True):
            row = self._ontology.row(mention.concept)
            tagged[row] = max(tagged.get(row, 0), (mention.end - mention.start) / len(text))
        said = self.wording.share_of_names(words)
        rough = _rough(cosines, said)
        rows = np.array(sorted({*self._shortlist(rough, max(top_k, SHORTLIST)), *tagged, *exact}))
        sizes = self._sizes[rows]
        names = spread(self._starts[rows], sizes)
        # A matrix product rounds each row its own way, and would break the tie between two equal names.
        cosines = np.einsum("ij,j->i", self.vectors[names], vector)

        offsets, ancestry, steps = self._ontology.ancestry
        counts = offsets[rows + 1] - offsets[rows]
        entries = spread(offsets[rows], counts)
        lineage, places = np.unique(ancestry[entries], return_inverse=True)
        starts = self._starts[lineage]
        found = self.wording.found_in(words, starts, starts + self._sizes[lineage])
        found = np.maximum.reduceat(found[:, places], counts.cumsum() - counts, axis=1)
        weights = np.array([word.weight for word in words])

        # Where the kinds of a concept fit about equally well, the mention does not say which is meant.
        best = np.maximum.reduceat(_rough(cosines, said[names]), sizes.cumsum() - sizes)
        odds = np.exp(_SHARPNESS * best)
        below = np.bincount(places, (odds / odds.sum()).repeat(counts) * (steps[entries] > 0))

        return rows, {
            "vector": cosines,
            "name": said[names],
            "mention": np.average(found, axis=0, weights=weights).repeat(sizes),
            "weakest": self.wording.found_in(words, names, names + 1).min(axis=0),
            "tagged": np.repeat([tagged.get(row, 0.0) for row in rows.tolist()], sizes),
            "label": names == self._starts[rows].repeat(sizes),
            "general": np.sqrt(below[lineage.searchsorted(rows)]).repeat(sizes),
        }

    def _shortlist(self, scores: NDArray, count: int) -> list[int]:
        """The rows of the `count` concepts with the best names."""
        if count >= len(self._starts):
            return list(range(len(self._starts)))
        # That many concepts reach this score by their labels alone, so few names need sorting.
        names = np.flatnonzero(scores >= np.partition(scores[self._starts], -count)[-count])
        ranked = self._rows[names[np.argsort(-scores[names], kind="stable")]]
        return list(dict.fromkeys(ranked.tolist()))[:count]

    def _exact(self, text: str) -> dict[int, tuple[tuple[int, ...], str]]:
        """By row, the concepts with this very name: what they are sorted by, and the name as they have it."""
        folded = fold_name(text)
        return {
            row: min(
                ((False, name.isupper() != text.isupper(), KINDS.index(kind), name != text), name)
                for name, _, kind in self._names[row]
                if fold_name(name) == folded
            )
            for row in self._ontology.rows_by_name.get(folded, ())
        }


def _rough(cosines: NDArray, said: NDArray) -> NDArray:
    return 0.7 * cosines + 0.3 * said


def cleaned(mentions: str | Iterable[str]) -> list[str]:
    """The mentions with single spaces between their words, or an error that names the one at fault."""
    texts = []
    for place, mention in enumerate(as_list(mentions), 1):
        texts.append(" ".join(mention.split()))
        if len(texts[-1]) > LONGEST_MENTION:
            raise HiernumError(
                f"Mention {place} has {len(texts[-1]):,} characters, and the limit is {LONGEST_MENTION:,}. "
                "To find the concepts in a whole text, use `hiernum tag` or Tagger."
            )
    return texts
