"""Read the sheets of a workbook."""

import io
import re
import zipfile
import zlib
from itertools import islice
from typing import Any, NamedTuple

from newsprism.errors import InputError
from newsprism.formats.isolation import isolated
from newsprism.formats.limits import MAX_BYTES, MAX_SHEET_CELLS, check_expansion, check_size
from newsprism.formats.record import Record
from newsprism.formats.sources import Source
from newsprism.formats.tables import ROWS_SEARCHED_FOR_HEADER, IsHeader, likely_header, under_header

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,8})"[^>/]*>')
_LONG_NUMBER = re.compile(rb'<c ([^>/]*?)(?: t="n")?>(<v>\d{16,}</v>)')
# The other kinds cannot be vetted for their area beforehand.
_OLDER = """
from python_calamine import CalamineWorkbook, SheetVisibleEnum
book, result = CalamineWorkbook.from_filelike(content), []
for one in book.sheets_metadata:
    rows = book.get_sheet_by_name(one.name).to_python(skip_empty_area=False)
    result.append((one.name, one.visible != SheetVisibleEnum.Visible, rows))
"""


class Sheet(NamedTuple):
    name: str
    hidden: bool
    first_row: str
    headed: bool
    records: list[Record]


def read_sheets(source: Source, is_header: IsHeader, any_header: bool) -> list[Sheet]:
    packed = source.whole("workbook")
    is_xlsx = packed.startswith(b"PK") and b"xl/workbook.xml" in packed
    tables = _xlsx_tables(packed) if is_xlsx else isolated(_OLDER, packed, "workbook")
    sheets = []
    for title, hidden, rows in tables:
        name, top = f"{source.name}[{title}]", rows[:ROWS_SEARCHED_FOR_HEADER]
        headers = [
            (sum(cell != "" for cell in row) == 1, number)
            for number, row in enumerate(top)
            if is_header([str(cell) for cell in row])
        ]
        header = min(headers)[1] if headers else likely_header(top) if any_header else None
        numbered = [] if header is None else islice(enumerate(rows, 1), header, None)
        records = list(
            under_header(((f"{name}:{number}", row) for number, row in numbered), complete_rows=False)
        )
        first_row = next((", ".join(map(str, row)) for row in top if any(row)), "")
        sheets.append(Sheet(name, hidden, first_row, header is not None, records))
    return sheets


def _xlsx_tables(packed: bytes) -> list[tuple[str, bool, list[list[Any]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(_vetted(packed))
        return [
            (
                one.name,
                one.visible != SheetVisibleEnum.Visible,
                book.get_sheet_by_name(one.name).to_python(skip_empty_area=False),
            )
            for one in book.sheets_metadata
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"it is not a readable workbook ({error})") from error


def _vetted(packed: bytes) -> io.BytesIO:
    """The workbook within its limits, with long whole numbers as text: as floats they would lose digits."""
    vetted = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(packed)) as given, zipfile.ZipFile(vetted, "w") as copy:
        parts = [part for part in given.infolist() if "/media/" not in part.filename]
        size = sum(part.file_size for part in parts)
        check_expansion(len(packed), size)
        check_size(size, MAX_BYTES["workbook"], "workbook, unpacked,")
        for part in parts:
            content = given.read(part)
            if "worksheets/" in part.filename:
                _check_area(content)
                content = _LONG_NUMBER.sub(
                    lambda cell: cell[0] if b't="' in cell[1] else b'<c %b t="str">%b' % cell.groups(),
                    content,
                )
            copy.writestr(part.filename, content)
    vetted.seek(0)
    return vetted


def _check_area(sheet: bytes) -> None:
    """The reader fills in every cell up to the furthest one."""
    rows, columns = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        columns.add(cell[1])
    widths = (sum((letter - 64) * 26**i for i, letter in enumerate(reversed(name))) for name in columns)
    if (area := rows * max(widths, default=0)) > MAX_SHEET_CELLS:
        raise InputError(f"a sheet spans {area:,} cells, and the limit is {MAX_SHEET_CELLS:,}")
