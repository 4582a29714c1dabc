"""Benchmarks: reading them, and making one from a source's scores."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.columns import split_columns
from hiernum.common.files import StrPath, user_path, using_encoding, using_header
from hiernum.common.outputs import protecting
from hiernum.errors import HiernumError
from hiernum.evaluation.published import PUBLISHED, Published, fetch, find_published
from hiernum.sources import as_sources
from hiernum.sources.scores import read_similarities, without_tags
from hiernum.tables import Pairs, read_pairs, read_texts, write_table
from hiernum.tables.writing import check_ending

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Pairs with reference scores. `extra` has the table's other columns."""

    name: str
    first: list[str]
    second: list[str]
    scores: NDArray[np.float64]
    extra: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Retrieval:
    """A retrieval benchmark. `right` has, for each query, the indices of its relevant `documents`."""

    name: str
    queries: list[str]
    documents: list[str]
    right: list[list[int]]
    extra: dict[str, list[str]] = field(default_factory=dict)


def as_benchmark(
    benchmark: Any, *, name: str | None = None, columns: Any = None, data: StrPath | None = None
) -> Benchmark | Retrieval:
    """Load a benchmark of scored pairs, or one of retrieval.

    A table of two texts and no score is for retrieval: each first text must find its second among all the
    second texts. So is a folder with the tables `queries` and `corpus`, where an answer has its query's id.

    Args:
        benchmark: A published benchmark's name, a table in any form that `read_pairs` takes, or a folder.
        name: What to call it in results. By default its file's name. A published one keeps its own.
        columns: The names or positions of a table's two texts and score, if they cannot be told.
        data: A folder that holds the published benchmarks' files, so that nothing is downloaded.
    """
    if isinstance(benchmark, Benchmark | Retrieval):
        return benchmark
    if isinstance(benchmark, str | os.PathLike):
        name = name or Path(benchmark).name
        if published := _published(benchmark):
            name = published.name
        elif user_path(benchmark).is_dir():
            return _read_folder(user_path(benchmark), name)
    pairs, name = _read(benchmark, columns, data, read_similarities), name or "pairs"
    if pairs.scores is not None:
        return Benchmark(name, pairs.first, pairs.second, pairs.scores, pairs.extra)
    return _as_retrieval(pairs, name)


def as_unscored(table: Any, *, columns: Any = None, data: StrPath | None = None) -> Pairs:
    """Return the pairs of whatever `as_benchmark` takes. Its scores are not read, so any kind will do."""
    is_folder = isinstance(table, str | os.PathLike) and os.path.isdir(os.path.expanduser(table))  # noqa: PTH111, PTH112
    if not is_folder and not isinstance(table, Benchmark | Retrieval):
        return _read(table, columns, data, partial(read_pairs, scores=False))
    one = as_benchmark(table, data=data)
    if isinstance(one, Benchmark):
        return Pairs(one.first, one.second)
    answers = [(query, place) for query, right in zip(one.queries, one.right, strict=True) for place in right]
    return Pairs([query for query, _ in answers], [one.documents[place] for _, place in answers])


def save_scores(
    source: Any,
    pairs: Any,
    path: StrPath,
    *,
    columns: Any = None,
    data: StrPath | None = None,
    distance: Any = None,
    case_sensitive: bool = False,
    header: bool | None = None,
    encoding: str | None = None,
) -> int:
    """Write a source's scores as a table, which serves as a benchmark or a source. Return its row count.

    Args:
        source: Anything that `as_source` takes. Pairs that it does not cover are left out.
        pairs: A published benchmark's name, or a table. Its own scores are left out.
        path: The table to write, such as scores.tsv.
        columns: The columns of the pairs, or of an ontology's table, as for `evaluate`.
        data: A folder that holds the published benchmarks' files, so that nothing is downloaded.
        distance: How to compare vectors, as for `as_source`.
        case_sensitive: Whether word vectors and tables tell "Apple" from "apple".
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8.
    """
    check_ending(path)
    with protecting([source, pairs], outputs=[path]), using_encoding(encoding), using_header(header):
        table = _read(pairs, columns, data, read_pairs)
        loaded = as_sources(
            [source], distance=distance, case_sensitive=case_sensitive, columns=columns, with_pairs=True
        )[0]
    scores = loaded.score(table.first, table.second)
    # A header with a number in it would read as a row.
    others = {f"column {name}" if name.isdecimal() else name: cells for name, cells in table.extra.items()}
    rows = zip(table.first, table.second, scores.tolist(), *others.values(), strict=True)
    covered = [row for row in rows if not np.isnan(row[2])]
    if not covered:
        raise HiernumError(f"{loaded.name} covers none of the {len(table):,} pairs, so nothing was written.")
    if len(covered) < len(table):
        logger.warning(
            "Left out %s pairs that %s does not cover.", f"{len(table) - len(covered):,}", loaded.name
        )
    write_table(path, ["first", "second", "score", *others], covered)
    return len(covered)


def _published(benchmark: Any) -> Published | None:
    """Return the published benchmark of this name, unless the user has a file of the same name."""
    published = find_published(benchmark) if isinstance(benchmark, str) else None
    return published if published and not Path(benchmark).is_file() else None


def _read(table: Any, columns: Any, data: StrPath | None, read: Callable[..., Pairs]) -> Pairs:
    """Fetch a published benchmark's pairs, or read a user's table with `read`."""
    if published := _published(table):
        runs = (published.runs or {}).items()
        extra = {name: [value for value, count in run.items() for _ in range(count)] for name, run in runs}
        return replace(read_pairs(fetch(published, data), scores=True, header=False), extra=extra)
    if isinstance(table, str) and not os.path.exists(os.path.expanduser(table)):  # noqa: PTH110, PTH111
        names = ", ".join(one.name for one in PUBLISHED)
        raise HiernumError(
            f"There is no benchmark or file {table!r}. Give a table's path, or one of {names}."
        )
    return without_tags(read(table, columns=split_columns(columns)[0]))


def _as_retrieval(pairs: Pairs, name: str) -> Retrieval:
    """Make each distinct first text a query, whose relevant documents are its second texts."""
    documents = {text: place for place, text in enumerate(dict.fromkeys(pairs.second))}
    rows = defaultdict(list)
    for row, query in enumerate(pairs.first):
        rows[query].append(row)
    right = [sorted({documents[pairs.second[row]] for row in own}) for own in rows.values()]
    extra = {column: [cells[own[0]] for own in rows.values()] for column, cells in pairs.extra.items()}
    return Retrieval(name, list(rows), list(documents), right, extra)


def _read_folder(folder: Path, name: str) -> Retrieval:
    files = [sorted(folder.glob(f"{stem}.*")) for stem in ("queries", "corpus")]
    if any(len(found) != 1 for found in files):
        raise HiernumError(
            f"{folder} is a folder, so it must hold one table named queries and one named corpus, such as "
            "queries.tsv and corpus.tsv, with the columns id and text. For scored pairs, give their file."
        )
    (queries,), (corpus,) = files
    places = defaultdict(list)
    for place, identifier in enumerate(read_texts(corpus, column="id")):
        places[identifier.strip()].append(place)
    asked = [identifier.strip() for identifier in read_texts(queries, column="id")]
    if missing := [identifier for identifier in asked if identifier not in places]:
        raise HiernumError(
            f"{queries}: no document in {corpus.name} has the id {missing[0]!r}. "
            "Give each query the id of its right answer."
        )
    texts = (read_texts(file, column="text") for file in (queries, corpus))
    return Retrieval(name, next(texts), next(texts), [places[identifier] for identifier in asked])
