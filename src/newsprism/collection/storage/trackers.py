"""Saved queries, and the articles that each has found."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection, Row

from newsprism.collection.storage.database import AMONG, listed
from newsprism.collection.storage.filters import Filter
from newsprism.collection.storage.views import utc
from newsprism.errors import NotFound


@dataclass(frozen=True, slots=True)
class Tracker:
    id: int
    query: str
    exact: bool
    created: datetime


def add(connection: Connection, query: str, exact: bool) -> Tracker:
    statement = "INSERT OR IGNORE INTO trackers (query, exact, created) VALUES (?, ?, ?)"
    connection.execute(statement, (query, exact, time.time()))
    return next(one for one in saved(connection) if (one.query, one.exact) == (query, exact))


def saved(connection: Connection) -> list[Tracker]:
    return list(map(_tracker, connection.execute("SELECT * FROM trackers ORDER BY number")))


def one(connection: Connection, id_: int) -> tuple[Tracker, int]:
    """With the last row that it has judged."""
    if row := connection.execute("SELECT * FROM trackers WHERE number = ?", [str(id_)]).fetchone():
        return _tracker(row), row["read_until"]
    raise NotFound(f"No query is tracked under the number {id_}.")


def remove(connection: Connection, id_: int) -> None:
    connection.execute("DELETE FROM trackers WHERE number = ?", [one(connection, id_)[0].id])


def save_found(connection: Connection, id_: int, rows: Iterable[int], until: int) -> None:
    query = "UPDATE trackers SET read_until = max(read_until, ?) WHERE number = ?"
    if connection.execute(query, (until, id_)).rowcount:
        query = f"INSERT OR IGNORE INTO tracked SELECT ?, row FROM articles WHERE row {AMONG}"
        connection.execute(query, (id_, listed(rows)))


def found(connection: Connection, id_: int, where: Filter) -> tuple[dict[int, float], list[Row]]:
    """When each story became relevant; and the row, story and freshness of their articles that pass."""
    query = "SELECT story, min(added) FROM tracked JOIN articles USING (row) WHERE tracker = ? GROUP BY story"
    stories, (condition, values) = dict(connection.execute(query, [id_]).fetchall()), where.condition()
    query = f"""SELECT row, story, fresh FROM articles INDEXED BY articles_by_story
        WHERE story {AMONG} AND {condition}"""
    return stories, connection.execute(query, [listed(stories), *values]).fetchall()


def _tracker(row: Row) -> Tracker:
    return Tracker(row["number"], row["query"], bool(row["exact"]), utc(row["created"]))
