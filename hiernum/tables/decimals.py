"""Deciding whether the comma or the point in a column of numbers marks decimals or thousands."""

import re

from hiernum.errors import HiernumError
from hiernum.tables.table import Table

_GROUPED = {
    ",": re.compile(r"\s*[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?\s*"),
    ".": re.compile(r"\s*[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?\s*"),
}
_HUNDREDS = re.compile(r"\s*[-+]?[1-9]\d\d\s*")


def without_grouping(table: Table, column: list[str]) -> list[str]:
    """Remove thousands separators from a column, and refuse one where `1,200` may be 1.2 or 1200."""
    joined = "".join(column)
    # Semicolons separate cells where the decimal mark is a comma.
    has_semicolons = table.separator == ";"
    for mark, other in (",.", ".,"):
        grouped = _GROUPED[mark].fullmatch
        if mark not in joined or not any(map(grouped, column)):
            continue
        is_large = any(map(_HUNDREDS.fullmatch, column))
        is_sure = any(cell.count(mark) > 1 or other in cell for cell in column if mark in cell)
        all_fit = all(grouped(cell) for cell in column if mark in cell)
        if all_fit and (is_sure or (is_large and mark == "," and not has_semicolons)):
            return [cell.replace(mark, "") for cell in column]
        is_doubtful = is_large if has_semicolons else mark == ","
        if (all_fit and is_doubtful) or other in joined:
            row = next(row for row, cell in enumerate(column) if grouped(cell))
            raise HiernumError(
                f"{table.where(row)}: the {mark!r} in the score {column[row]!r} may mark decimals or "
                "thousands. Write such scores as 1200 or as 1.2."
            )
    return column
