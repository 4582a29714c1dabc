"""Word vectors as a source."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hiernum.sources.protocol import VectorSource, spread_sample
from hiernum.text.folding import fold_name
from hiernum.text.tokens import LETTER
from hiernum.vectors import Vectors

_WORD = re.compile(rf"\w{LETTER}*(?:['-]\w{LETTER}*)*")


class WordSource(VectorSource):
    """A text's vector is its own entry or, for several words, the mean of those that have one.

    Unless `case_sensitive`, the first entry that differs only in letter case stands for all, as in gensim:
    files list words by frequency.
    """

    def __init__(self, vectors: Vectors, name: str, *, case_sensitive: bool = False) -> None:
        self.vectors, self.name, self.case_sensitive = vectors, name, case_sensitive
        # Only the words that folding changes, since a second index of all words would cost much memory.
        self._variants: dict[str, int] = {}
        for word, row in () if case_sensitive else vectors.rows.items():
            if (folded := fold_name(word)) != word:
                self._variants.setdefault(folded, row)

    def objects(self, limit: int) -> list[str]:
        return spread_sample(list(self._words()), limit)

    def common_objects(self, limit: int) -> list[str]:
        return list(islice(self._words(), limit))

    def knows(self, text: str) -> bool:
        return bool(self._rows(text))

    def _words(self) -> Iterator[str]:
        return (word for word, row in self.vectors.rows.items() if self._row(word) == row)

    def _encode(self, texts: list[str]) -> NDArray[np.float32]:
        matrix = self.vectors.matrix
        result = np.full((len(texts), matrix.shape[1]), np.nan, np.float32)
        for place, text in enumerate(texts):
            if rows := self._rows(text):
                result[place] = matrix[rows].mean(axis=0) if len(rows) > 1 else matrix[rows[0]]
        return result

    def _rows(self, text: str) -> list[int]:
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
