"""Pairs of texts, with or without scores."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hiernum.common.files import using_encoding, using_header
from hiernum.errors import HiernumError
from hiernum.tables.cells import TOTAL, to_number
from hiernum.tables.decimals import without_grouping
from hiernum.tables.headers import check_first_row
from hiernum.tables.pair_columns import find_score, find_texts, is_everyday_pair, is_pair_header
from hiernum.tables.reading import open_table
from hiernum.tables.table import Table, has_names, show
from hiernum.tables.texts import are_known_names

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of texts, column by column.

    Attributes:
        first: The first text of each pair.
        second: The second text of each pair.
        scores: The scores, of shape (pairs,), or None.
        extra: The table's other columns, by name or else by position from 1.
        names: The header cells of the two texts and of the score; empty without a header.
    """

    first: list[str]
    second: list[str]
    scores: NDArray[np.float64] | None = None
    extra: dict[str, list[str]] = field(default_factory=dict)
    names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.first)


def read_pairs(
    source: object,
    *,
    scores: bool | None = None,
    columns: str | Sequence[str | int] | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Pairs:
    """Read pairs of texts, with their scores, from a table.

    Args:
        source: A path, a Dataset, a DataFrame, a dict of columns, or a sequence of tuples or dicts.
        scores: True requires scores, None reads them where there are some, and False leaves them in `extra`.
        columns: The two texts and, optionally, the score, by name or by position from 1.
        header: Whether the first row is a header, where its names do not show that.
        encoding: The encoding of a file that is not UTF-8.

    >>> pairs = read_pairs([{"Word 1": "ship", "Word 2": "ferry", "Score": "0,8"}])
    >>> pairs.first, pairs.second, pairs.scores.tolist()
    (['ship'], ['ferry'], [0.8])
    """
    if isinstance(source, Pairs):
        if scores and source.scores is None:
            raise HiernumError("The pairs have no scores, which are needed here. Give each pair a score.")
        return source
    wanted = columns.split(",") if isinstance(columns, str) else list(columns or ())
    if wanted and len(wanted) not in (2, 3):
        raise HiernumError(f"Expected two or three columns, as in A,B or A,B,SCORE, not {columns!r}.")
    with using_encoding(encoding), using_header(header):
        table = open_table(source, lambda row, below: has_names(row, wanted) or is_pair_header(row, below))
        pairs = _pairs_in(table, wanted, scores)
        check_first_row(table, suspect=are_known_names(table.rows[0]) or is_everyday_pair(table.rows[0]))
    return pairs


def _pairs_in(table: Table, wanted: Sequence[str | int], scores: bool | None) -> Pairs:
    if not table.rows:
        raise HiernumError(f"{table.origin} has no pairs. Give rows of two texts and, optionally, a score.")
    used = table.locate_all(wanted) or list(find_texts(table))
    if len(set(used)) < len(used):
        raise HiernumError(f"The columns {wanted!r} name one column twice. {table.describe()}.")
    if scores is False:
        del used[2:]
    elif len(used) == 2 and (found := find_score(table, used, required=bool(scores))) is not None:
        used.append(found)
    first, second = (list(map(str.strip, table.column(index))) for index in used[:2])
    values = _read_scores(table, used[2]) if len(used) == 3 else None
    _check_texts(table, first, second, used[:2])
    names = tuple(table.header[index].strip() for index in used) if table.header else ()
    return Pairs(first, second, values, _other_columns(table, used), names)


def _read_scores(table: Table, index: int) -> NDArray[np.float64]:
    """Parse a column of scores, of shape (rows,), and refuse one that is missing or not finite."""
    column = without_grouping(table, table.column(index))
    joined = "".join(column)
    # Speed trick: `float` reads most columns, and `to_number` is needed only for the rest.
    with suppress(ValueError):
        pointed = [cell.replace(",", ".") for cell in column] if "," in joined else column
        values = np.fromiter(map(float, pointed), np.float64, len(column))
        if "_" not in joined and np.isfinite(values).all():
            return values
    numbers = list(map(to_number, column))
    for row, number in enumerate(numbers):
        if number is None or not math.isfinite(number):
            raise HiernumError(_bad_score(table, row, index, column[row]))
    return np.array(numbers, np.float64)


def _bad_score(table: Table, row: int, index: int, cell: str) -> str:
    fault = f"is {show([cell])}, not a number" if cell.strip() else f"is missing from {show(table.rows[row])}"
    fix = "Give a number such as 0.75, or delete the row."
    if row == 0 and table.may_have_header:
        fix += " If it is the header, give --header (header=True in Python)."
    return f"{table.where(row)}: the score (column {table.name(index)!r}) {fault}. {fix}"


def _check_texts(table: Table, first: list[str], second: list[str], columns: list[int]) -> None:
    """Warn of empty texts. Refuse a row that is cut short or is a total, and an empty column."""
    if all(first) and all(second):
        return
    gaps = [row for row, pair in enumerate(zip(first, second, strict=True)) if not all(pair)]
    for row in gaps:
        cells = table.rows[row]
        total = row == len(first) - 1 > 0 and any(TOTAL.fullmatch(cell.strip()) for cell in cells)
        if len(cells) <= max(columns) or total:
            raise HiernumError(
                f"{table.where(row)}: expected two texts, not {show(cells)}. Complete the row, or delete it."
            )
    for index, texts in zip(columns, (first, second), strict=True):
        if len(texts) > 1 and not any(texts):
            raise HiernumError(f"{table.origin}: column {table.name(index)!r} is empty. Fill in its texts.")
    log.warning("%s: a text is empty (rows with one: %d).", table.where(gaps[0]), len(gaps))


def _other_columns(table: Table, used: list[int]) -> dict[str, list[str]]:
    extra: dict[str, list[str]] = {}
    for index in range(table.width):
        if index not in used and (any(column := table.column(index)) or table.name(index) != str(index + 1)):
            name = table.name(index)
            extra[f"{name} ({index + 1})" if name in extra else name] = column
    return extra
