"""Connections and transactions. Many threads and processes can use one file at once."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

from newsprism.collection.schema import APPLICATION_ID, MIGRATIONS
from newsprism.errors import StorageError

AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length, given as `listed(values)`."""

_SECONDS_TO_WAIT = 300
_CAUSES = {
    sqlite3.SQLITE_FULL: (
        "the disk is full. What was stored before is safe; free some space and run this again"
    ),
    sqlite3.SQLITE_IOERR: "the disk is full or failing. What was stored before is safe",
    sqlite3.SQLITE_NOTADB: "it is not a newsprism collection",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; is its folder there, and writable?",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_BUSY: "another program has kept it locked",
}


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values), default=int)


def column(connection: Connection, query: str, *values: object) -> list:
    return [row[0] for row in connection.execute(query, values)]


class Database:
    def __init__(self, path: Path, create: bool) -> None:
        if not (create or path.exists()):
            raise StorageError(f"{path} does not exist. `newsprism add` starts a collection.")
        self.path = path
        self._idle: list[Connection] = []
        self._writer = threading.Lock()
        with self.read() as connection:
            current = self._version(connection) == len(MIGRATIONS)
        if not current:
            self._migrate()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One unchanging view of the file."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Everything in the block is stored, or nothing."""
        with self._writer, self._connection() as connection:
            _when_free(connection, "BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = sqlite3.connect(
                    self.path.absolute(), _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
                )
                connection.row_factory = sqlite3.Row
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA cache_size = -16000")
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
        except sqlite3.Error as error:
            if cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise StorageError(f"{self.path}: {cause} ({error})") from error
            raise

    def _version(self, connection: Connection) -> int:
        [application], [version] = (
            column(connection, f"PRAGMA {name}") for name in ("application_id", "user_version")
        )
        if application != APPLICATION_ID and (
            application or column(connection, "SELECT 1 FROM sqlite_master")
        ):
            raise StorageError(f"{self.path} is another program's database, not a newsprism collection.")
        if version > len(MIGRATIONS):
            raise StorageError(
                f"{self.path} has format {version}, and this version reads up to "
                f"{len(MIGRATIONS)}. Upgrade newsprism."
            )
        return version

    def _migrate(self) -> None:
        with self._connection() as connection:
            _when_free(connection, "PRAGMA journal_mode = WAL")
        with self.write() as connection:
            for script in MIGRATIONS[self._version(connection) :]:
                for statement in script.split(";\n"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _when_free(connection: Connection, statement: str) -> None:
    """SQLite's own waiting backs off so far that it would miss the pauses of a long `add`."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                connection.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.003)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {1000 * _SECONDS_TO_WAIT}")
