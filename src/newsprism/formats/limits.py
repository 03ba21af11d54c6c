"""How large an input may be. Each limit lies far above real news, and is listed in docs/files.md."""

import re

import numpy as np

from newsprism.errors import InputError

MEGABYTE = 10**6
# The kinds of file that are read whole. Tables, JSON Lines, Parquet and archives stream, and have no limit.
MAX_BYTES = {
    "text file": 10 * MEGABYTE,
    "page": 20 * MEGABYTE,
    "feed": 50 * MEGABYTE,
    "document": 200 * MEGABYTE,
    "JSON document": 500 * MEGABYTE,
    "workbook": 500 * MEGABYTE,
}
MAX_ROW_CHARACTERS = 20_000_000
MAX_JSON_DEPTH = 100
MAX_SHEET_CELLS = 30_000_000
MAX_EXPANSION = 200
_EXPANSION_ALWAYS_ALLOWED = 200 * MEGABYTE

_JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')


def check_size(size: int, limit: int, kind: str) -> None:
    if size > limit:
        raise InputError(f"it has {size:,} bytes, and the limit for a {kind} is {limit:,}")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(_EXPANSION_ALWAYS_ALLOWED, MAX_EXPANSION * packed):
        raise InputError(
            f"{packed:,} bytes of it expand to {unpacked:,}, and past {_EXPANSION_ALWAYS_ALLOWED:,} "
            f"the limit is {MAX_EXPANSION} times"
        )


def json_depth_fault(text: str) -> str | None:
    if text.count("[") + text.count("{") <= MAX_JSON_DEPTH:
        return None
    marks = np.frombuffer(_JSON_STRING.sub("", text[:MAX_ROW_CHARACTERS]).encode("ascii", "ignore"), np.uint8)
    steps = np.isin(marks, list(b"[{")).astype(np.int8) - np.isin(marks, list(b"]}"))
    depth = int(steps.cumsum(dtype=np.int32).max(initial=0))
    return f"it nests {depth:,} deep, and the limit is {MAX_JSON_DEPTH}" if depth > MAX_JSON_DEPTH else None
