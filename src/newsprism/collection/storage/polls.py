"""What polling remembers: when each feed is due, how it fared, its entries, and its sites' latest pages."""

import time
from collections.abc import Iterable, Mapping
from sqlite3 import Connection, Row

import numpy as np

from newsprism.collection.storage.database import AMONG, column, listed

_SECONDS_REMEMBERED = 30 * 86400
_PAGES_REMEMBERED = 20


def due(connection: Connection, polled_before: float, busy: Iterable[int], limit: int) -> list[Row]:
    query = f"""SELECT * FROM feeds
        WHERE polled < ? AND not_before <= ? AND number NOT {AMONG} ORDER BY polled LIMIT ?"""
    return connection.execute(query, (polled_before, time.time(), listed(busy), limit)).fetchall()


def update(connection: Connection, feed: int, state: Mapping[str, object]) -> None:
    assignments = ", ".join(f"{name} = ?" for name in state)
    connection.execute(f"UPDATE feeds SET {assignments} WHERE number = ?", (*state.values(), feed))


def make_failing_due(connection: Connection) -> None:
    connection.execute("UPDATE feeds SET polled = 0 WHERE last_error > coalesce(last_success, 0)")


def import_of(connection: Connection, feed: int) -> int | None:
    return next(iter(column(connection, "SELECT import FROM feeds WHERE number = ?", feed)), None)


def load_tries(connection: Connection, feed: int) -> dict[str, int]:
    """For each entry's digest, how many more times its page is to be tried."""
    return dict(
        connection.execute("SELECT digest, tries_left FROM entries WHERE feed = ?", [feed]).fetchall()
    )


def save_tries(connection: Connection, feed: int, tries: Mapping[str, int]) -> None:
    query = f"DELETE FROM entries WHERE feed = ? AND (seen < ? OR tries_left) AND digest NOT {AMONG}"
    connection.execute(query, (feed, time.time() - _SECONDS_REMEMBERED, listed(tries)))
    rows = [(feed, digest, left, time.time()) for digest, left in tries.items()]
    connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)


def load_lines(connection: Connection, site: int) -> dict[int, set[int]]:
    pages = connection.execute("SELECT page, lines FROM site_pages WHERE site = ?", [site])
    return {page: set(np.frombuffer(lines, "<i8").tolist()) for page, lines in pages}


def save_lines(connection: Connection, site: int, page: int, lines: list[int]) -> None:
    query = "INSERT OR REPLACE INTO site_pages (site, page, lines) VALUES (?, ?, ?)"
    connection.execute(query, (site, page, np.array(lines, "<i8").tobytes()))
    older = "SELECT number FROM site_pages WHERE site = ? ORDER BY number DESC LIMIT -1 OFFSET ?"
    connection.execute(f"DELETE FROM site_pages WHERE number IN ({older})", (site, _PAGES_REMEMBERED))
