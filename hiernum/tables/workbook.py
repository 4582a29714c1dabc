"""Spreadsheet files: xlsx, and also xls and ods."""

import re
import zipfile
import zlib
from io import BytesIO

from hiernum.common.files import MAX_BYTES, MAX_PACKING_RATIO
from hiernum.errors import HiernumError
from hiernum.tables.cells import filled, to_text
from hiernum.tables.table import HEAD_ROWS, HeaderTest, NoTableError, Table, find_header

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ALWAYS_UNPACKED = 64 << 20
MAX_CELLS = 50_000_000
_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_ROW = re.compile(rb'row r="(\d{1,9})"[^>]*(?<!/)>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, origin: str, is_header: HeaderTest) -> Table:
    """Return the one visible sheet that holds a table. Other sheets may hold notes."""
    sheets = [sheet for sheet in _sheets(data, origin) if any(map(filled, sheet[1].rows))]
    named = [sheet for sheet in sheets if find_header(sheet[1].rows, is_header) is not None]
    wide = [sheet for sheet in sheets if any(len(filled(row)) > 1 for row in sheet[1].rows[:HEAD_ROWS])]
    found = named or wide or sheets
    if len(found) > 1:
        raise HiernumError(
            f"{origin} has a table on each of the sheets {', '.join(repr(name) for name, _ in found)}. "
            "Save the one to read as a file of its own, or hide the others."
        )
    return found[0][1] if found else Table(origin, [], [])


def _sheets(data: bytes, origin: str) -> list[tuple[str, Table]]:
    """Return the name and the cells of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    sheets = []
    try:
        if data.startswith(_ZIP):
            _check_size(data, origin)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            values = [
                [value.value if type(value) is CellError else to_text(value) for value in row]
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            # A cell merged down a column holds for each of its rows; one merged across is a title.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
                for row in values[top + 1 : bottom + 1] if left == right else ():
                    row[left : left + 1] = values[top][left : left + 1]
            rows = list(map(tuple, values))
            sheets.append((name, Table(f"{origin}, sheet {name!r}", rows, range(1, len(rows) + 1), "row")))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise NoTableError(
            f"{origin} is an archive or a damaged or locked workbook ({error}). "
            "Unpack it, or save it again as xlsx or CSV."
        ) from error
    return sheets


def _check_size(data: bytes, origin: str) -> None:
    """Refuse a workbook that would unpack, or whose sheets would spread, past the limits."""
    archive = zipfile.ZipFile(BytesIO(data))
    limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * len(data)))
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise HiernumError(
            f"{origin} unpacks to more than {limit >> 20} MiB, the limit for a workbook of its size. "
            "Save it as CSV."
        )
    # A sheet is loaded as a full rectangle, so one stray cell far away would ask for all the memory.
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        content = archive.read(name)
        far = max(_FAR_CELL.findall(content), key=lambda letters: (len(letters), letters), default=b"Z")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(far)))
        height = max(map(int, _ROW.findall(content)), default=0) if far != b"Z" else 0
        if width * height > MAX_CELLS:
            raise HiernumError(
                f"{origin} has a sheet that reaches column {far.decode()} and row {height:,}, past the "
                f"limit of {MAX_CELLS:,} cells. Delete the cells outside the table, or save it as CSV."
            )
