"""Read CSV and its kin as numbered records, from a header that may lie under a title."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.formulas import unguarded
from newsprism.formats.limits import MAX_ROW_CHARACTERS
from newsprism.formats.record import NOT_DECODED, Record, has_undecoded_bytes
from newsprism.formats.sources import Source
from newsprism.runtime.progress import log

IsHeader = Callable[[Sequence[str]], bool]
NumberedRows = Iterable[tuple[str, list[Any] | str]]
"""Where each row is, and its cells or its fault."""

ROWS_SEARCHED_FOR_HEADER = 30
_SEPARATORS = ",\t;|"
_NAME = re.compile(r"(?!.*(\d{4}|\.$|://))(?=.*[^\W\d]).{1,40}")


class NoHeader(InputError):
    def __init__(self, first_row: str) -> None:
        self.cause = f"no row names the expected columns; the first is {first_row.strip()[:120]!r}"
        super().__init__(
            f"{self.cause}. Add a header, or say which column is which, as in --column text=Body"
        )


def find_separator(lines: Iterable[str], is_header: IsHeader) -> tuple[int, str] | None:
    """The line of the header, and the separator that gives it the most cells."""
    found = []
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])
            if is_header(cells):
                found.append((-sum(map(bool, cells)), number, _SEPARATORS.index(separator)))
        # A title such as "Headlines" above a wider header must not pass for a header itself.
        if found and min(found)[0] < -1:
            break
    return (min(found)[1], _SEPARATORS[min(found)[2]]) if found else None


def likely_header(rows: Sequence[Sequence[Any]]) -> int | None:
    """The first row of short names, in whatever language, that is as wide as the row under it."""
    filled = [(number, cells) for number, row in enumerate(rows) if (cells := [c for c in row if c != ""])]
    for (number, names), (below, cells) in pairwise(filled):
        fits = len(rows[number]) == len(rows[below]) and len(names) >= max(2, len(cells) - 1)
        if fits and all(_NAME.fullmatch(str(name).strip()) for name in names):
            return number
    return None


def _likely_separator(lines: list[str]) -> tuple[int, str] | None:
    found = []
    for separator in _SEPARATORS:
        rows, starts = [], [0]
        for cells in (reader := csv.reader(lines, delimiter=separator, skipinitialspace=True)):
            rows.append(cells)
            starts.append(reader.line_num)
        if (header := likely_header(rows)) is not None:
            found.append((starts[header], -len(rows[header]), separator))
    return (min(found)[0], min(found)[2]) if found else None


def table_records(
    source: Source, is_header: IsHeader, encoding: str | None, any_header: bool
) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    lines = source.lines(encoding)
    top = list(islice(lines, ROWS_SEARCHED_FOR_HEADER))
    if not (first := next(filter(str.strip, top), None)):
        return
    found = find_separator(top, is_header)
    if not (found or any_header) or not (
        found := found or _likely_separator(top := top + list(islice(lines, 1000)))
    ):
        raise NoHeader(first)
    start, separator = found
    whole = (line for line in chain(top[start:], lines) if not source.damage or line[-1:] in "\r\n")
    yield from under_header(_rows(source.name, whole, start + 1, separator), complete_rows=True)


def _rows(name: str, lines: Iterator[str], number: int, separator: str) -> NumberedRows:
    """After a stray quotation mark, reading resumes a line later."""
    again: deque[str] = deque()
    taken: list[str] = []

    def supply() -> Iterator[str]:
        size = 0
        while size <= MAX_ROW_CHARACTERS and (line := again.popleft() if again else next(lines, "")):
            taken.append(line)
            size += len(line)
            yield line

    width = 0
    for shown in count(number):
        taken.clear()
        # A spreadsheet counts rows, and an editor lines.
        where = f"{name}:{number}: row {shown}"
        try:
            cells = next(csv.reader(supply(), delimiter=separator, skipinitialspace=True, strict=True), None)
            if len(taken) > 1 and width > 1 and all(line.count(separator) == width - 1 for line in taken):
                if separator == "\t":
                    raise csv.Error
                if width > 2:
                    log.warning("%s: a cell seems to hold whole rows; is a quotation mark astray?", where)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split(separator)
            row: list[str] | str = cells
            # Text has no tabs of its own, so between tabs a lone mark is only text.
            if len(cells) != width or (separator != "\t" and any(cell.count('"') % 2 for cell in cells)):
                row = f"its quotation marks do not pair up ({error})"
        else:
            if cells is None:
                return
            row, width = list(map(unguarded, _unpadded(cells, taken, separator))), width or len(cells)
        if len(taken[0]) > MAX_ROW_CHARACTERS:
            row = f"the line is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
        yield where, NOT_DECODED if any(map(has_undecoded_bytes, taken)) else row
        number += len(taken)


def _unpadded(cells: list[str], lines: list[str], separator: str) -> list[str]:
    """The reader drops the spaces before a value. One that was typed between spaces loses the rest too."""
    if not any(cell.endswith(" ") for cell in cells):
        return cells
    padded = {
        part.lstrip(" ") for line in lines for part in line.rstrip("\r\n").split(separator) if part[:1] == " "
    }
    return [cell.rstrip(" ") if cell in padded else cell for cell in cells]


def under_header(rows: NumberedRows, complete_rows: bool) -> Iterator[Record]:
    header: list[str] = []
    for where, cells in rows:
        if isinstance(cells, str):
            if not header:
                raise InputError(f"its header cannot be read: {cells}")
            yield Record(where, {}, cells)
        elif not header:
            header = [str(cell).strip() for cell in cells]
            if repeated := [column for column, times in Counter(header).items() if column and times > 1]:
                raise InputError(f"more than one column is named {min(repeated)!r}")
        elif any(str(cell).strip() for cell in cells) and cells != header:
            if any(cells[len(header) :]) or (complete_rows and len(cells) == 1 < sum(map(bool, header))):
                yield Record(where, {}, f"it has {len(cells)} cells, and the header has {len(header)}")
            else:
                # A column without a name is kept under its position, if it holds anything.
                named = enumerate(zip(header, cells, strict=False), 1)
                yield Record(
                    where,
                    {column or f"column {i}": cell for i, (column, cell) in named if column or cell != ""},
                )
