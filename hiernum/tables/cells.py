"""Tests and conversions of cells and columns. Every cell is text, so `NA` and `01` stay as written."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = re.compile(r"([-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)(\s?%)?")
_GROUPED = re.compile(r"\s*[-+]?\d{1,3}(?:[.,]\d{3})+[.,]\d+\s*")
_TRUTHS = {"true": 1.0, "false": 0.0}
_ID_NAME = re.compile(r"|(?:.* )?(?:[qsu]?id|guid|uuid|idx|index)(?: \d)?|no|nr|row|key|unnamed \d+|номер")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_CATEGORIES = 20

TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|итого|всего|среднее):?", re.IGNORECASE)
# What a spreadsheet would run, behind any number of the apostrophes that stop it from doing so.
FORMULA = re.compile(r"'*\s*[-=+@]")


def to_text(value: object) -> str:
    """Convert a typed value to the text that a spreadsheet shows. A missing value gives ""."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | tuple):
        return "|".join(map(to_text, value))
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def to_number(cell: str) -> float | None:
    """Parse a number with a decimal point or comma, a percentage, or true or false. Else return None."""
    cell = cell.strip()
    if number := _NUMBER.fullmatch(cell):
        return float(number[1].replace(",", ".").replace("−", "-")) / (100 if number[2] else 1)
    return _TRUTHS.get(cell.lower())


def is_number(cell: str) -> bool:
    return to_number(cell) is not None


def plain_name(cell: str) -> str:
    """Normalise a column's name to lower-case words without punctuation.

    >>> [plain_name(cell) for cell in ("Sentence_1 ", "textA", "Human (mean)")]
    ['sentence 1', 'text a', 'human mean']
    """
    return " ".join(_WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", cell[:200])).casefold()))


def is_id_name(cell: str) -> bool:
    """Tell whether a header cell names ids. A blank does, as a data frame's index is saved under one."""
    return bool(_ID_NAME.fullmatch(plain_name(cell)))


def filled(cells: Sequence[str]) -> list[str]:
    """Return the cells that are not blank, stripped."""
    return [cell.strip() for cell in cells if cell and not cell.isspace()]


def holds_numbers(column: Sequence[str]) -> bool:
    """Tell whether half the filled cells or more are numbers, so that one bad value does not make it text."""
    cells = filled(column)
    return 0 < len(cells) <= 2 * sum(is_number(cell) or bool(_GROUPED.fullmatch(cell)) for cell in cells)


def holds_texts(column: Sequence[str]) -> bool:
    """Tell whether a column is at least half filled, and not with numbers."""
    return 2 * len(filled(column)) >= len(column) and not holds_numbers(column)


def holds_phrases(column: Sequence[str]) -> bool:
    """Tell whether most cells have several words."""
    return 2 * sum(" " in cell for cell in filled(column)) > len(column)


def holds_codes(column: Sequence[str]) -> bool:
    """Tell whether the cells are single words that are ids, such as `D001`, or a few repeated categories."""
    cells = filled(column)
    if any(" " in cell for cell in cells):
        return False
    has_digits = all(any(map(str.isdigit, cell)) for cell in cells)
    return has_digits or len(set(cells)) <= min(len(cells) / 2, _MAX_CATEGORIES)
