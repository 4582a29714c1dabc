"""Word vectors as a source."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.sources.protocol import VectorSource, spread_sample
from hiernum.text.folding import fold_name
from hiernum.text.tokens import LETTER
from hiernum.vectors import Vectors

_WORD = re.compile(rf"\w{LETTER}*(?:['-]\w{LETTER}*)*")


class WordSource(VectorSource):
    """Static word vectors. A text takes its own entry or, if it has several words, their mean.

    Words without an entry are skipped. Unless `case_sensitive`, the first of the entries that differ only in
    letter case stands for all of them, as in gensim, since files list words by frequency.
    """

    stored_kind = "vectors"

    def __init__(self, vectors: Vectors, name: str, *, case_sensitive: bool = False) -> None:
        self.vectors, self.name, self.case_sensitive = vectors, name, case_sensitive
        # Only the words that folding changes, since a second index of all words would cost much memory.
        self._variants: dict[str, int] = {}
        for word, row in () if case_sensitive else vectors.rows.items():
            if (folded := fold_name(word)) != word:
                self._variants.setdefault(folded, row)

    def write_data(self, folder: Path) -> dict[str, Any]:
        (folder / "words.json").write_text(json.dumps(self.vectors.words))
        np.save(folder / "vectors.npy", self.vectors.matrix)
        return {"case_sensitive": self.case_sensitive}

    def objects(self, limit: int) -> list[str]:
        return spread_sample(list(self._words()), limit)

    def common_objects(self, limit: int) -> list[str]:
        return list(islice(self._words(), limit))

    def knows(self, text: str) -> bool:
        return bool(self._rows(text))

    def _words(self) -> Iterator[str]:
        """Yield the vocabulary in the file's order, without the entries that an earlier one stands for."""
        return (word for word, row in self.vectors.rows.items() if self._row(word) == row)

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        matrix = self.vectors.matrix
        result = np.full((len(texts), matrix.shape[1]), np.nan, np.float32)
        for place, text in enumerate(texts):
            if rows := self._rows(text):
                result[place] = matrix[rows].mean(axis=0) if len(rows) > 1 else matrix[rows[0]]
        return result

    def _rows(self, text: str) -> list[int]:
        """Return the rows of the matrix to average for a text: its own, or else those of its words."""
        parts = text.split()
        for entry in (text, "_".join(parts)):
            if (row := self._row(entry)) is not None:
                return [row]
        rows: list[int | None] = []
        for word in _WORD.findall(text.replace("’", "'")) if len(parts) > 1 else ():
            row = self._row(word)
            rows += map(self._row, re.split("['-]", word)) if row is None else [row]
        return sorted(row for row in rows if row is not None)

    def _row(self, word: str) -> int | None:
        if self.case_sensitive:
            return self.vectors.rows.get(word)
        folded = fold_name(word)
        plain, variant = self.vectors.rows.get(folded), self._variants.get(folded)
        return plain if variant is None or (plain is not None and plain < variant) else variant
