"""The feeds that a collection follows, and how each has fared."""

import time
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection, Row
from typing import Literal
from urllib.parse import urlsplit

from newsprism.article.addresses import as_http, is_address, without_login
from newsprism.collection.storage import imports
from newsprism.collection.storage.database import Database
from newsprism.collection.storage.views import utc
from newsprism.errors import InputError, NotFound
from newsprism.formats.feeds import scope_of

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
    import_id: int


class Subscriptions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, url: str, typed: bool = False) -> Subscription:
        """An address that the user `typed` on this machine may be a private one."""
        url = as_http(url.strip())
        try:
            valid = is_address(url) and urlsplit(url).hostname and url.isprintable()
        except ValueError:
            valid = False
        if not valid:
            raise InputError(
                f"{without_login(url)[:200]!r} is not the address of a feed. One starts with https:// or http://."
            )
        with self._database.write() as connection:
            if not (feed := _find(connection, shown := without_login(url))):
                connection.execute(
                    "INSERT INTO feeds (url, typed, added, asked, scope, import)"
                    " VALUES (?1, ?2, ?3, ?3, ?4, ?5)",
                    (url, typed, time.time(), scope_of(shown), imports.start(connection, "feed", shown)),
                )
            else:
                # It may come with a new password. Only the address that was typed may be private.
                typed = typed or (feed["typed"] and shown == without_login(feed["url"]))
                given = feed["url"] if url == shown == without_login(feed["url"]) else url
                if shown == feed["moved_to"] and url == shown:
                    given, typed = feed["url"], feed["typed"]
                query = "UPDATE OR IGNORE feeds SET url = ?, typed = ?, polled = 0 WHERE number = ?"
                connection.execute(query, (given, typed, feed["number"]))
            found = _find(connection, url)
            assert found
            return _subscription(found)

    def remove(self, feed: int | str) -> None:
        """Stop following a feed, given by id or address. Its articles stay, until its import is undone."""
        with self._database.write() as connection:
            number = found["number"] if (found := _find(connection, str(feed))) else str(feed)
            if not connection.execute("DELETE FROM feeds WHERE number = ?", [number]).rowcount:
                raise NotFound(f"The feed {without_login(str(feed))} is not being followed.")

    def all(self) -> list[Subscription]:
        with self._database.read() as connection:
            return list(map(_subscription, connection.execute("SELECT * FROM feeds ORDER BY number")))

    def poll_soon(self) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE feeds SET polled = 0, asked = ?1 WHERE not_before < ?1", [time.time()])


def _find(connection: Connection, address: str) -> Row | None:
    """The feed that was given with this address or has moved to it, whatever the password."""
    address = without_login(as_http(address.strip()))
    query = "SELECT * FROM feeds WHERE ?1 IN (url, moved_to) OR instr(url, '@') ORDER BY number"
    rows = connection.execute(query, [address]).fetchall()
    return next((row for row in rows if address in (without_login(row["url"]), row["moved_to"])), None)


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
    url = row["moved_to"] or without_login(row["url"])
    return Subscription(
        row["number"],
        url,
        row["title"],
        status,
        success,
        new,
        error,
        row["error"],
        row["notice"],
        row["import"],
    )
