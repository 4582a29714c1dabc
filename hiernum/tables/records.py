"""Reading data that names its own columns: JSON, Parquet, and tables held in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from hiernum.common.checks import check_ordered
from hiernum.common.files import StrPath, broken_character, unpacked
from hiernum.errors import HiernumError
from hiernum.tables.cells import to_text
from hiernum.tables.delimited import split_lines
from hiernum.tables.table import Table

_PARQUET_ROWS = 16384
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Numbers stay as they were written, so that an id such as 1.10 is not changed.
_parse = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


def looks_like_json(text: str) -> bool:
    """Tell whether the text or its first line is an object or array. A sentence may start with `[1]`."""
    text = text.lstrip()
    return text.startswith(("{", "[")) and (is_json(text.partition("\n")[0]) or is_json(text))


def is_json(text: str) -> bool:
    try:
        return _parse(text) is not None
    except (ValueError, RecursionError):
        return False


def read_json(text: str, origin: str) -> Table:
    """Read JSON Lines, one JSON array, or one object of columns."""
    lines = split_lines(text)
    written = list(islice(filter(str.strip, lines), 2))
    if len(written) > 1 and is_json(written[0]):
        return read_json_lines(lines, origin)
    whole = _load(text, origin, 1) if written else []
    if isinstance(whole, dict) and len(whole) == 1 and isinstance(only := next(iter(whole.values())), list):
        whole = only
    if isinstance(whole, dict) and all(isinstance(value, list) for value in whole.values()):
        return _from_columns(whole, origin)
    items = whole if isinstance(whole, list) else [whole]
    return _from_items(items, origin, range(1, len(items) + 1), "item")


def read_json_lines(lines: list[str], origin: str, lines_before: int = 0) -> Table:
    written = {number: line for number, line in enumerate(lines, lines_before + 1) if line.strip()}
    return _from_items([_load(line, origin, n) for n, line in written.items()], origin, list(written), "line")


def _load(text: str, origin: str, line: int) -> Any:
    try:
        return _parse(text)
    except json.JSONDecodeError as error:
        raise HiernumError(
            f"{origin}, line {line + error.lineno - 1}, column {error.colno}: not valid JSON ({error.msg}). "
            "Expected one JSON object a line, or one array of them. Correct that place."
        ) from error
    except RecursionError as error:
        raise HiernumError(f"{origin}, line {line}: the JSON nests too deeply. Give flat records.") from error


def read_parquet(data: bytes, origin: str) -> Table:
    from pyarrow import BufferReader

    with _parquet(BufferReader(data), origin) as file:
        return _from_columns(file.read().to_pydict(), origin)


def parquet_tables(path: StrPath) -> Iterator[Table]:
    """Yield a Parquet file's rows in batches."""
    with unpacked(path) as stream, _parquet(stream, str(path)) as file:
        for batch in file.iter_batches(_PARQUET_ROWS):
            yield _from_columns(batch.to_pydict(), str(path))


@contextmanager
def _parquet(stream: Any, origin: str) -> Iterator[Any]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        yield ParquetFile(stream)
    except (ArrowException, OSError) as error:
        raise HiernumError(f"{origin} is a damaged Parquet file ({error}). Fetch it again.") from error


def read_object(source: Any) -> Table:
    """Read a Dataset, a data frame, a dict of columns, or a sequence of tuples, dicts or texts."""
    origin = f"The {type(source).__name__}"
    if isinstance(source, Mapping):
        if any(isinstance(value, str) or hasattr(value, "features") for value in source.values()):
            raise HiernumError(
                f"{origin} holds {', '.join(map(repr, source))}, which are not columns. "
                "Give one split of a dataset, or a list of rows."
            )
        return _from_columns(source, origin)
    if hasattr(source, "features") and hasattr(source, "__len__"):
        columns = source.with_format(None)[:]
        for name, feature in source.features.items():
            # Three or more classes, such as entailment, neutral and contradiction, are not a scale.
            if len(classes := getattr(feature, "names", ())) > 2 or "entailment" in classes:
                columns[name] = [dict(enumerate(classes)).get(value) for value in columns[name]]
        return _from_columns(columns, origin)
    if hasattr(source, "columns") and hasattr(source, "isna"):
        source = source.astype(object).where(source.notna(), None)
        return _from_columns({name: column.tolist() for name, column in source.items()}, origin)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise HiernumError(f"Expected a path, a Dataset, a DataFrame or a list of rows, not {source!r:.60}.")
    check_ordered(rows=source)
    items = list(source)
    return _from_items(items, origin, range(1, len(items) + 1), "item")


def _from_columns(
    columns: Mapping[Any, Iterable[object]], origin: str, lines: Sequence[int] = (), unit: str = "row"
) -> Table:
    cells = [[v if type(v) is str else to_text(v) for v in column] for column in columns.values()]
    if len(set(map(len, cells))) > 1:
        sizes = ", ".join(f"{name!r} has {len(column)}" for name, column in zip(columns, cells, strict=True))
        raise HiernumError(f"{origin} has columns of different lengths: {sizes}. Make them the same.")
    rows, header = list(zip(*cells, strict=True)), tuple(map(str, columns))
    numbered = header == tuple(map(str, range(len(header))))
    return _checked(Table(origin, rows, lines or range(1, len(rows) + 1), unit, None if numbered else header))


def _from_items(items: list[Any], origin: str, lines: Sequence[int], unit: str) -> Table:
    items = [item._asdict() if hasattr(item, "_asdict") else item for item in items]
    records = [type(item) is dict or isinstance(item, Mapping) for item in items]
    if not any(records):
        cells = (
            item if isinstance(item, Iterable) and not isinstance(item, str) else [item] for item in items
        )
        return _checked(Table(origin, [tuple(map(to_text, row)) for row in cells], lines, unit))
    if not all(records):
        odd = records.index(False)
        raise HiernumError(
            f"{origin}, {unit} {lines[odd]}: expected named values like the others, "
            f"not {items[odd]!r:.60}. Correct or delete it."
        )
    keys = dict.fromkeys(chain.from_iterable(items))
    return _from_columns({key: [item.get(key) for item in items] for key in keys}, origin, lines, unit)


def _checked(table: Table) -> Table:
    """Refuse a lone surrogate, which JSON and Python can hold and which no tokenizer or writer takes."""
    for row, cells in enumerate([table.header or (), *table.rows], -1):
        if not (text := "".join(cells)).isascii() and (found := _SURROGATE.search(text)):
            raise broken_character(table.where(row) if row >= 0 else f"{table.origin}, the header", found[0])
    return table
