"""Hierarchies written from the top down: `A > B > C`, or a column for each level."""

import re
from collections.abc import Sequence

from hiernum.errors import HiernumError
from hiernum.tables.cells import filled
from hiernum.tables.delimited import table_lines
from hiernum.tables.table import HEAD_ROWS, HeaderTest, Table

_ARROW = re.compile(r"--?>|=>|→|›|\s(?:>>?|»)(?!\S)")
_SPACED_ARROW = re.compile(r"(?<!\S)>(?!\S)")
_TIGHT_ARROW = re.compile(r"[^\W\d] ?>[^\W\d]|[^\W\d]> [^\W\d]")
_LISTED_ID = re.compile(r"\s*+((?=\S*\d)\S++)\s++[-:–]\s+(.*)")
_LEADING_CELL = re.compile(r'"|(?=[^\s,;]*\d)[^\s,;]++[,;]|.*\S\t++\S|\s*[\[{<]')


def _is_path(cell: str) -> bool:
    return (">" in cell and "<" not in cell) or bool(_ARROW.search(cell))


def holds_paths(column: Sequence[str]) -> bool:
    """Tell whether at least a quarter of the filled cells are paths."""
    return 4 * sum(map(_is_path, column)) >= len(filled(column)) > 0


def as_list(text: str, origin: str, is_header: HeaderTest) -> Table | None:
    """Return a plain list of paths as a table of one column, in which commas stay. Else return None."""
    # A spreadsheet pads its lines with separators.
    lines = [line.rstrip(",;\t ") for line in table_lines(text)]
    table = Table(origin, list(zip(lines)), range(1, len(lines) + 1), header=("path",))
    table = table.keep([line and not line.startswith("#") for line in lines])
    head = [line for (line,) in table.rows[:HEAD_ROWS]]
    if (
        not holds_paths(table.sample[0])
        or 2 * sum(bool(_LEADING_CELL.match(line)) for line in head) > len(head)
        or any(line.startswith('"') and line.endswith('"') for line in head)
        or any(is_header(tuple(re.split(r"[,;|\t]", x)), table.rows[1:5]) for x in head if not _is_path(x))
    ):
        return None
    return _below_title(table)


def _below_title(table: Table) -> Table:
    """Drop a title: a first line that starts no other path, and lacks their id or stands apart."""
    (first,), *rest = table.rows
    if not rest or _is_path(first) or _LISTED_ID.fullmatch(first):
        return table
    is_apart = _LISTED_ID.fullmatch(rest[0][0]) or table.lines[1] > table.lines[0] + 1
    if not is_apart or any(line.startswith(first.strip()) for (line,) in rest):
        return table
    table.report_title(0)
    return table.start_at(1, table.header)


def split_ids(table: Table, cells: list[str]) -> tuple[list[str], list[str]]:
    """Split lines such as `12 - A > B` into ids and paths. The ids are empty where lines have none."""
    matches = list(map(_LISTED_ID.fullmatch, cells))
    listed = [match for match in matches if match]
    if 2 * len(listed) <= len(cells):
        return [""] * len(cells), cells
    if len(listed) < len(cells):
        row = matches.index(None)
        raise HiernumError(
            f"{table.where(row)}: expected `id - A > B` as on other lines, not {cells[row]!r:.100}. "
            "Add the id, or start the line with # if it is a note."
        )
    return [match[1] for match in listed], [match[2] for match in listed]


def split_paths(cells: list[str]) -> list[list[str]]:
    """Split each cell into names. Among arrows with spaces, the sign in `Spirits >40%` is part of a name."""
    cells = [" ".join(cell.split()) for cell in cells]
    if any(" > " in cell for cell in cells) and not any(map(_TIGHT_ARROW.search, cells)):
        arrow = _SPACED_ARROW
    else:
        others = any(_ARROW.search(cell.replace(" > ", "")) for cell in cells)
        arrow = _ARROW if others else re.compile(">")
    paths = ([name.strip() for name in arrow.split(cell)] for cell in cells)
    return [path if path[-1] else path[:-1] for path in paths]


def join_levels(columns: list[list[str]]) -> list[list[str]]:
    """Make a path of each row's levels. Leading blanks repeat the row above, as in an indented sheet."""
    paths: list[list[str]] = []
    for cells in zip(*columns, strict=True):
        names = [cell.strip() for cell in cells]
        while names and not names[-1]:
            names.pop()
        indent = next((depth for depth, name in enumerate(names) if name), 0)
        above = paths[-1][:indent] if paths else []
        paths.append(above + names[len(above) :])
    return paths
