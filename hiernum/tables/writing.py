"""Writing a table so that a spreadsheet neither runs its texts as formulas nor changes them."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from numbers import Integral, Real
from typing import Any

from hiernum.common.files import StrPath, ending
from hiernum.common.outputs import writing_bytes
from hiernum.errors import HiernumError, well_formed
from hiernum.tables.cells import FORMULA, is_number, to_text
from hiernum.tables.reading import JSON_LINES, SEPARATORS

Value = str | int | float | None

ENDINGS = (*SEPARATORS, ".txt", *JSON_LINES, ".json", ".xlsx", ".parquet")
_SHEET_ROWS, _CELL_LENGTH = 1_048_576, 32_767


def check_ending(path: StrPath) -> None:
    """Refuse a name that `write_table` would refuse, so that a command can do so before its work."""
    if ending(path) not in ENDINGS:
        raise HiernumError(f"Cannot write a table as {path}. End the name with one of {', '.join(ENDINGS)}.")


def write_table(
    path: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]], *, comments: Sequence[str] = ()
) -> None:
    """Write a table, whole or not at all.

    Args:
        path: The file. Its ending names the format: .csv, .tsv, .xlsx, .jsonl, .json or .parquet, gzipped if
            .gz follows.
        header: The columns' names.
        rows: The cells of each row. Numbers are written as numbers, None and NaN as empty cells, lists with
            `|` between their values, and everything else as text.
        comments: Lines to put above a delimited table, each behind a `#`.
    """
    check_ending(path)
    header = list(map(well_formed, header))
    kind, values = ending(path), [[_value(cell) for cell in row] for row in rows]
    if kind == ".xlsx":
        data = _workbook([list(header), *values], path)
    elif kind == ".parquet":
        data = _parquet(header, values)
    elif kind in (".json", *JSON_LINES):
        records = [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in values]
        text = "[\n" + ",\n".join(records) + "\n]" if kind == ".json" else "\n".join(records)
        data = f"{text}\n".encode()
    else:
        data = _delimited([list(header), *values], SEPARATORS.get(kind, "\t"))
        data = "".join(f"# {line}\n" for line in comments).encode() + data
    with writing_bytes(path) as stream:
        stream.write(data)


def _value(cell: Any) -> Value:
    if type(cell) is str:
        return well_formed(cell)
    if type(cell) in (int, bool) or cell is None:
        return cell
    if isinstance(cell, Integral):
        return cell if isinstance(cell, bool) else int(cell)
    if isinstance(cell, Real) and math.isfinite(cell):
        # Through its text, so that the float32 0.1 is not written as 0.10000000149.
        return float(str(cell))
    return None if cell != cell else well_formed(to_text(cell))


def _delimited(rows: list[list[Value]], separator: str) -> bytes:
    """Encode rows as CSV or TSV, with an apostrophe before each text that a spreadsheet would run."""
    guarded = [
        [
            f"'{cell}" if type(cell) is str and FORMULA.match(cell) and not is_number(cell) else cell
            for cell in row
        ]
        for row in rows
    ]
    # Quoting every text keeps leading spaces, and shows that a quote across lines is not a stray one.
    careful = any(type(c) is str and (c[:1] == " " or "\n" in c or "\r" in c) for row in rows for c in row)
    stream = StringIO()
    csv.writer(
        stream,
        delimiter=separator,
        lineterminator="\n",
        quoting=csv.QUOTE_NONNUMERIC if careful else csv.QUOTE_MINIMAL,
    ).writerows(guarded)
    text = stream.getvalue()
    # Excel takes a CSV file for UTF-8 only if it has a byte-order mark.
    return text.encode("utf-8-sig" if separator == "," and not text.isascii() else "utf-8")


def _workbook(rows: list[list[Value]], path: StrPath) -> bytes:
    from xlsxwriter import Workbook

    longest = max((len(cell) for row in rows for cell in row if isinstance(cell, str)), default=0)
    if len(rows) > _SHEET_ROWS or longest > _CELL_LENGTH:
        raise HiernumError(
            f"Cannot write {path}: a sheet holds {_SHEET_ROWS:,} rows and {_CELL_LENGTH:,} characters "
            f"a cell, and the table has {len(rows):,} and {longest:,}. Write it as .tsv or .parquet."
        )
    stream = BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write(i, j, cell)
                elif cell:
                    sheet.write_string(i, j, cell, as_text)
    return stream.getvalue()


def _parquet(header: Sequence[str], rows: list[list[Value]]) -> bytes:
    import pyarrow
    from pyarrow import parquet

    columns = [[row[index] for row in rows] for index in range(len(header))]
    columns = [list(map(to_text, c)) if any(isinstance(v, str) for v in c) else c for c in columns]
    stream = BytesIO()
    parquet.write_table(pyarrow.table(columns, names=list(header)), stream)
    return stream.getvalue()
