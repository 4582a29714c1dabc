"""Refusing a first row that may be a header of unknown names, until the user says what it is."""

import re
from collections.abc import Sequence
from unicodedata import category

from hiernum.common.files import has_header
from hiernum.errors import HiernumError
from hiernum.tables.cells import filled, holds_phrases, is_number
from hiernum.tables.table import HEAD_ROWS, Row, Table, show, transpose

# Up to three words, without a sentence's punctuation.
_NAME = re.compile(r"[^\W\d][^\s.,;!?]{0,39}(?: [^\s.,;!?]{1,40}){0,2}")
_CODE = re.compile(r"[^\s\d]*+\d\S*+")
# What ends a form's question or a field's name, as in `Notes (optional)` and `Comments*`.
_HEADING_MARKS = "?:)]*？：）"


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
        raise _in_doubt(table, 0, advice)


def check_first_text(table: Table) -> None:
    """Refuse a file of one column if its first text has the form of a heading, and the others have not."""
    texts = [(row, text) for row, cells in enumerate(table.rows[:HEAD_ROWS]) for text in filled(cells)]
    if not table.may_have_header or has_header.get() is not None or len(texts) < 2:
        return
    row, first = texts[0]
    below = [text for _, text in texts[1:]]
    mark = _last_mark(first)
    alike = sum(_last_mark(text) == mark for text in below)
    if len(first.split()) == 1 and not mark:
        # Nothing tells a list of words from one with a word for a header. A list of codes has none.
        is_code = all(
            _CODE.fullmatch(text) and is_number(text) == is_number(first) for text in (first, *below)
        )
        is_odd = not is_code and (bool(_NAME.fullmatch(first)) or is_number(first) or holds_phrases(below))
    elif mark:
        is_odd = mark in _HEADING_MARKS and 3 * alike < len(below)
    else:
        is_odd = 10 * alike < len(below)
    if is_odd or _stands_out(first, below):
        raise _in_doubt(table, row)


def _in_doubt(table: Table, row: int, advice: str = "") -> HiernumError:
    return HiernumError(
        f"{table.where(row)} may be a header or a row: {show(filled(table.rows[row]))}. Say which with "
        f"--header or --no-header (header=True or False in Python).{advice}"
    )


def _last_mark(text: str) -> str:
    """Return the punctuation mark that ends a text, or "" if there is none."""
    return text[-1] if category(text[-1]).startswith("P") else ""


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
