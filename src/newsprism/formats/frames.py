"""Read Parquet files, and pandas, Polars and Arrow tables, as numbered records."""

from collections.abc import Iterable, Iterator
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.limits import check_expansion
from newsprism.formats.record import Record
from newsprism.formats.sources import Source

_BATCH = 256


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and any(
        hasattr(value, method) for method in ("itertuples", "iter_rows", "to_pylist")
    )


def frame_records(frame: Any, name: str) -> Iterator[Record]:
    if hasattr(frame, "itertuples"):
        rows = _pandas_rows(frame)
    else:
        rows = frame.iter_rows(named=True) if hasattr(frame, "iter_rows") else frame.to_pylist()
    return _numbered(rows, name)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if all(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        raise InputError(f"more than one column is named {frame.columns[frame.columns.duplicated()][0]!r}")
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        cells = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in row)
        yield dict(zip(map(str, frame.columns), cells, strict=True))


def parquet_records(source: Source) -> Iterator[Record]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(source.rewound())
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_expansion(source.size, sum(group.total_byte_size for group in groups))
        rows = (row for batch in file.iter_batches(_BATCH) for row in batch.to_pylist())
        yield from _numbered(rows, source.name)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"it is not a readable Parquet file ({error})") from error


def _numbered(rows: Iterable[dict[str, Any]], name: str) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        if any(cell is not None and cell != "" for cell in row.values()):
            yield Record(f"{name}, row {number}", row)
