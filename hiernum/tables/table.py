"""`Table`, rows of text cells with their line numbers, and the steps that find its title and header."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice, zip_longest
from operator import itemgetter

from hiernum.common.files import has_header
from hiernum.errors import HiernumError
from hiernum.tables.cells import filled, is_number, plain_name

log = logging.getLogger(__name__)

Row = tuple[str, ...]
# Whether a row is the header, given the rows just below it. Each kind of table has its own names.
HeaderTest = Callable[[Row, Sequence[Row]], bool]

HEAD_ROWS = 50
_SAMPLE_ROWS = 500


class NoTableError(HiernumError):
    """A fault met before any header, so the file may be no table at all."""


@dataclass(frozen=True)
class Table:
    """Rows of text cells, which may differ in length.

    Attributes:
        origin: What messages call the source, such as its path.
        rows: The cells of each row.
        lines: Where each row stands in the source, counted in `unit`s from 1.
        unit: "line", "row" or "item".
        header: The columns' names, if they are known.
        separator: The character between cells, for delimited text.
        may_have_header: Whether the first row is a file's first, and no header was recognised.
    """

    origin: str
    rows: Sequence[Row]
    lines: Sequence[int]
    unit: str = "line"
    header: Row | None = None
    separator: str = ""
    may_have_header: bool = False

    def where(self, row: int) -> str:
        """Name a row's place for a message, as in "pairs.csv, line 3"."""
        return f"{self.origin}, {self.unit} {self.lines[row]}"

    @cached_property
    def width(self) -> int:
        return len(self.header) if self.header is not None else usual_width(self._spread)

    @cached_property
    def sample(self) -> list[Row]:
        """The columns of some rows from all over the table."""
        found = transpose(self._spread)[: self.width]
        return found + [("",) * len(self._spread)] * (self.width - len(found))

    @property
    def has_one_column(self) -> bool:
        return sum(bool(filled(column)) for column in self.sample) == 1 and len(filled(self.header or ())) < 2

    @property
    def _spread(self) -> Sequence[Row]:
        return self.rows[:: len(self.rows) // _SAMPLE_ROWS + 1]

    def column(self, index: int) -> list[str]:
        """Return a column's cells, with "" for a row that is too short."""
        try:
            return list(map(itemgetter(index), self.rows))
        except IndexError:
            return [row[index] if index < len(row) else "" for row in self.rows]

    def name(self, index: int) -> str:
        """Return a column's name, or else its position from 1."""
        return (self.header[index].strip() if self.header else "") or str(index + 1)

    def describe(self) -> str:
        """List the columns, or else the first row, for a message."""
        if self.header:
            return "Its columns are " + ", ".join(repr(self.name(i)) for i in range(self.width))
        return f"It has no header that hiernum knows, and {self.unit} {self.lines[0]} is {show(self.rows[0])}"

    def locate(self, wanted: str | int) -> int:
        """Return the index of the column that a user named, or numbered from 1."""
        text = str(wanted).strip()
        if is_position(text) and 1 <= int(text) <= self.width:
            return int(text) - 1
        for same in (str.strip, plain_name):
            found = [i for i, name in enumerate(self.header or ()) if same(name) == same(text)]
            if len(found) == 1:
                return found[0]
        raise HiernumError(
            f"{self.origin} has no single column {text!r}. {self.describe()}. "
            f"Give a column's name, or its position from 1 to {self.width}."
        )

    def locate_all(self, wanted: Sequence[str | int]) -> list[int]:
        """Locate each column. A mistyped name hides the header, so one that no row has is blamed first."""
        in_turn = sorted(
            wanted, key=lambda name: any(has_names(row, [name]) for row in self.rows[:HEAD_ROWS])
        )
        found = {name: self.locate(name) for name in (wanted if self.header else in_turn)}
        return [found[name] for name in wanted]

    def report_title(self, row: int) -> None:
        log.warning("%s: read as a title, not as a row: %s.", self.where(row), show(filled(self.rows[row])))

    def keep(self, marks: Sequence[object]) -> "Table":
        """Return the table with only the rows whose mark is true."""
        if all(marks):
            return self
        return replace(self, rows=list(compress(self.rows, marks)), lines=list(compress(self.lines, marks)))

    def start_at(self, row: int, header: Row | None = None) -> "Table":
        """Return the table from this row on, under `header`."""
        return replace(self, rows=self.rows[row:], lines=self.lines[row:], header=header)


def is_position(wanted: str | int) -> bool:
    return str(wanted).strip().removeprefix("-").isdecimal()


def show(cells: Sequence[str]) -> str:
    """Quote some cells for a message, shortened."""
    return ", ".join(repr(cell if len(cell) <= 40 else cell[:37] + "...") for cell in cells[:12])


def transpose(rows: Sequence[Row]) -> list[Row]:
    return list(zip_longest(*rows, fillvalue=""))


def usual_width(rows: Sequence[Row]) -> int:
    """Return the commonest length of the rows that are not empty; in a tie, the greater."""
    counts = Counter(len(row) for row in rows if any(row))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def has_names(row: Row, wanted: Sequence[str | int]) -> bool:
    """Tell whether the user gave columns by name, and this row holds them all."""
    names = {plain_name(str(name)) for name in wanted if not is_position(name)}
    return bool(names) and names <= set(map(plain_name, row))


def find_header(rows: Sequence[Row], is_header: HeaderTest) -> int | None:
    """Return the index of the first row near the top that passes the test, or None."""
    head = list(islice((i for i, row in enumerate(rows) if filled(row)), HEAD_ROWS))
    for place, index in enumerate(head):
        row = rows[index]
        # A data frame without names is saved with 0, 1, 2 for a header.
        names = row if row[0] else row[1:]
        numbered = place == 0 and len(row) > 1 and names == tuple(map(str, range(len(names))))
        if numbered or is_header(row, [rows[i] for i in head[place + 1 :][:10]]):
            return index
    return None


def lay_out(grid: Table, is_header: HeaderTest, *, keep_gaps: bool = False) -> Table:
    """Take the title and the header off a sheet or a text file, and drop its empty rows.

    With `keep_gaps`, a table of one column keeps the empty rows before its last text.
    """
    table = _below_header(grid, is_header) or _below_stated_header(_below_title(grid))
    return tidy(table, table, keep_gaps=keep_gaps)


def tidy(table: Table, like: Table, *, keep_gaps: bool = True) -> Table:
    """Drop empty rows and repeats of the header, and check the rows' widths.

    `table` may be a later block of the table `like`. With `keep_gaps`, if `like` has one column, the empty
    rows before the last text stay.
    """
    header = table.header
    if header and len(filled(header)) > 1 and header in table.rows:  # as in files joined end to end
        log.warning("%s repeats the header, and is skipped.", table.where(table.rows.index(header)))
        table = table.keep([row != header for row in table.rows])
    marks = [(row and row[0].strip()) or "".join(row).strip() for row in table.rows]
    if keep_gaps and like.has_one_column:
        last = max(compress(range(len(marks)), marks), default=-1)
        marks[: last + 1] = ["kept"] * (last + 1)
    table = table.keep(marks)
    _check_widths(table)
    return table


def _below_header(grid: Table, is_header: HeaderTest) -> Table | None:
    """Return the rows under a header of known names, or None. Refuse a possible data row above it."""
    index = find_header(grid.rows, is_header)
    if index is None:
        return None
    header, above = grid.rows[index], grid.rows[:index]
    width = len(filled(header))
    wide = [i for i, row in enumerate(above) if len(filled(row)) >= width and not _is_comment(row)]
    words = all(cell.isalpha() and cell.lower() != "id" for cell in filled(header))
    apart = wide == [0] and not filled(above[-1]) and not any(map(is_number, above[0]))
    if apart and (width == 1 or not words):
        grid.report_title(0)
    elif wide and words:
        return None  # Among rows of words, "left, right" is one more row.
    elif wide:
        raise HiernumError(
            f"{grid.where(wide[0])} stands above the header on {grid.unit} {grid.lines[index]}, and may be "
            f"a row of the table: {show(above[wide[0]])}. Delete it, or move it below the header."
        )
    if all(map(is_number, filled(header))):
        return grid.start_at(index + 1)
    return grid.start_at(index + 1, header)


def _below_title(grid: Table) -> Table:
    """Drop the title of a table without a header: comments, or single cells above a blank row."""
    width = usual_width([tuple(filled(row)) for row in grid.rows[:HEAD_ROWS]])
    start = 0
    for index, row in enumerate(grid.rows[:HEAD_ROWS]):
        count = len(filled(row))
        if count >= width or (count > 1 and not _is_comment(row)):
            break
        if width > 1 and (not count or _is_comment(row)):
            start = index + 1
    for index, row in enumerate(grid.rows[:start]):
        if filled(row) and not _is_comment(row):
            grid.report_title(index)
    return grid.start_at(start) if start else grid


def _below_stated_header(table: Table) -> Table:
    """Take the first row for the header if the user says that there is one. A row with a score is none."""
    first = next((index for index, row in enumerate(table.rows) if filled(row)), None)
    if has_header.get() and first is not None:
        row = table.rows[first]
        if table.has_one_column or not any(map(is_number, row)):
            return table.start_at(first + 1, row)
    return replace(table, may_have_header=True)


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("# ", "#\t", "##")) if row else False


def _check_widths(table: Table) -> None:
    """Refuse a row with too many cells: a separator inside a text has shifted its columns."""
    width = table.width
    if table.header and table.separator:
        # A separator at the end of every line must not hide a row that is one cell too long.
        while (
            width > 1
            and not table.header[width - 1].strip()
            and len(filled(table.sample[width - 1])) <= len(table.sample[0]) // 2
        ):
            width -= 1
    if max(map(len, table.rows), default=0) <= width:
        return
    long = [index for index, row in enumerate(table.rows) if len(row) > width and filled(row[width:])]
    if long and table.separator == "\t" and not table.header:
        # Texts hardly ever hold tabs; published files do add notes to some rows.
        log.warning(
            "%s: cells past column %d are not read (rows that have some: %d).",
            table.where(long[0]),
            width,
            len(long),
        )
    elif long:
        row = table.rows[long[0]]
        raise (HiernumError if table.header else NoTableError)(
            f"{table.where(long[0])} has {len(row)} cells where {width} were expected: {show(row)}. "
            f"Put double quotes around a text or a number that holds {table.separator!r}, "
            "or give every column a name."
        )
