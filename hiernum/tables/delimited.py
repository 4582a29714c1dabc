"""Reading CSV and its kin: detecting the separator, and telling quoting from stray quotes in a text."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hiernum.tables.cells import FORMULA, filled, is_number
from hiernum.tables.table import HeaderTest, Row, Table, find_header, usual_width

if TYPE_CHECKING:
    from _csv import Reader

# In a tie the earlier wins: a file with semicolons often has a decimal comma on every line.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
# No file that is text holds this character, so splitting at it leaves one column.
_NO_SEPARATOR = "\x1f"
_HINT = re.compile(r'"?sep=(.)"?\s*')
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_GUARD = re.compile(r"'\s*[-=+@]")

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def split_lines(text: str) -> list[str]:
    """Split at line feeds and carriage returns only, unlike `str.splitlines`."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def table_lines(text: str) -> list[str]:
    """Split a table into lines, and blank a Markdown fence around them."""
    lines = split_lines(text)
    if len(lines) > 2 and lines[0].startswith("```") and lines[-1].strip() == "```":
        lines[0] = lines[-1] = ""
    return lines


def read_delimited(text: str, origin: str, is_header: HeaderTest, *, prose: bool = False) -> Table:
    """Detect the separator, and split the text into rows, a header among them.

    With `prose`, the file may be one column of sentences, whose commas are only punctuation.
    """
    lines = table_lines(text)
    if lines and (hint := _HINT.fullmatch(lines[0])):
        separator, lines = hint[1], without_hint(lines)
    else:
        separator = _find_separator(
            [line for line in lines[:_SAMPLE_LINES] if line.strip()], is_header, prose
        )
    # A hint or a fence is blanked to keep the lines' numbers, but is no empty text.
    is_blanked = bool(lines) and not lines[0] and text[0] not in "\r\n"
    return split_table(lines, origin, separator).start_at(int(is_blanked))


def without_hint(lines: list[str]) -> list[str]:
    """Make Excel's first line `sep=;` blank."""
    return ["", *lines[1:]] if _HINT.fullmatch(lines[0]) else lines


def split_table(lines: list[str], origin: str, separator: str, *, literal: bool = False) -> Table:
    """Split lines into cells, and remove the apostrophes that guard formulas. `literal` keeps all quotes."""
    each_line = range(1, len(lines) + 1)
    rows, numbers = (_split_literally(lines, separator), each_line) if literal else _split(lines, separator)
    if _GUARD.search("\n".join(lines)):
        rows = [tuple(c[1:] if c[:1] == "'" and FORMULA.match(c) else c for c in row) for row in rows]
    return Table(origin, rows, numbers, separator=separator)


def never_quotes(lines: list[str], separator: str) -> bool:
    """Tell whether a stray quote shows that the writer of these tab-separated lines never quotes."""
    has_quotes = separator == "\t" and any('"' in line for line in lines)
    return has_quotes and any(row is None for _, row in _records(lines, separator))


def _find_separator(lines: list[str], is_header: HeaderTest, prose: bool) -> str:
    """Choose the separator that gives a known header, else the most rows of equal width."""
    if not prose and _is_spaced(lines):
        return " "
    best, best_fit = _NO_SEPARATOR, (False, 0.5 if prose else 0.0)
    for separator in _SEPARATORS:
        rows = _split(lines, separator)[0] if any(separator in line for line in lines) else []
        split = [row for row in rows if len(row) > 1]
        if not split:
            continue
        header = find_header(rows, is_header)
        named = header is not None and len(rows[header]) > 1
        if (
            prose
            and not named
            and (header == 0 or (len(split) < len(rows) and _punctuates(separator, lines)))
        ):
            continue
        if prose and not named and separator == "," and _groups_digits(lines):
            continue
        width = usual_width(split)
        fit = (named, sum(separator == "\t" or len(row) == width for row in split) / len(rows))
        if fit > best_fit:
            best, best_fit = separator, fit
    return best


def _is_spaced(lines: list[str]) -> bool:
    """Tell whether the lines are `word word number`, the form of many published word lists."""
    rows = [line.split() for line in lines if "\t" not in line]
    fitting = [r for r in rows if len(r) == 3 and is_number(r[2]) and not set(r[0] + r[1]) & set(_SEPARATORS)]
    return 2 * len(fitting) >= len(lines) > 0


def _punctuates(separator: str, lines: list[str]) -> bool:
    """Tell whether the separator mostly has a space after it, or digits around it, as in a sentence."""
    bare = re.compile(rf"{re.escape(separator)}(?! )(?!(?<=\d.)\d)")
    return 2 * sum(bool(bare.search(line)) for line in lines) < len(lines)


def _groups_digits(lines: list[str]) -> bool:
    """Tell whether these are sentences whose only commas without a space are in numbers such as `$1,200`."""
    rest = [_THOUSANDS.sub("", line) for line in lines]
    has_ids = all(line.partition(",")[0].isdecimal() for line in lines)
    return rest != lines and not has_ids and not any(re.search(r",(?! )", line) for line in rest)


def _split(lines: list[str], separator: str) -> tuple[list[Row], Sequence[int]]:
    """Return the rows, and the line that each starts on."""
    each_line = range(1, len(lines) + 1)
    if separator == " ":
        return [tuple(line.split()) for line in lines], each_line
    quoted = [line for line in lines if '"' in line]
    if not quoted and separator == "\t":
        return _split_literally(lines, separator), each_line
    try:
        rows = list(map(tuple, _reader(lines, separator)))
        if len(rows) == len(lines) and separator != "\t":
            return rows, each_line
    except csv.Error:
        pass
    rows, numbers = [], []
    for number, row in _records(lines, separator):
        if row is None and separator == "\t":
            # Whatever wrote this file does not quote, so every quote in it belongs to a text.
            return _split_literally(lines, separator), each_line
        rows.append(_split_leniently(lines[number - 1], separator) if row is None else row)
        numbers.append(number)
    return rows, numbers


def _reader(lines: Iterator[str] | list[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, Row | None]]:
    """Yield each record's first line number and its cells, or None for a line whose quotes are stray."""
    head = [_split_leniently(line, separator) for line in lines[:_SAMPLE_LINES]]
    width = max(usual_width(head), len(head[0]))
    always_quotes = lines[0] == separator.join(f'"{cell}"' for cell in head[0])
    start = 0
    while start < len(lines):
        base, reader = start, _reader((lines[i] + "\n" for i in range(start, len(lines))), separator)
        try:
            for row in map(tuple, reader):
                end = base + reader.line_num
                if not always_quotes and _swallows(row, lines[start:end], separator, width):
                    break
                yield start + 1, row
                start = end
            else:
                return
        except csv.Error:
            pass
        start += 1
        yield start, None


def _swallows(row: Row, lines: list[str], separator: str, width: int) -> bool:
    """Tell whether two stray quotes have paired up, and made one cell of what lies between them."""
    if any('"' in cell and cell.replace('"', '""') in "\n".join(lines) for cell in row):
        return False  # Only a program that quotes doubles the quotes in a text.
    if len(lines) == 1:
        return separator == "\t" and len(row) < width <= lines[0].count("\t") + 1
    apart = [_split_leniently(line, separator) for line in filled(lines)]
    if width < 2 or any(len(cells) < width for cells in apart):
        return False
    numbers = [is_number(cell) for cell in row]
    alike = any(numbers) and all([is_number(cell) for cell in cells] == numbers for cells in apart)
    if separator == "\t" and len(row) == width:
        # Lines that are rows of their own have an id or a score wherever the joined row has one.
        keys = [index for index, cell in enumerate(row) if _is_key(cell)]
        return all(_is_key(cells[index]) for cells in apart for index in keys)
    return separator == "\t" or len(row) < width or alike


def _is_key(cell: str) -> bool:
    """Tell whether a cell is one word with a digit, as an id or a score is."""
    return len(cell.split()) == 1 and any(map(str.isdigit, cell))


def _split_literally(lines: list[str], separator: str) -> list[Row]:
    return [tuple(line.split(separator)) for line in lines]


def _split_leniently(line: str, separator: str) -> Row:
    """Unquote the cells that are quoted properly, and take the others as they stand."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?:^|{mark}) *+(?:"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))', f" {line}")
    return tuple(quoted.replace('""', '"') or bare for quoted, bare in cells)
