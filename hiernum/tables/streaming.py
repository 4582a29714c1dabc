"""The texts of a file of any size, a block at a time. The first block settles its layout."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from io import TextIOWrapper

from hiernum.errors import HiernumError
from hiernum.files import StrPath, unpacked, user_path
from hiernum.tables.delimited import never_quotes, split_lines, split_table
from hiernum.tables.reading import check_text, ending, grid_of, holds_json, is_parquet, one_a_line
from hiernum.tables.records import is_json, parquet_tables, read_json_lines
from hiernum.tables.table import HEAD_ROWS, Table, lay_out, tidy
from hiernum.tables.texts import column_of, header_test, read_texts, texts_in
from hiernum.tables.workbook import is_workbook

BLOCK = 4 << 20
LONGEST_LINE = 256 << 20
_OPENING = re.compile(r'[{[]+\s*$|\[\s*\{\s*"')


def stream_texts(path: StrPath, *, column: str | int | None = None) -> Iterator[list[str]]:
    """`read_texts` in parts. A pipe, a workbook, and JSON that is not one record a line, are read whole."""
    head = b""
    if user_path(path).is_file():
        with unpacked(path) as stream:
            head = stream.read(BLOCK)
    if len(head) < BLOCK or is_workbook(head) or _is_one_document(head, path):
        yield read_texts(path, column=column)
        return
    tables = (
        parquet_tables(path) if is_parquet(head) else _text_tables(path, json.detect_encoding(head), column)
    )
    first = next(tables, None) or Table(str(path), [], [])
    index = column_of(first, column)
    yield texts_in(first, index)
    for table in tables:
        if table.header == first.header:
            yield texts_in(table, index)
        # The keys of JSON records may come in any order, or be left out.
        elif table.header and first.header and first.header[index] not in table.header:
            yield [""] * len(table.rows)
        else:
            yield texts_in(table, table.locate(first.name(index)))


def _is_one_document(head: bytes, path: StrPath) -> bool:
    line, _, rest = head.decode(json.detect_encoding(head), "replace").lstrip().partition("\n")
    opens = ending(path) == ".json" or bool(_OPENING.match(line)) or (line[:1] in "[{" and not rest)
    return opens and not (rest and is_json(line))


def _text_tables(path: StrPath, encoding: str, column: str | int | None) -> Iterator[Table]:
    origin, is_header, plain = str(path), header_test(column), column is None
    first, separator, has_json = None, None, False
    done = 0
    lines: list[str] = []
    for text in _pieces(path, encoding):
        check_text(text, path, done + len(lines))
        lines += split_lines(text)
        if separator is None and text.strip():
            has_json = holds_json(text, path)
            separator = "" if has_json else grid_of(text, path, is_header, True, plain).separator
        end = _safe_end(lines, separator, 1 if first else HEAD_ROWS) if text else len(lines)
        if not end and sum(map(len, lines)) > LONGEST_LINE:
            raise HiernumError(
                f"{path}, line {done + 1}: the next rows take over {LONGEST_LINE >> 20} MiB. "
                "Look for a double quote that is never closed."
            )
        block = "\n".join(lines[:end]) + "\n"
        if not block.strip():
            continue
        if has_json:
            table = read_json_lines(lines[:end], origin, done)
        elif not separator:
            table = one_a_line(lines[:end], origin, done)
        elif first is None:
            table = first = lay_out(grid_of(block, path, is_header, True, plain), is_header, keep_gaps=True)
            # The file's first line, and any stray quote, tell how all of it is quoted.
            opening = "" if lines[0].count('"') % 2 else lines[0]
            literal = never_quotes(lines[:end], separator)
        else:
            literal = literal or never_quotes([opening, *lines[:end]], separator)
            grid = split_table([opening, *lines[:end]], origin, separator, literal=literal).start_at(
                1, first.header
            )
            table = tidy(replace(grid, lines=[done + n - 1 for n in grid.lines]), first)
        yield table
        done, lines = done + end, lines[end:]


def _pieces(path: StrPath, encoding: str) -> Iterator[str]:
    """Whole lines, and last of all an empty string."""
    with unpacked(path) as stream:
        # A bad byte is let through, to be found with the number of its line.
        reader, count = TextIOWrapper(stream, encoding, "surrogateescape" if "8" in encoding else "strict"), 0
        try:
            while text := reader.read(BLOCK) + (rest := reader.readline(LONGEST_LINE)):
                if len(rest) == LONGEST_LINE:
                    raise HiernumError(f"{path} has a line of over {LONGEST_LINE >> 20} MiB. Split it.")
                text.encode()
                yield text
                count += text.count("\n")
        except UnicodeEncodeError as error:
            line = count + text.count("\n", 0, error.start) + 1
            raise HiernumError(f"{path}, line {line}: the encoding is not UTF-8.") from error
        except UnicodeDecodeError as error:
            raise HiernumError(
                f"{path} is damaged after line {count}: {error.reason}. Save it again."
            ) from error
    yield ""


def _safe_end(lines: list[str], separator: str | None, least: int) -> int:
    """After the last record that has a text and is surely whole, if there are `least` of them."""
    if not separator:
        return next((end for end in range(len(lines), 0, -1) if lines[end - 1].strip()), 0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ends = [reader.line_num for row in reader if "".join(row).strip()]
    return ends[-2] if len(ends) > least else 0
