"""Read JSON, JSON Lines, CSV and spreadsheets as numbered records. A bad row costs only itself."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from newsprism.errors import InputError
from newsprism.files.sources import Source, format_of

IsHeader = Callable[[Sequence[str]], bool]

_SEPARATORS = ",\t;|"
_ROWS_SEARCHED_FOR_HEADER = 30
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LIST_KEYS = ("articles", "items", "results", "data", "rows", "pairs")


class Record(NamedTuple):
    where: str
    fields: dict[str, Any]
    fault: str | None = None


def detect_format(source: Source, is_header: IsHeader, encoding: str | None = None) -> str:
    """The format that the extension names; for standard input and plain text, what the content shows."""
    named = format_of(source.path)
    if named not in (None, "text"):
        return named
    opening = source.data[:400].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if re.match(rb'\{\s*"|\[\s*[{\]]', opening):
        return "json"
    if re.match(rb"(?i)<(!doctype|html|head|\?xml|!--)", opening):
        return "page"
    if opening.startswith(b"PK\x03\x04"):
        return "workbook"
    found = _find_separator(
        _lines(source.text(encoding))[:3], lambda cells: len(cells) > 1 and is_header(cells)
    )
    return "table" if found else "text"


def read_records(
    source: Source, kind: str, is_header: IsHeader, encoding: str | None = None
) -> Iterator[Record]:
    if not source.data.strip():
        return iter(())
    if kind == "workbook":
        return _workbook_records(source, is_header)
    if kind == "table":
        return _table_records(source, is_header, encoding)
    text = source.data.decode(encoding or json.detect_encoding(source.data), "surrogateescape")
    one_per_line = re.match(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\S", text)
    if one_per_line or (kind == "jsonl" and not re.match(r"\s*(\[\s*\{|\{\s*\n)", text)):
        return _json_lines(source.name, text)
    return _json_document(source.name, text)


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _json_record(where: str, value: Any, spelled: str = "") -> Record:
    if re.search("[\udc80-\udcff]", spelled):
        return Record(where, {}, "it is not valid UTF-8; name the file's encoding with --encoding")
    return Record(where, value) if isinstance(value, dict) else Record(where, {}, "it is not a JSON object")


def _json_fault(where: str, error: Exception) -> Record:
    cause = (
        f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "past a limit"
    )
    return Record(where, {}, f"it is not valid JSON ({cause})")


def _json_lines(name: str, text: str) -> Iterator[Record]:
    for number, line in enumerate(_lines(text), 1):
        if line.strip():
            try:
                yield _json_record(f"{name}:{number}", json.loads(line, strict=False), line)
            except (ValueError, RecursionError) as error:
                yield _json_fault(f"{name}:{number}", error)


def _json_document(name: str, text: str) -> Iterator[Record]:
    """Decode an array item by item, so that each has its line and a broken tail spares the rest."""
    decoder = json.JSONDecoder(strict=False)
    in_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_array else 0
    line, counted = 1, 0
    while True:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        if in_array and text.startswith("]", position):
            position, in_array = position + 1, False
            continue
        if position == len(text) and not in_array:
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            fault = _json_fault(f"{name}:{getattr(error, 'lineno', line)}", error)
            yield fault._replace(fault=f"{fault.fault}, and the file cannot be read beyond it")
            return
        record = _json_record(f"{name}:{line}", value, text[counted:position])
        wrapped = next((key for key in _LIST_KEYS if isinstance(record.fields.get(key), list)), None)
        if wrapped and not in_array and "text" not in value:
            for number, item in enumerate(value[wrapped], 1):
                yield _json_record(f"{name}, item {number} of {wrapped!r}", item)
        else:
            yield record


def _find_separator(lines: list[str], is_header: IsHeader) -> tuple[int, str] | None:
    """The line of the header, and the separator that gives it the most cells."""
    found = []
    for number, line in enumerate(lines[:_ROWS_SEARCHED_FOR_HEADER]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])
            if is_header(cells):
                found.append((-sum(map(bool, cells)), number, _SEPARATORS.index(separator)))
        # A title such as "Headlines" above a wider header must not pass for a header itself.
        if found and min(found)[0] < -1:
            break
    return (min(found)[1], _SEPARATORS[min(found)[2]]) if found else None


def _table_records(source: Source, is_header: IsHeader, encoding: str | None) -> Iterator[Record]:
    csv.field_size_limit(2**31 - 1)
    lines = _lines(source.text(encoding))
    found = _find_separator(lines, is_header)
    if found is None:
        raise _no_header(next((line for line in lines if line.strip()), ""))
    start, separator = found
    rows = _csv_rows(lines[:-1] if source.damage else lines, start, separator)
    yield from _under_header(source.name, rows, complete_rows=True)


def _csv_rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[Any] | str]]:
    """Each row's line and cells, or its fault. After a stray quotation mark, reading resumes a line later."""
    width = None
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            width = width or len(cells)
            yield start + 1, cells
            start += reader.line_num
        except csv.Error as error:
            cells = lines[start].rstrip("\r\n").split(separator)
            typed_unquoted = len(cells) == width and all(cell.count('"') % 2 == 0 for cell in cells)
            yield start + 1, cells if typed_unquoted else f"its quotation marks do not pair up ({error})"
            start += 1


def _workbook_records(source: Source, is_header: IsHeader) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({error})") from error
    read_any = False
    for name, rows in sheets.items():
        headers = [
            (sum(cell != "" for cell in row) == 1, number)
            for number, row in enumerate(rows[:_ROWS_SEARCHED_FOR_HEADER])
            if is_header([str(cell) for cell in row])
        ]
        if headers:
            read_any = True
            numbered = islice(enumerate(rows, 1), min(headers)[1], None)
            yield from _under_header(f"{source.name}[{name}]", numbered, complete_rows=False)
    if not read_any:
        raise _no_header(next((", ".join(map(str, rows[0])) for rows in sheets.values() if rows), ""))


def _no_header(first_row: str) -> InputError:
    return InputError(
        f"no row names the expected columns; the first is {first_row.strip()[:120]!r}. "
        "Add a header, or say which column is which, as in --column text=Body"
    )


def _under_header(
    name: str, rows: Iterable[tuple[int, list[Any] | str]], complete_rows: bool
) -> Iterator[Record]:
    header: list[str] = []
    for number, cells in rows:
        where = f"{name}:{number}"
        if isinstance(cells, str):
            yield Record(where, {}, cells)
        elif not header:
            header = [str(cell).strip() for cell in cells]
            if repeated := {column for column in header if column and header.count(column) > 1}:
                raise InputError(f"more than one column is named {min(repeated)!r}")
        elif any(str(cell).strip() for cell in cells) and cells != header:
            if any(cells[len(header) :]) or (complete_rows and len(cells) == 1 < sum(map(bool, header))):
                yield Record(where, {}, f"it has {len(cells)} cells, and the header has {len(header)}")
            else:
                yield Record(where, dict(zip(header, cells, strict=False)))
