"""Sources with no vectors and no model: a table of scores, and a function of two texts."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from hiernum.sources.functions import call_each
from hiernum.sources.protocol import Scores, Source
from hiernum.tables import Pairs, read_pairs
from hiernum.tables.gold_scores import as_similarities
from hiernum.text.folding import fold_name

_TAGGED = re.compile(r"\S+-[nvj]")

logger = logging.getLogger(__name__)


class TableSource(Source):
    """A table of scores. A pair is looked up as given, then swapped, then in any letter case.

    Repeated pairs are averaged.
    """

    stored_kind = "scores"

    def __init__(self, pairs: Pairs, name: str, *, case_sensitive: bool = False) -> None:
        self.name, self.pairs, self.case_sensitive = name, pairs, case_sensitive
        forms: list[Callable[[str], str]] = [str] if case_sensitive else [str, fold_name]
        self._indexes = [(form, _index(pairs, form)) for form in forms]

    def write_data(self, folder: Path) -> dict[str, Any]:
        (folder / "pairs.json").write_text(json.dumps([self.pairs.first, self.pairs.second]))
        np.save(folder / "scores.npy", np.asarray(self.pairs.scores))
        return {"case_sensitive": self.case_sensitive}

    def objects(self, limit: int) -> list[str]:
        """Return the texts that are in most pairs: a table is sparse, and they leave most to compare."""
        counts = Counter(sorted(self.pairs.first + self.pairs.second))
        return [text for text, _ in counts.most_common(limit)]

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return np.fromiter(map(self._look_up, first, second), np.float64)

    def _look_up(self, first: str, second: str) -> float:
        for form, index in self._indexes:
            key = form(first), form(second)
            if scores := index.get(key) or index.get(key[::-1]):
                return fmean(scores)
        return np.nan


class FunctionSource(Source):
    """A user's function of two texts."""

    def __init__(self, function: Callable[[str, str], Any], name: str) -> None:
        self.function, self.name = function, name

    def _score(self, first: list[str], second: list[str]) -> Scores:
        return call_each(self.function, first, second)


def read_similarities(table: Any, columns: Any = None, *, required: bool = False) -> Pairs:
    """Read pairs whose scores rise with similarity: distances are negated, and NLI's words are scored."""
    named = len(columns.split(",") if isinstance(columns, str) else columns or ()) == 3
    pairs = as_similarities(read_pairs(table, scores=required or None, columns=columns), table, named)
    if pairs.scores is None and pairs.extra and not columns:
        # Another column may hold malformed scores, so this raises the error that says why.
        return read_similarities(table, required=True)
    return pairs


def without_tags(pairs: Pairs) -> Pairs:
    """Move part-of-speech suffixes, as in MEN's `berry-n`, to a column POS, if every word has one."""
    if not all(map(_TAGGED.fullmatch, pairs.first + pairs.second)):
        return pairs
    logger.info("Every word ends in -n, -v or -j, which is read as its part of speech (the column POS).")
    tags = ["-".join(sorted({a[-1], b[-1]})) for a, b in zip(pairs.first, pairs.second, strict=True)]
    first, second = ([word[:-2] for word in side] for side in (pairs.first, pairs.second))
    return replace(pairs, first=first, second=second, extra={"POS": tags} | pairs.extra)


def _index(pairs: Pairs, form: Callable[[str], str]) -> dict[tuple[str, str], list[float]]:
    assert pairs.scores is not None
    index = defaultdict(list)
    for first, second, score in zip(pairs.first, pairs.second, pairs.scores.tolist(), strict=True):
        index[form(first), form(second)].append(score)
    return index
