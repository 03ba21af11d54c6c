"""The record of each upload, `add` and feed, with what it brought."""

import json
import time
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Literal

from newsprism.collection.storage.database import Row, column
from newsprism.collection.storage.views import utc
from newsprism.errors import NotFound
from newsprism.formats.reading import Reading

Kind = Literal["add", "upload", "examples", "feed", "earlier"]


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    kind: Kind
    name: str
    started: datetime
    articles: int
    """How many of the stored articles it has brought, alone or with other imports."""
    added: int
    replaced: int
    notes: tuple[str, ...]
    """Which files, sheets and columns were used."""


def start(
    connection: Connection, kind: Kind, name: str, digest: str | None = None, reading: Reading | None = None
) -> int:
    """The same input again, as after a kill, goes on with its import."""
    if same := column(connection, "SELECT number FROM imports WHERE digest = ?", digest):
        return same[0]
    notes = json.dumps(list(reading.lines()) if reading else [])
    query = "INSERT INTO imports (kind, name, digest, started, notes) VALUES (?, ?, ?, ?, ?)"
    return (
        connection.execute(
            query, (kind, name.encode(errors="replace").decode(), digest, time.time(), notes)
        ).lastrowid
        or 0
    )


def count(connection: Connection, number: int, added: int, replaced: int) -> None:
    query = "UPDATE imports SET added = added + ?, replaced = replaced + ? WHERE number = ?"
    connection.execute(query, (added, replaced, number))


def check_exists(connection: Connection, number: int) -> None:
    if not column(connection, "SELECT 1 FROM imports WHERE number = ?", str(number)):
        raise NotFound(f"There is no import {number}. It may have been undone.")


def latest(connection: Connection, limit: int, offset: int) -> list[Import]:
    query = """SELECT number, kind, name, started,
        (SELECT count(DISTINCT article) FROM sightings WHERE import = imports.number), added, replaced, notes
        FROM imports ORDER BY number DESC LIMIT ? OFFSET ?"""
    return [
        Import(number, kind, name, utc(started), articles, added, replaced, tuple(json.loads(notes)))
        for number, kind, name, started, articles, added, replaced, notes in connection.execute(
            query, (limit, offset)
        )
    ]


def credit(connection: Connection, number: int, row: int) -> None:
    connection.execute("UPDATE articles SET import = ? WHERE row = ?", (number, row))


def brought(connection: Connection, number: int) -> list[Row]:
    """The row and id of each article that it has shown, and the import that brought its present version."""
    query = """SELECT row, id, import FROM articles
        WHERE import = ?1 OR id IN (SELECT article FROM sightings WHERE import = ?1)"""
    return connection.execute(query, [number]).fetchall()


def replacing(connection: Connection, number: int) -> list[Row]:
    """The row and id of each article whose present version it put in the place of another import's."""
    query = """SELECT row, id FROM articles
        WHERE import = ?1 AND id IN (SELECT article FROM versions WHERE import != ?1)"""
    return connection.execute(query, [number]).fetchall()


def unfollow(connection: Connection, number: int) -> None:
    connection.execute("DELETE FROM feeds WHERE import = ?", [number])


def delete(connection: Connection, number: int) -> None:
    for statement in (
        "DELETE FROM versions WHERE import = ?",
        "UPDATE sightings SET import = NULL WHERE import = ? AND removed",
        "DELETE FROM sightings WHERE import = ?",
        "DELETE FROM imports WHERE number = ?",
    ):
        connection.execute(statement, [number])
