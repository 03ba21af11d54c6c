"""Read CSV and its kin as numbered records, from a header that may lie under a title."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.limits import MAX_ROW_CHARACTERS
from newsprism.formats.record import NOT_DECODED, Record, has_undecoded_bytes
from newsprism.formats.sources import Source

IsHeader = Callable[[Sequence[str]], bool]
NumberedRows = Iterable[tuple[int, list[Any] | str]]

ROWS_SEARCHED_FOR_HEADER = 30
_SEPARATORS = ",\t;|"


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


def table_records(source: Source, is_header: IsHeader, encoding: str | None) -> Iterator[Record]:
    lines = source.lines(encoding)
    top = list(islice(lines, ROWS_SEARCHED_FOR_HEADER))
    if not (first := next(filter(str.strip, top), None)):
        return
    if not (found := find_separator(top, is_header)):
        raise NoHeader(first)
    start, separator = found
    whole = (line for line in chain(top[start:], lines) if not source.damage or line[-1:] in "\r\n")
    yield from under_header(source.name, _rows(whole, start + 1, separator), complete_rows=True)


def _rows(lines: Iterator[str], number: int, separator: str) -> NumberedRows:
    """Each row's line and cells, or its fault. After a stray quotation mark, reading resumes a line later."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    again: deque[str] = deque()
    taken: list[str] = []

    def supply() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    width = None
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(supply(), delimiter=separator, skipinitialspace=True, strict=True), None)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split(separator)
            row: list[str] | str = cells
            if len(cells) != width or any(cell.count('"') % 2 for cell in cells):
                row = f"its quotation marks do not pair up ({error})"
        else:
            if cells is None:
                return
            row, width = _unpadded(cells, taken, separator), width or len(cells)
        if len(taken[0]) > MAX_ROW_CHARACTERS:
            row = f"the line is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
        yield number, NOT_DECODED if any(map(has_undecoded_bytes, taken)) else row
        number += len(taken)


def _unpadded(cells: list[str], lines: list[str], separator: str) -> list[str]:
    """The reader drops the spaces before a value. One that was typed between spaces loses the rest too."""
    if not any(cell.endswith(" ") for cell in cells):
        return cells
    padded = {
        part.lstrip(" ") for line in lines for part in line.rstrip("\r\n").split(separator) if part[:1] == " "
    }
    return [cell.rstrip(" ") if cell in padded else cell for cell in cells]


def under_header(name: str, rows: NumberedRows, complete_rows: bool) -> Iterator[Record]:
    header: list[str] = []
    for number, cells in rows:
        where = f"{name}:{number}"
        if isinstance(cells, str):
            if not header:
                raise InputError(f"its header cannot be read: {cells}")
            yield Record(where, {}, cells)
        elif not header:
            header = [str(cell).strip() for cell in cells]
            if repeated := [column for column, count in Counter(header).items() if column and count > 1]:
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
