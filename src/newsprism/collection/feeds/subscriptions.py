"""The feeds that a collection follows, and how each has fared."""

import time
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row
from typing import Literal
from urllib.parse import urlsplit

from newsprism.collection.database import Database, column
from newsprism.collection.views import utc
from newsprism.errors import InputError, NotFound
from newsprism.addresses import is_address

QUIET_DAYS = 3


@dataclass(frozen=True, slots=True)
class Subscription:
    id: int
    url: str
    title: str | None
    status: Literal["waiting", "working", "quiet", "failing"]
    last_success: datetime | None
    last_new: datetime | None
    """When it last brought an article."""
    last_error: datetime | None
    error: str | None
    notice: str | None
    """What was amiss in the last successful poll, such as pages that could not be fetched."""


class Subscriptions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, url: str, typed: bool = False) -> Subscription:
        """An address that the user `typed` on this machine may be a private one."""
        url = url.strip()
        try:
            valid = is_address(url) and urlsplit(url).hostname and url.isprintable()
        except ValueError:
            valid = False
        if not valid:
            raise InputError(
                f"{url[:200]!r} is not the address of a feed. One starts with https:// or http://."
            )
        with self._database.write() as connection:
            rows = connection.execute(
                "INSERT INTO feeds (url, typed, added, asked) VALUES (?1, ?2, ?3, ?3)"
                " ON CONFLICT (url) DO UPDATE SET typed = max(typed, excluded.typed), polled = 0 RETURNING *",
                (url, typed, time.time()),
            )
            return _subscription(rows.fetchall()[0])

    def remove(self, feed: int | str) -> None:
        """Stop following a feed, given by id or address. Its articles stay."""
        with self._database.write() as connection:
            if not column(
                connection, "DELETE FROM feeds WHERE url = ?1 OR number = ?1 RETURNING 1", str(feed)
            ):
                raise NotFound(f"The feed {feed} is not being followed.")

    def all(self) -> list[Subscription]:
        with self._database.read() as connection:
            return list(map(_subscription, connection.execute("SELECT * FROM feeds ORDER BY number")))

    def poll_soon(self) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE feeds SET polled = 0, asked = ?1 WHERE not_before < ?1", [time.time()])


def _subscription(row: Row) -> Subscription:
    status: Literal["waiting", "working", "quiet", "failing"] = "working"
    if row["asked"] > max(row["last_error"] or 0, row["last_success"] or 0):
        status = "waiting"
    elif (row["last_error"] or 0) > (row["last_success"] or 0):
        status = "failing"
    elif (row["last_new"] or row["added"]) < time.time() - QUIET_DAYS * 86400:
        status = "quiet"
    success, new, error = (
        utc(row[name]) if row[name] else None for name in ("last_success", "last_new", "last_error")
    )
    return Subscription(
        row["number"], row["url"], row["title"], status, success, new, error, row["error"], row["notice"]
    )
