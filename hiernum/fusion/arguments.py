"""Reading the words and the tables of pairs that users give to a fusion method."""

from collections.abc import Set
from typing import Any

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.evaluation.benchmarks import as_unscored
from hiernum.evaluation.evaluator import read_benchmarks
from hiernum.sources.loading import several
from hiernum.tables import read_texts

Pair = tuple[str, str]


def read_words(words: Any, column: str | int | None = None) -> list[str]:
    """Return the distinct words, sorted so that their order in the file changes nothing."""
    texts = read_texts(list(words) if isinstance(words, Set) else words, column=column)
    return sorted({text.strip() for text in texts} - {""})


def read_unscored(tables: Any, data: StrPath | None = None) -> list[Pair]:
    """Return the distinct pairs of some benchmarks or tables, sorted. Their scores are not looked at."""
    read = [as_unscored(table, data=data) for table in several(tables)]
    return sorted({pair for one in read for pair in zip(one.first, one.second, strict=True)})


def read_options(options: dict[str, Any], columns: Any, column: Any, data: StrPath | None) -> dict[str, Any]:
    """Return a method's options with their tables and words read, by the columns that the user named."""
    read = dict(options)
    if (pairs := options.get("pairs")) is not None:
        read["pairs"] = [as_unscored(one, columns=columns, data=data) for one in several(pairs)]
    if (tuning := options.get("tune_on")) is not None:
        read["tune_on"] = read_benchmarks(several(tuning), columns, data)
    if (words := options.get("words")) is not None:
        read["words"] = read_words(words, column)
    elif column is not None:
        raise HiernumError(
            "--column applies to a table of words. Give --words as well (column= and words= in Python)."
        )
    return read
