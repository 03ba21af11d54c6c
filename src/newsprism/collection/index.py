"""The index entry of each stored article, held in memory."""

import threading
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np

from newsprism.clustering.candidates import INDEX_ENTRY
from newsprism.collection.database import column

_BLOCK = 2048
_ENTRY = np.dtype([("row", "i8"), ("independent", "?"), ("entry", INDEX_ENTRY)], align=True)


def invalidate(connection: Connection) -> None:
    connection.execute("UPDATE generation SET number = number + 1")


class Index:
    def __init__(self) -> None:
        self._entries, self._size, self._generation = np.zeros(0, _ENTRY), 0, -1
        self._lock = threading.Lock()

    def entries(self, connection: Connection) -> np.ndarray:
        """An entry for each stored article, by row. Call it before a transaction's first change."""
        with self._lock:
            [generation] = column(connection, "SELECT number FROM generation")
            if generation > self._generation:
                self._entries, self._size, self._generation = np.zeros(0, _ENTRY), 0, generation
            last = int(self._entries["row"][self._size - 1]) if self._size else 0
            found = connection.execute(
                "SELECT row, original IS NULL, signpost FROM signposts JOIN articles USING (row)"
                " WHERE row > ? ORDER BY row",
                [last],
            )
            while generation == self._generation and (batch := found.fetchmany(_BLOCK)):
                self._append(*zip(*batch, strict=True))
            return self._entries[: self._size]

    def _append(self, rows: Sequence[int], independent: Sequence[bool], posts: Sequence[bytes]) -> None:
        end = self._size + len(rows)
        if end > len(self._entries):
            larger = np.zeros(2 * end, _ENTRY)
            larger[: self._size].view(np.uint8)[:] = self._entries[: self._size].view(np.uint8)
            self._entries = larger
        new = self._entries[self._size : end]
        new["row"], new["independent"], new["entry"] = (
            rows,
            independent,
            np.frombuffer(b"".join(posts), INDEX_ENTRY),
        )
        self._size = end
