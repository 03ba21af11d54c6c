"""Long lists that stay on disk, and are decoded an item at a time."""

import struct
import tempfile
import threading
import weakref
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, Any, overload

_KEPT_IN_MEMORY = 32 * 2**20
_HEADER = struct.Struct("<II")


def scratch_file() -> IO[bytes]:
    """A nameless file, which stays in memory while it is small."""
    return tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)


class MappedSequence[Item](Sequence[Item]):
    """What `make` gives for each item of `source`, computed whenever it is asked for."""

    def __init__(self, source: Any, make: Callable[[Any], Item]) -> None:
        self._source, self._make = source, make

    def __len__(self) -> int:
        return len(self._source)

    def __iter__(self) -> Iterator[Item]:
        return map(self._make, self._source)

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> list[Item]: ...
    def __getitem__(self, at: int | slice) -> Item | list[Item]:
        if isinstance(at, slice):
            return [self._make(self._source[row]) for row in range(len(self))[at]]
        return self._make(self._source[at])


class Deferred[Item](Sequence[Item]):
    """A list whose length is known, and whose items are loaded when one is first asked for."""

    def __init__(self, length: int, load: Callable[[], Sequence[Item]]) -> None:
        self._length, self._items = length, cache(load)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, at: Any) -> Any:
        return self._items()[at]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def picked[Item](items: Sequence[Item], rows: Any) -> Sequence[Item]:
    return MappedSequence(rows, items.__getitem__)


class RecordFile:
    """Records of bytes. One with a path starts with the whole records that an earlier one left there."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = path.open("a+b") if path else scratch_file()
        self._ends, self._lock = array("q", [0]), threading.Lock()
        self.close = weakref.finalize(self, self._file.close)
        self._file.seek(0)
        while len(header := self._file.read(_HEADER.size)) == _HEADER.size:
            length, checksum = _HEADER.unpack(header)
            if not length or zlib.crc32(self._file.read(length)) != checksum:
                break
            self._ends.append(self._file.tell())
        self._file.truncate(self._ends[-1])

    def extend(self, records: Iterable[bytes]) -> RecordFile:
        for record in records:
            with self._lock:
                self._file.seek(self._ends[-1])
                self._file.write(_HEADER.pack(len(record), zlib.crc32(record)) + record)
                self._ends.append(self._ends[-1] + _HEADER.size + len(record))
        return self

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, row: int) -> bytes:
        row = range(len(self))[row]
        start = self._ends[row] + _HEADER.size
        with self._lock:
            self._file.seek(start)
            return self._file.read(self._ends[row + 1] - start)
