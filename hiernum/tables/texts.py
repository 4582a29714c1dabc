"""Reading one text from each row of a table, or from each line of a plain file."""

import re
from collections.abc import Sequence

from hiernum.common.files import has_header, using_encoding, using_header
from hiernum.errors import HiernumError
from hiernum.tables import cells
from hiernum.tables.cells import filled, plain_name
from hiernum.tables.headers import check_first_row, check_first_text
from hiernum.tables.reading import open_table
from hiernum.tables.table import HEAD_ROWS, HeaderTest, Row, Table, has_names, is_position, show

_TEXT = re.compile(r"texts?|sentences?|тексты?|предложени[ея]")
# These show that a row is a header, but a table often has several of them.
_OTHER = re.compile(
    r"(?:text|sentence|word|term|phrase|document|doc|content|body|abstract|passage|paragraph|mention|"
    r"question|answer|description|summary|title|headline|name|label|note|comment|review|message|tweet|"
    r"input|category|score|date)s?(?: [12ab])?|quer(?:y|ies)|слово|термин|название|описание|заголовок"
)
_NAME_IT = "Name the column with --column (column= in Python), by name or by position from 1."


def read_texts(
    source: object,
    *,
    column: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Read texts, exactly as they stand, from a table or from a plain file with one text a line.

    Where there is a single column, a blank line before the last text is an empty text, so that results line
    up with the file. In a wider table, rows with nothing in them are skipped.

    Args:
        source: A path, a Dataset, a DataFrame, a dict of columns, or a sequence of texts, tuples or dicts.
        column: The column of texts, by name or by position from 1. None finds it by name or content.
        header: Whether the first row is a header, where its names do not show that.
        encoding: The encoding of a file that is not UTF-8.
    """
    with using_encoding(encoding), using_header(header):
        table = open_table(source, header_test(column), texts=True, plain=column is None)
        return texts_in(table, column_of(table, column))


def header_test(column: str | int | None) -> HeaderTest:
    """Return a test that passes a row with the chosen column's name, or with usual names of columns."""
    wanted = [] if column is None else [column]
    return lambda row, below: has_names(row, wanted) or _is_header(row, below)


def column_of(table: Table, column: str | int | None) -> int:
    """Return the index of the column of texts. Refuse a table that is empty or ambiguous."""
    if not table.rows:
        raise HiernumError(
            f"{table.origin} has no texts. Give one text a line, or a table with a text column."
        )
    if column is None or is_position(column):
        if table.has_one_column:
            check_first_text(table)
        check_first_row(table, suspect=are_known_names(table.rows[0]))
    index = _find_column(table) if column is None else table.locate(column)
    if column is None:
        _check_commas(table, index)
    if table.width > 1 and len(table.rows) > 1 and not any(texts_in(table, index)):
        raise HiernumError(f"{table.origin}: column {table.name(index)!r} is empty. Fill in its texts.")
    return index


def names_column(table: Table, column: str | int | None) -> bool:
    """Tell whether a file's first rows settle its column of texts, whatever the later ones hold."""
    if table.header is None:
        return table.width == 1
    if column is None:
        found = [i for i, cell in enumerate(table.header) if _TEXT.fullmatch(plain_name(cell))]
    else:
        found = [i for i, cell in enumerate(table.header) if has_names((cell,), [column])]
    return len(found) == 1 and bool(filled(table.sample[found[0]]))


def texts_in(table: Table, index: int) -> list[str]:
    """Return a column's texts, and refuse a row that ends before that column."""
    texts = table.column(index)
    if index and not all(texts):
        for row, found in enumerate(table.rows):
            if filled(found) and len(found) <= index:
                raise HiernumError(
                    f"{table.where(row)} ends before column {table.name(index)!r}: {show(found)}. "
                    "Complete the row, or put double quotes around a text that has a line break."
                )
    return texts


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    names = [plain_name(cell) for cell in filled(row)]
    if not names or any(map(cells.is_number, row)):
        return False
    ids = [name for name in names if name and cells.is_id_name(name) and name != "no"]
    known = [name for name in names if _TEXT.fullmatch(name) or _OTHER.fullmatch(name)] + ids
    if len(names) == 1:
        # A title has one cell too, but wider rows below it.
        alone = 2 * sum(len(filled(other)) > 1 for other in below) <= len(below)
        if _TEXT.fullmatch(names[0]):
            return alone or not row[0] or names[0] in ("text", "sentence")
        # Above other words, `note` may be one more word.
        is_clear = has_header.get() is not False and cells.holds_phrases(filled(list(map("".join, below))))
        return bool(known) and not ids and ((alone and is_clear) or not row[0])
    unknown = [name for name in names if name not in known]
    sure = bool(ids) or any(map(_TEXT.fullmatch, names))
    short = all(len(name.split()) <= 4 for name in unknown)
    return short and (len(known) > 1 or (sure and not any(map(str.isdigit, "".join(unknown)))))


def are_known_names(row: Row) -> bool:
    """Tell whether every filled cell ends in a word that often names a column, as `ticket text` does."""
    ends = [plain_name(cell).rpartition(" ")[2] for cell in filled(row)]
    return all(_TEXT.fullmatch(end) or _OTHER.fullmatch(end) for end in ends)


def _check_commas(table: Table, index: int) -> None:
    """Refuse to split texts at a comma between digits, as in `weighs 1,5` and `1,200 people came`."""
    if table.header or table.separator != "," or table.has_one_column:
        return
    head = table.rows[:HEAD_ROWS]
    for comma in range(max(index - 1, 0), index + 1):
        joined = [
            place
            for place, row in enumerate(head)
            if len(row) > comma + 1 and row[comma][-1:].isdigit() and row[comma + 1][:1].isdigit()
        ]
        if 2 * len(joined) >= len(head):
            raise HiernumError(
                f"{table.where(joined[0])} may be one text or several cells: "
                f"{','.join(head[joined[0]])!r:.80}. If they are cells, give --column {index + 1} "
                "(column= in Python); if each line is one text, give the file the ending .txt."
            )


def _find_column(table: Table) -> int:
    """Find the column called `text` or `sentence`, else the only one that holds no ids or numbers."""
    header = table.header or ()
    found = [i for i, cell in enumerate(header) if _TEXT.fullmatch(plain_name(cell))]
    if not found:
        found = [i for i, column in enumerate(table.sample) if filled(column)] or [0]
    if len(found) > 1:
        ids = {i for i, cell in enumerate(header) if cell.strip() and cells.is_id_name(cell)}
        found = [i for i in found if i not in ids and not cells.holds_numbers(table.sample[i])]
    if len(found) > 1:
        found = [i for i in found if not cells.holds_codes(table.sample[i])]
    if len(found) != 1:
        plain = " If each line is one text, give the file the ending .txt." if table.separator else ""
        raise HiernumError(
            f"{table.origin}: cannot tell which column holds the texts. {table.describe()}. {_NAME_IT}{plain}"
        )
    return found[0]
