"""Whether the comma or the point in a column of numbers marks decimals or thousands."""

import re

from hiernum.errors import HiernumError
from hiernum.tables.table import Table

_GROUPED = {
    ",": re.compile(r"\s*[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?\s*"),
    ".": re.compile(r"\s*[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?\s*"),
}
_HUNDREDS = re.compile(r"\s*[-+]?[1-9]\d\d\s*")


def without_grouping(table: Table, column: list[str]) -> list[str]:
    """Take the marks of thousands out of a column, and refuse one where `1,200` may be 1.2 or 1200."""
    joined = "".join(column)
    # Semicolons separate cells where the decimal mark is a comma.
    usual = "." if table.separator == ";" else ","
    for mark, other in (",.", ".,"):
        if mark not in joined:
            continue
        grouped = _GROUPED[mark].fullmatch
        cells = [cell for cell in column if mark in cell]
        if all(map(grouped, cells)):
            is_sure = any(cell.count(mark) > 1 or other in cell for cell in cells)
            is_large = any(map(_HUNDREDS.fullmatch, column))
            if is_sure or (is_large and mark == usual == ","):
                return [cell.replace(mark, "") for cell in column]
            is_unclear = mark == usual == "," or (is_large and usual == ".")
        else:
            is_unclear = False
        if is_unclear or (mark == "," and other in joined and any(map(grouped, cells))):
            row = next(row for row, cell in enumerate(column) if grouped(cell))
            raise HiernumError(
                f"{table.where(row)}: the {mark!r} in the score {column[row]!r} may mark decimals or "
                "thousands. Write such scores as 1200 or as 1.2."
            )
    return column
