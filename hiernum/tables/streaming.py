"""Streaming the texts of a file of any size, a block at a time, with the same result as `read_texts`."""

import codecs
import csv
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from io import TextIOWrapper
from itertools import chain

from hiernum.common.files import StrPath, ending, unpacked, user_path
from hiernum.errors import HiernumError
from hiernum.tables.delimited import never_quotes, split_lines, split_table, without_hint
from hiernum.tables.reading import check_text, grid_of, holds_json, is_parquet, one_a_line
from hiernum.tables.records import is_json, parquet_tables, read_json_lines
from hiernum.tables.table import HEAD_ROWS, Row, Table, lay_out, tidy
from hiernum.tables.texts import column_of, header_test, names_column, read_texts, texts_in
from hiernum.tables.workbook import is_workbook

BLOCK = 4 << 20
LONGEST_LINE = 256 << 20
_SAMPLE_ROWS = 200  # of each block
_OPENING = re.compile(r'[{[]+\s*$|\[\s*\{\s*"')


def stream_texts(path: StrPath, *, column: str | int | None = None) -> Iterator[list[str]]:
    """Yield the texts that `read_texts` would return, in batches.

    These are read whole: a pipe, a workbook, JSON that is not one record a line, and a file in a legacy
    encoding, which is told from all of its bytes.
    """
    head = b""
    if user_path(path).is_file():
        with unpacked(path) as stream:
            head = stream.read(BLOCK)
    encoding = json.detect_encoding(head)
    if (
        len(head) < BLOCK
        or is_workbook(head)
        or not (is_parquet(head) or (not _is_one_document(head, path) and _is_valid(path, encoding)))
    ):
        yield read_texts(path, column=column)
        return

    def tables() -> Iterator[Table]:
        return parquet_tables(path) if is_parquet(head) else _text_tables(path, encoding, column)

    parts = tables()
    model = first = next(parts, None) or Table(str(path), [], [])
    if first.rows and not names_column(first, column):
        model = _sample(tables())
    index = column_of(model, column)
    for table in chain([first], parts):
        yield texts_in(_with_header(table, model.header), index)


def _sample(tables: Iterator[Table]) -> Table:
    """Gather the first rows and others from all over the file, under all the keys that its records have."""
    parts: list[Table] = []
    for table in tables:
        step, head = len(table.rows) // _SAMPLE_ROWS + 1, 0 if parts else HEAD_ROWS
        parts.append(table.keep([row < head or row % step == 0 for row in range(len(table.rows))]))
    header = parts[0].header
    if any(part.header != header for part in parts):
        header = tuple(dict.fromkeys(name for part in parts for name in part.header or ()))
    rows = [row for part in parts for row in _with_header(part, header).rows]
    return replace(parts[0], rows=rows, lines=[line for part in parts for line in part.lines], header=header)


def _with_header(table: Table, header: Row | None) -> Table:
    """Rearrange the columns. The keys of JSON records may come in any order, or be left out."""
    if table.header == header or not header:
        return table
    own, blank = table.header or (), [""] * len(table.rows)
    columns = [table.column(own.index(name)) if name in own else blank for name in header]
    return replace(table, rows=list(zip(*columns, strict=True)), header=header)


def _is_valid(path: StrPath, encoding: str) -> bool:
    """Tell whether the whole file decodes in this encoding."""
    with unpacked(path) as stream:
        try:
            for _ in codecs.iterdecode(iter(lambda: stream.read(BLOCK), b""), encoding):
                pass
        except UnicodeDecodeError:
            return False
    return True


def _is_one_document(head: bytes, path: StrPath) -> bool:
    """Tell whether a file starts as a single JSON value does, and not as JSON Lines."""
    line, _, rest = head.decode(json.detect_encoding(head), "replace").lstrip().partition("\n")
    opens = ending(path) == ".json" or bool(_OPENING.match(line)) or (line[:1] in "[{" and not rest)
    return opens and not (rest and is_json(line))


def _text_tables(path: StrPath, encoding: str, column: str | int | None) -> Iterator[Table]:
    """Yield a table for each block of a text file, with the separator and header of its start."""
    origin, is_header = str(path), header_test(column)
    start = ""
    for text in _pieces(path, encoding):
        if (start := start + text).strip():
            break
    has_json = holds_json(start, path)
    separator = "" if has_json else grid_of(start, path, is_header, True, column is None).separator
    # The file's first line, and a stray quote anywhere in it, tell how all of it is quoted.
    opening = line if not (line := start.partition("\n")[0]).count('"') % 2 else ""
    literal = separator == "\t" and any(
        never_quotes([opening, *lines] if done else lines, separator)
        for done, lines in _blocks(path, encoding, separator)
    )
    first = None
    for done, lines in _blocks(path, encoding, separator):
        if has_json:
            yield read_json_lines(lines, origin, done)
        elif not separator:
            yield one_a_line(lines, origin, done)
        elif first is None:
            kept = without_hint(lines)
            grid = split_table(kept, origin, separator, literal=literal).start_at(int(kept[0] != lines[0]))
            yield (first := lay_out(grid, is_header, keep_gaps=True))
        else:
            grid = split_table([opening, *lines], origin, separator, literal=literal).start_at(
                1, first.header
            )
            yield tidy(replace(grid, lines=[done + n - 1 for n in grid.lines]), first)


def _blocks(path: StrPath, encoding: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines of whole records, with the number of lines before them."""
    done = 0
    lines: list[str] = []
    for text in _pieces(path, encoding):
        check_text(text, path, done + len(lines))
        lines += split_lines(text)
        end = _safe_end(lines, separator, 1 if done else HEAD_ROWS) if text else len(lines)
        if not end and sum(map(len, lines)) > LONGEST_LINE:
            raise HiernumError(
                f"{path}, line {done + 1}: the next rows take over {LONGEST_LINE >> 20} MiB. "
                "Look for a double quote that is never closed."
            )
        if any(map(str.strip, lines[:end])):
            yield done, lines[:end]
            done, lines = done + end, lines[end:]


def _pieces(path: StrPath, encoding: str) -> Iterator[str]:
    """Yield whole lines, and last of all an empty string."""
    with unpacked(path) as stream:
        reader = TextIOWrapper(stream, encoding)
        while text := reader.read(BLOCK) + (rest := reader.readline(LONGEST_LINE)):
            if len(rest) == LONGEST_LINE:
                raise HiernumError(f"{path} has a line of over {LONGEST_LINE >> 20} MiB. Split it.")
            yield text
    yield ""


def _safe_end(lines: list[str], separator: str, least: int) -> int:
    """Return how many lines surely hold whole records and end in a filled one.

    The last record may go on in the next block, so it is held back. Return 0 if under `least` are left.
    """
    if not separator:
        return next((end for end in range(len(lines), 0, -1) if lines[end - 1].strip()), 0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    ends = [reader.line_num for row in reader if "".join(row).strip()]
    return ends[-2] if len(ends) > least else 0
