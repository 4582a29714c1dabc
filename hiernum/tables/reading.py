"""Reading a user's file or object, in any format, into a `Table`."""

from os import PathLike

from hiernum.common.files import StrPath, decode, ending, read_bytes
from hiernum.errors import HiernumError
from hiernum.tables.delimited import read_delimited, split_lines
from hiernum.tables.records import looks_like_json, read_json, read_object, read_parquet
from hiernum.tables.table import HeaderTest, NoTableError, Table, lay_out
from hiernum.tables.workbook import is_workbook, read_workbook

SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
JSON_LINES = (".jsonl", ".ndjson")


def text_of(data: bytes, path: StrPath) -> str | None:
    """Decode a file's bytes, or return None for a workbook or a Parquet file."""
    if is_workbook(data) or is_parquet(data):
        return None
    try:
        text = decode(data, path)
    except HiernumError as error:
        raise NoTableError(str(error)) from error
    check_text(text, path)
    return text


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data


def check_text(text: str, path: StrPath, lines_before: int = 0) -> None:
    """Refuse text with a zero byte, which shows that the file is binary."""
    if "\0" in text:
        line = lines_before + text.count("\n", 0, text.index("\0")) + 1
        raise NoTableError(f"{path}, line {line}: a zero byte, which no text has. Save it as UTF-8 text.")


def open_table(source: object, is_header: HeaderTest, *, texts: bool = False, plain: bool = False) -> Table:
    """Read any table. The format is told from the content where the file's ending does not name it.

    With `texts` the table may have a single column, where an empty row is an empty text. With `plain`, a
    text file is one text a line unless its ending, or a first line of names between tabs, makes it a table.
    """
    if not isinstance(source, str | PathLike):
        return read_object(source)
    data = read_bytes(source)
    return parse_table(data, text_of(data, source), source, is_header, texts=texts, plain=plain)


def parse_table(
    data: bytes,
    text: str | None,
    source: StrPath,
    is_header: HeaderTest,
    *,
    texts: bool = False,
    plain: bool = False,
) -> Table:
    """Do as `open_table` does, for a file that is already read. `text` is `text_of(data, source)`."""
    origin = str(source)
    if text is None and is_workbook(data):
        return lay_out(read_workbook(data, origin, is_header), is_header, keep_gaps=texts)
    if text is None:
        return read_parquet(data, origin)
    if holds_json(text, source):
        return read_json(text, origin)
    grid = grid_of(text, source, is_header, texts, plain)
    return lay_out(grid, is_header, keep_gaps=texts) if grid.separator else grid


def holds_json(text: str, path: StrPath) -> bool:
    return ending(path) in (".json", *JSON_LINES) or looks_like_json(text)


def grid_of(text: str, path: StrPath, is_header: HeaderTest, texts: bool, plain: bool) -> Table:
    """Split a text file into rows, a header among them. With one text a line, the result has no separator."""
    if plain and ending(path) not in SEPARATORS:
        lines = split_lines(text)
        if not (lines and "\t" in lines[0].strip() and is_header(tuple(lines[0].split("\t")), [])):
            return one_a_line(lines, str(path))
    return read_delimited(text, str(path), is_header, prose=texts)


def one_a_line(lines: list[str], origin: str, lines_before: int = 0) -> Table:
    """Make a table of one column from lines, without the blank ones at the end."""
    while lines and not lines[-1].strip():
        lines.pop()
    return Table(origin, list(zip(lines)), range(lines_before + 1, lines_before + len(lines) + 1))
