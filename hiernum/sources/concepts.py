"""An ontology as a source."""

from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.ontology import Ontology
from hiernum.ontology.names import fold
from hiernum.sources.base import Scores, Source, spread_sample

if TYPE_CHECKING:
    from hiernum.tagging import Tagger

# Pairs are the diagonal of a small matrix, which is quicker than one call a pair.
_PAIRS_AT_ONCE = 32
_TEXTS_AT_ONCE = 512


class _Reading(NamedTuple):
    """A text's concepts as rows, each with whether it is negated. They are its senses if it is a name."""

    concepts: list[tuple[int, bool]]
    is_name: bool


class ConceptSource(Source):
    """Two ids or names score `Ontology.similarity`, between their closest senses.

    Any other text is tagged. Each concept then takes its best match in the other text, averaged both ways,
    and a negated mention matches only another that is negated. A text with no concept is not covered.
    """

    ontology: Ontology
    ceiling = 1

    def __init__(self, ontology: Ontology, name: str) -> None:
        self.ontology, self.name = ontology, name

    def objects(self, limit: int) -> list[str]:
        return sample_labels(self.ontology, limit)

    def _score(self, first: list[str], second: list[str]) -> Scores:
        left, right = self._read(first), self._read(second)
        blocks = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(left), _PAIRS_AT_ONCE))
        return np.concatenate([self._crossed(left[block], right[block]).diagonal() for block in blocks])

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        left, right = (
            [side[start : start + _TEXTS_AT_ONCE] for start in range(0, len(side), _TEXTS_AT_ONCE)]
            for side in (self._read(rows), self._read(columns))
        )
        return np.block([[self._crossed(a, b) for b in right] for a in left])

    @cached_property
    def _tagger(self) -> "Tagger":
        from hiernum.tagging import Tagger

        return Tagger(self.ontology)

    def _read(self, texts: list[str]) -> list[_Reading]:
        readings = {}
        for text in set(texts):
            concept = self.ontology.get(text)
            senses = (
                [self.ontology.row(concept.id)] if concept else self.ontology.rows_by_name.get(fold(text))
            )
            if senses:
                readings[text] = _Reading([(row, False) for row in senses], True)
            else:
                found = {(self.ontology.row(one.concept), one.negated) for one in self._tagger.tag(text)}
                readings[text] = _Reading(sorted(found), False)
        return [readings[text] for text in texts]

    def _crossed(self, first: list[_Reading], second: list[_Reading]) -> Scores:
        scores = np.full((len(first), len(second)), np.nan)
        left, right = _Side(first), _Side(second)
        if left.places and right.places:
            matches = self.ontology.similarity_of_rows(left.rows, right.rows)
            matches *= left.negated[:, None] == right.negated
            forth = left.pooled(right.best(matches.T).T)
            back = right.pooled(left.best(matches).T)
            scores[np.ix_(left.places, right.places)] = ((forth + back.T) / 2).round(12)
        return scores


class _Side:
    """The concepts of the texts that have some, end to end. The methods reduce each text's rows to one."""

    def __init__(self, readings: list[_Reading]) -> None:
        self.places = [place for place, reading in enumerate(readings) if reading.concepts]
        concepts = [readings[place].concepts for place in self.places]
        self.rows, self.negated = np.array(list(chain(*concepts)), np.int64).reshape(-1, 2).T
        self._sizes = np.array(list(map(len, concepts)), np.int64)
        self._starts = self._sizes.cumsum() - self._sizes
        self._is_name = np.array([readings[place].is_name for place in self.places])

    def best(self, values: NDArray) -> NDArray:
        return np.maximum.reduceat(values, self._starts)

    def pooled(self, values: NDArray) -> NDArray:
        """The best of a name's senses, and the mean of a text's mentions."""
        means = np.add.reduceat(values, self._starts) / self._sizes[:, None]
        return np.where(self._is_name[:, None], self.best(values), means)


def sample_labels(ontology: Ontology, limit: int) -> list[str]:
    return list(dict.fromkeys(ontology[concept].label for concept in spread_sample(ontology.ids, limit)))
