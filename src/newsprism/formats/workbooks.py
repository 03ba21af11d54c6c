"""Read every sheet of an xlsx workbook that has a header."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice

from newsprism.errors import InputError
from newsprism.formats.limits import MAX_BYTES, MAX_SHEET_CELLS, check_expansion, check_size
from newsprism.formats.record import Record
from newsprism.formats.sources import Source
from newsprism.formats.tables import ROWS_SEARCHED_FOR_HEADER, IsHeader, NoHeader, under_header

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,8})"[^>/]*>')
_LONG_NUMBER = re.compile(rb'<c ([^>/]*?)(?: t="n")?>(<v>\d{16,}</v>)')


def workbook_records(source: Source, is_header: IsHeader) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(_vetted(source.whole("workbook")))
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"it is not a readable workbook ({error})") from error
    read_any = False
    for name, rows in sheets.items():
        headers = [
            (sum(cell != "" for cell in row) == 1, number)
            for number, row in enumerate(rows[:ROWS_SEARCHED_FOR_HEADER])
            if is_header([str(cell) for cell in row])
        ]
        if headers:
            read_any = True
            numbered = islice(enumerate(rows, 1), min(headers)[1], None)
            yield from under_header(f"{source.name}[{name}]", numbered, complete_rows=False)
    if not read_any:
        raise NoHeader(next((", ".join(map(str, rows[0])) for rows in sheets.values() if rows), ""))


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
