"""Refusing a first row that may be a header of unknown names, until the user says what it is."""

import re
from collections.abc import Sequence

from hiernum.common.files import has_header
from hiernum.errors import HiernumError
from hiernum.tables.cells import filled, is_number
from hiernum.tables.table import HEAD_ROWS, Row, Table, show, transpose

# Up to three words, without a sentence's punctuation.
_NAME = re.compile(r"[^\W\d][^\s.,;!?]{0,39}(?: [^\s.,;!?]{1,40}){0,2}")
_CODE = re.compile(r"[^\s\d]*+\d\S*+")


def check_first_row(table: Table, *, suspect: bool = False, advice: str = "") -> None:
    """Refuse a file whose first row is made of names and is unlike the rows below it.

    With `suspect`, the caller has a reason of its own to doubt the row, and names are enough. `advice` ends
    the message.
    """
    if not table.may_have_header or has_header.get() is not None or len(table.rows) < 2:
        return
    first = table.rows[0]
    below = transpose(table.rows[1:HEAD_ROWS])
    columns = [(cell.strip(), filled(column)) for cell, column in zip(first, below, strict=False)]
    if any(map(is_number, first)) or not _are_names(first):
        return
    # A header has no id such as `A00` above others, and no gap where a root has no parent.
    if any(cells and all(map(_CODE.fullmatch, [cell, *cells])) for cell, cells in columns):
        return
    if any(cells and not cell for cell, cells in columns[1:]) and not suspect:
        return
    if suspect or any(_stands_out(cell, cells) for cell, cells in columns):
        raise HiernumError(
            f"{table.where(0)} may be a header or a row: {show(filled(first))}. Say which with --header or "
            f"--no-header (header=True or False in Python).{advice}"
        )


def _are_names(row: Row) -> bool:
    """Tell whether at least half of the filled cells could be names of columns."""
    cells = filled(row)
    return 2 * sum(bool(_NAME.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _stands_out(cell: str, below: Sequence[str]) -> bool:
    """Tell whether a name differs from the cells below it in length, letter case, script or digits."""
    if not below or not _NAME.fullmatch(cell):
        return False
    words = len(cell.split())
    if 2 * sum(len(other.split()) >= 2 * words for other in below) > len(below):
        return True
    if not any(map(str.isdigit, cell)) and all(any(map(str.isdigit, other)) for other in below):
        return True
    return any(
        trait(cell) and not any(map(trait, below))
        for trait in (str.isascii, str.isupper, lambda text: text[0].isupper(), lambda text: "_" in text)
    ) or (cell.islower() and all(other[0].isupper() for other in below))
