"""The texts of a file of any size, a block at a time. The first block settles its layout."""

import csv
import json
from collections.abc import Iterator
from dataclasses import replace
from io import TextIOWrapper

from hiernum.errors import HiernumError
from hiernum.files import StrPath, encoding_error, unpacked
from hiernum.tables.delimited import read_delimited, split_lines
from hiernum.tables.reading import check_text, ending, grid_of, holds_json, is_parquet, one_a_line
from hiernum.tables.records import is_json, parquet_tables, read_json_lines
from hiernum.tables.table import Table, lay_out, tidy
from hiernum.tables.texts import column_of, header_test, read_texts, texts_in
from hiernum.tables.workbook import is_workbook

BLOCK = 4 << 20
LONGEST_LINE = 256 << 20


def stream_texts(path: StrPath, *, column: str | int | None = None) -> Iterator[list[str]]:
    """`read_texts` in parts. A workbook, and JSON that is not one record a line, are read whole."""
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
        # The keys of JSON records may come in any order.
        yield texts_in(table, index if table.header == first.header else table.locate(first.name(index)))


def _is_one_document(head: bytes, path: StrPath) -> bool:
    line, _, rest = head.decode(json.detect_encoding(head), "replace").lstrip().partition("\n")
    opens = ending(path) == ".json" or line.strip() in ("[", "{", "[{") or (line[:1] in "[{" and not rest)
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
        end = _safe_end(lines, separator) if text else len(lines)
        block = "\n".join(lines[:end]) + "\n"
        if not block.strip():
            continue
        if has_json:
            table = read_json_lines(lines[:end], origin, done)
        elif not separator:
            table = one_a_line(lines[:end], origin, done)
        elif first is None:
            table = first = lay_out(grid_of(block, path, is_header, True, plain), is_header, keep_gaps=True)
        else:
            grid = read_delimited(block, origin, is_header, separator=separator)
            table = tidy(replace(grid, lines=[done + n for n in grid.lines], header=first.header), first)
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
            raise encoding_error(path, line, ord(text[error.start]) & 0xFF) from error
        except UnicodeDecodeError as error:
            raise HiernumError(
                f"{path} is damaged after line {count}: {error.reason}. Save it again."
            ) from error
    yield ""


def _safe_end(lines: list[str], separator: str | None) -> int:
    """After the last record that has a text and is surely whole. Empty ones count only if a text follows."""
    if not separator:
        return next((end for end in range(len(lines), 0, -1) if lines[end - 1].strip()), 0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ends = [reader.line_num for row in reader if "".join(row).strip()]
    # A quote that stays open over a whole block is a stray one.
    return ends[-2] if len(ends) > 1 else len(lines) * (sum(map(len, lines)) > 2 * BLOCK)
