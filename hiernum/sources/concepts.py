"""An ontology as a source."""

import random
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hiernum.ontology import Ontology
from hiernum.routes import correction
from hiernum.routes.hids import Senses, concepts_of, h_id, spans_in
from hiernum.sources.protocol import Scores, Source, spread_sample
from hiernum.text.folding import fold_name

if TYPE_CHECKING:
    from hiernum.tagging import Tagger

MEASURE = "best-pair"


class ConceptSource(Source):
    """Scores texts by their concepts.

    Two ids or names get the `Ontology.similarity` of their closest senses, or 0 if they are opposites. Any
    other text is tagged, and its concepts are matched. A text with no concept is not covered.
    """

    ontology: Ontology
    ceiling = 1
    quick_matrix = True
    stored_kind = "ontology"

    def __init__(self, ontology: Ontology, name: str) -> None:
        self.ontology, self.name = ontology, name

    def objects(self, limit: int) -> list[str]:
        return sample_labels(self.ontology, limit)

    def common_objects(self, limit: int) -> list[str]:
        """Return the names with the most senses, since frequent words have many."""
        senses = self.ontology.rows_by_name
        names = random.Random(0).sample(sorted(senses), len(senses))
        return sorted(names, key=lambda name: -len(senses[name]))[:limit]

    def knows(self, text: str) -> bool:
        return fold_name(text) in self.ontology.rows_by_name or text in self.ontology

    def write_data(self, folder: Path) -> dict[str, Any]:
        self.ontology.save(folder / "ontology.json")
        return {}

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return correction.paired(
            self.ontology, MEASURE, self._h_id_lists(first), self._h_id_lists(second)
        ).astype(np.float64)

    def _score_matrix(self, rows: list[str], columns: list[str]) -> Scores:
        return correction.crossed(
            self.ontology, MEASURE, self._h_id_lists(rows), self._h_id_lists(columns)
        ).astype(np.float64)

    @cached_property
    def _tagger(self) -> "Tagger":
        from hiernum.tagging import Tagger

        return Tagger(self.ontology)

    def _h_id_lists(self, texts: list[str]) -> list[list[int]]:
        by_text = {text: self._h_ids(text) for text in set(texts)}
        return [by_text[text] for text in texts]

    def _h_ids(self, text: str) -> list[int]:
        """Return the h-ids of a concept's id, of a name's senses, or else of the text's mentions."""
        if concept := self.ontology.get(text):
            return [h_id(self.ontology, concept.id)]
        if senses := self.ontology.rows_by_name.get(fold_name(text)):
            return Senses(row + 1 for row in senses)
        return concepts_of(self.ontology, text, spans_in(self._tagger, text))


def sample_labels(ontology: Ontology, limit: int) -> list[str]:
    """Return the distinct labels of a fixed sample of up to `limit` concepts."""
    return list(dict.fromkeys(ontology[concept].label for concept in spread_sample(ontology.ids, limit)))
