"""Read pandas, Polars and Arrow tables, as numbered records."""

from collections.abc import Iterable, Iterator
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.record import Record


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and any(
        hasattr(value, method) for method in ("itertuples", "iter_rows", "to_pylist")
    )


def frame_records(frame: Any, name: str) -> Iterator[Record]:
    if hasattr(frame, "itertuples"):
        rows = _pandas_rows(frame)
    else:
        rows = frame.iter_rows(named=True) if hasattr(frame, "iter_rows") else frame.to_pylist()
    return numbered_records(rows, name)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if all(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        raise InputError(f"more than one column is named {frame.columns[frame.columns.duplicated()][0]!r}")
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        cells = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in row)
        yield dict(zip(map(str, frame.columns), cells, strict=True))


def numbered_records(rows: Iterable[dict[str, Any]], name: str) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        if any(cell is not None and cell != "" for cell in row.values()):
            yield Record(f"{name}, row {number}", row)
