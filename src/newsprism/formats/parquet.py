"""Read and write Parquet."""

import io
import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryFile
from typing import IO, Any

from arro3.core import ChunkedArray, DataType, Table
from arro3.io import infer_json_schema, read_ipc_stream, read_json, write_parquet

from newsprism.errors import InputError
from newsprism.formats.limits import check_expansion
from newsprism.formats.sources import Source
from newsprism.runtime.results import with_real_dates

# On a damaged file the reader can abort its process, so it gets one of its own.
_CONVERT = """
import sys
from arro3.io import read_parquet, write_ipc_stream
write_ipc_stream(read_parquet(sys.stdin.buffer, batch_size=256), sys.stdout.buffer, compression=None)
"""
_EPOCH = datetime.fromtimestamp(0, UTC)
_UNREADABLE = "it is not a readable Parquet file"


def parquet_rows(source: Source) -> Iterator[dict[str, Any]]:
    with TemporaryFile() as copy:
        shutil.copyfileobj(source.rewound(), copy)
        copy.seek(0)
        with Popen([sys.executable, "-P", "-c", _CONVERT], stdin=copy, stdout=PIPE, stderr=DEVNULL) as reader:
            yield from _rows(reader.stdout, source.size)
    if reader.returncode:
        raise InputError(_UNREADABLE)


def _rows(stream: Any, packed: int) -> Iterator[dict[str, Any]]:
    size = 0
    try:
        for batch in read_ipc_stream(stream):
            check_expansion(packed, size := size + batch.nbytes)
            columns = zip(*(column.to_pylist() for column in batch.columns), strict=True)
            yield from (dict(zip(batch.column_names, cells, strict=True)) for cells in columns)
    except InputError:
        raise
    except Exception as error:  # arro3 has no error type of its own.
        raise InputError(_UNREADABLE) from error


def write_rows(
    rows: list[dict[str, Any]], columns: Sequence[str], stream: IO[bytes], settings: Mapping[str, Any]
) -> None:
    rows = with_real_dates(rows)
    table = Table.from_pydict({column: _typed([row.get(column) for row in rows]) for column in columns})
    made = {"newsprism": json.dumps({"version": version("newsprism"), **settings}, ensure_ascii=False)}
    table = table.with_schema(table.schema.with_metadata(made))
    write_parquet(table, packed := io.BytesIO(), compression="snappy", key_value_metadata=made)
    stream.write(packed.getvalue())


def _typed(values: list[Any]) -> ChunkedArray:
    """A column of the values' own type or, where they have none in common, of text."""
    if any(isinstance(one, datetime) for one in values):
        counted = _inferred([one and (one - _EPOCH) // timedelta(microseconds=1) for one in values])
        return counted.cast(DataType.timestamp("us", tz="UTC"))
    with suppress(Exception):
        column = _inferred(values)
        # Parquet has no type for an object without fields, and a float would round a long number.
        if "Struct()" not in str(column.type) and _same(column.to_pylist(), values):
            return column
    return _inferred(
        [one if isinstance(one, str | None) else json.dumps(one, ensure_ascii=False) for one in values]
    )


def _same(stored: Any, given: Any) -> bool:
    """An object gains a null for each field that only others have."""
    if isinstance(given, dict):
        return all(_same(stored[key], value) for key, value in given.items())
    return (
        all(map(_same, stored, given, strict=True))
        if isinstance(given, list | tuple)
        else bool(stored == given)
    )


def _inferred(values: list[Any]) -> ChunkedArray:
    lines = "\n".join(json.dumps({"value": value}) for value in [None, *values]).encode()
    table = read_json(io.BytesIO(lines), infer_json_schema(io.BytesIO(lines))).read_all()
    return table["value"].slice(1)
