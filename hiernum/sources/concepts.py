"""An ontology as a source."""

import random
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hiernum.ontology import Ontology
from hiernum.routes import correction
from hiernum.sources.protocol import Scores, Source, spread_sample
from hiernum.text.folding import fold_name

if TYPE_CHECKING:
    from hiernum.tagging import Tagger

MEASURE = "best-pair"


class ConceptSource(Source):
    """Two ids or names score `Ontology.similarity` between their closest senses, or 0 if they are opposites.

    Any other text is tagged, and its concepts are matched. A text with no concept is not covered.
    """

    ontology: Ontology
    ceiling = 1
    quick_matrix = True

    def __init__(self, ontology: Ontology, name: str) -> None:
        self.ontology, self.name = ontology, name

    def objects(self, limit: int) -> list[str]:
        return sample_labels(self.ontology, limit)

    def common_objects(self, limit: int) -> list[str]:
        """A word that is much used has many senses."""
        senses = self.ontology.rows_by_name
        names = random.Random(0).sample(sorted(senses), len(senses))
        return sorted(names, key=lambda name: -len(senses[name]))[:limit]

    def knows(self, text: str) -> bool:
        return fold_name(text) in self.ontology.rows_by_name or text in self.ontology

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return correction.paired(self.ontology, MEASURE, self._read(first), self._read(second)).astype(
            np.float64
        )

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        return correction.crossed(self.ontology, MEASURE, self._read(rows), self._read(columns)).astype(
            np.float64
        )

    @cached_property
    def _tagger(self) -> "Tagger":
        from hiernum.tagging import Tagger

        return Tagger(self.ontology)

    def _read(self, texts: list[str]) -> list[list[int]]:
        readings = {text: self._h_ids(text) for text in set(texts)}
        return [readings[text] for text in texts]

    def _h_ids(self, text: str) -> list[int]:
        if concept := self.ontology.get(text):
            return [correction.h_id(self.ontology, concept.id)]
        if senses := self.ontology.rows_by_name.get(fold_name(text)):
            return correction.Senses(row + 1 for row in senses)
        return sorted({correction.h_id(self.ontology, m.concept, m.negated) for m in self._tagger.tag(text)})


def sample_labels(ontology: Ontology, limit: int) -> list[str]:
    return list(dict.fromkeys(ontology[concept].label for concept in spread_sample(ontology.ids, limit)))
