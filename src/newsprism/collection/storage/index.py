"""The index entry of each stored article, held in memory."""

import threading
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

import numpy as np

from newsprism.clustering.candidates import entry_type
from newsprism.collection.storage.database import AMONG, column, listed

_BLOCK = 2048
# A process that is further behind reads all the entries again.
_CHANGES_KEPT = 10_000
_SELECT = "SELECT row, original IS NULL, entry FROM index_entries JOIN articles USING (row)"


def invalidate(connection: Connection, rows: Iterable[int]) -> None:
    connection.executemany("INSERT INTO stale_entries (row) VALUES (?)", ([row] for row in rows))
    connection.execute(
        "DELETE FROM stale_entries WHERE number <= (SELECT max(number) FROM stale_entries) - ?",
        [_CHANGES_KEPT],
    )


def _as_bytes(entries: np.ndarray) -> np.ndarray:
    """NumPy copies these many times as fast as it does fields."""
    return entries.view(np.uint8).reshape(-1, entries.itemsize)


class Index:
    def __init__(self, width: int) -> None:
        self._type = np.dtype([("row", "i8"), ("independent", "?"), ("entry", entry_type(width))], align=True)
        self._entries, self._size, self._changes = np.zeros(0, self._type), 0, 0
        self._lock = threading.Lock()

    def entries(self, connection: Connection) -> np.ndarray:
        """An entry for each stored article, by row. Call it before a transaction's first change."""
        with self._lock:
            [changes] = column(connection, "SELECT coalesce(max(number), 0) FROM stale_entries")
            if changes > self._changes + _CHANGES_KEPT:
                self._entries, self._size = np.zeros(0, self._type), 0
            elif changes > self._changes and self._size:
                self._refresh(connection)
            self._changes = max(changes, self._changes)
            last = int(self._entries["row"][self._size - 1]) if self._size else 0
            found = connection.execute(f"{_SELECT} WHERE row > ? ORDER BY row", [last])
            while changes == self._changes and (batch := found.fetchmany(_BLOCK)):
                self._append(*zip(*batch, strict=True))
            return self._entries[: self._size]

    def _refresh(self, connection: Connection) -> None:
        stale = column(connection, "SELECT row FROM stale_entries WHERE number > ?", self._changes)
        # Readers keep the array that they were given.
        entries, fresh = (
            self._entries[: self._size],
            connection.execute(f"{_SELECT} WHERE row {AMONG}", [listed(stale)]),
        )
        found = {row: (independent, entry) for row, independent, entry in fresh}
        kept = np.flatnonzero(~np.isin(entries["row"], [row for row in stale if row not in found]))
        self._entries, self._size = np.zeros(len(self._entries), self._type), len(kept)
        np.take(_as_bytes(entries), kept, axis=0, out=_as_bytes(self._entries)[: len(kept)], mode="clip")
        for at in np.flatnonzero(np.isin(rows := self._entries["row"][: self._size], list(found))):
            independent, entry = found[rows[at]]
            self._entries[at] = rows[at], independent, np.frombuffer(entry, self._type["entry"])[0]

    def _append(self, rows: Sequence[int], independent: Sequence[bool], posts: Sequence[bytes]) -> None:
        end = self._size + len(rows)
        if end > len(self._entries):
            larger = np.zeros(2 * end, self._type)
            _as_bytes(larger)[: self._size] = _as_bytes(self._entries)[: self._size]
            self._entries = larger
        new = self._entries[self._size : end]
        new["row"], new["independent"], new["entry"] = (
            rows,
            independent,
            np.frombuffer(b"".join(posts), self._type["entry"]),
        )
        self._size = end
