"""Write rows of results. A file appears whole or not at all."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from newsprism.errors import InputError
from newsprism.files.sources import files_in, uncompressed_name

Row = Mapping[str, Any]

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
# A spreadsheet would run these. An id such as -4 or @desk cannot call anything, and stays as it is.
_FORMULA = re.compile(r"\s*(=|[+@-](?![\w.+-]*$))")


def check_destination(path: Path, inputs: Iterable[Path], suffixes: Sequence[str] | None = None) -> None:
    """Refuse, before the work is done, a path that cannot or must not be written."""
    if suffixes and uncompressed_name(path).suffix.lower() not in suffixes:
        raise InputError(f"{path}: the extension picks the format, and must be one of {', '.join(suffixes)}")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: this is not a file in a folder that can be written to")
    if path.exists() and any(
        file.exists() and file.samefile(path) for top in inputs for file in files_in(top)
    ):
        raise InputError(f"{path} is also an input, and will not be overwritten")


@contextmanager
def whole_file(path: Path) -> Iterator[IO[str]]:
    from xopen import xopen

    target = path.resolve()
    # A device or a pipe cannot be replaced by a file.
    draft = (
        target.with_name(f".{os.getpid()}.{target.name}") if target.is_file() or not target.exists() else path
    )
    try:
        with xopen(draft, "wt", threads=0, encoding="utf-8", newline="") as stream:
            yield stream
        if draft != path:
            draft.replace(target)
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


def write_rows(rows: Iterable[Row], columns: Sequence[str], path: Path) -> None:
    suffix = uncompressed_name(path).suffix.lower()
    with whole_file(path) as stream:
        if suffix == ".json":
            json.dump(list(rows), stream, ensure_ascii=False, indent=1)
        elif suffix in (".csv", ".tsv"):
            writer = csv.writer(stream, delimiter="," if suffix == ".csv" else "\t")
            writer.writerow(columns)
            writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
        else:
            write_json_lines(rows, stream)


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
