"""Write rows of results. A file appears whole or not at all."""

import csv
import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from newsprism.article.addresses import is_address
from newsprism.errors import InputError
from newsprism.formats.formulas import guarded
from newsprism.formats.sources import files_in, uncompressed_name

Row = Mapping[str, Any]

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def check_destination(
    path: Path, inputs: Iterable[str | Path], suffixes: Sequence[str] | None = None
) -> None:
    """Refuse, before the work is done, a path that cannot or must not be written."""
    if suffixes and uncompressed_name(path).suffix.lower() not in suffixes:
        raise InputError(f"{path}: the extension picks the format, and must be one of {', '.join(suffixes)}")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: this is not a file in a folder that can be written to")
    if path.exists() and any(
        file.exists() and file.samefile(path)
        for top in inputs
        if not is_address(top)
        for file in files_in(Path(top))
    ):
        raise InputError(f"{path} is also an input, and will not be overwritten")


@contextmanager
def whole_file(path: Path, binary: bool = False) -> Iterator[IO]:
    from xopen import xopen

    target = path.resolve()
    # A device or a pipe cannot be replaced by a file.
    draft = (
        target.with_name(f".{os.getpid()}.{target.name}") if target.is_file() or not target.exists() else path
    )
    try:
        with xopen(draft, "wb", threads=0) as stream:
            if binary:
                yield stream
            else:
                with io.TextIOWrapper(stream, "utf-8", "replace", newline="") as text:
                    yield text
        if draft != path:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from error
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)


def write_json_lines(rows: Iterable[Row], stream: IO[str]) -> None:
    for row in rows:
        # Some readers take these three for line ends.
        line = json.dumps(row, ensure_ascii=False)
        stream.write(re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def write_rows(rows: Iterable[Row], columns: Sequence[str], path: Path, settings: Row | None = None) -> None:
    """Parquet records the `settings` that made the rows."""
    suffix = uncompressed_name(path).suffix.lower()
    with whole_file(path, binary=suffix in (".xlsx", ".parquet")) as stream:
        if suffix == ".json":
            stream.write("[")
            for number, row in enumerate(rows):
                stream.write((",\n" if number else "\n") + json.dumps(row, ensure_ascii=False))
            stream.write("\n]\n")
        elif suffix in (".csv", ".tsv"):
            write_table(rows, columns, stream, "," if suffix == ".csv" else "\t")
        elif suffix == ".xlsx":
            _write_workbook(rows, columns, stream)
        elif suffix == ".parquet":
            from newsprism.formats import parquet

            parquet.write_rows(list(map(dict, rows)), columns, stream, settings or {})
        else:
            write_json_lines(rows, stream)


def write_table(rows: Iterable[Row], columns: Sequence[str], stream: IO[str], separator: str = ",") -> None:
    usual, quoting = (
        csv.writer(stream, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    # Without the byte-order mark, Excel garbles everything but English.
    stream.write("\ufeff")
    for values in chain([columns], (map(row.get, columns) for row in rows)):
        cells = [guarded(value) if isinstance(value, str) else _flat(value) for value in values]
        # Readers drop the spaces before a value that is not in quotes.
        (quoting if any(str(cell)[:1] == " " for cell in cells) else usual).writerow(cells)


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | tuple) else value


def _write_workbook(rows: Iterable[Row], columns: Sequence[str], stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(stream, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([dict(zip(columns, columns, strict=True))], rows)):
            if number > _SHEET_ROWS:
                raise InputError(
                    f"A sheet holds {_SHEET_ROWS:,} rows. Write .csv, .jsonl or .parquet instead."
                )
            for position, column in enumerate(columns):
                value = _flat(row.get(column))
                # A sheet keeps fifteen digits of a number.
                if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
                    if len(text := str(value)) > _CELL_CHARACTERS:
                        raise InputError(
                            f"Row {number}'s {column} has {len(text):,} characters, and a sheet's cell holds "
                            f"{_CELL_CHARACTERS:,}. Write .csv, .jsonl or .parquet instead."
                        )
                    sheet.write_string(number, position, text)
                elif value is not None:
                    sheet.write(number, position, value)
