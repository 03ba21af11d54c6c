"""Connections and transactions. Many threads and processes can use one file at once."""

import json
import os
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection as Connection
from sqlite3 import Row as Row

from newsprism.collection.storage.migrations import APPLICATION_ID, MIGRATIONS
from newsprism.errors import StorageError

AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length, given as `listed(values)`."""

_OLDEST_SQLITE = (3, 32)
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
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StorageError(
                f"Collections need SQLite 3.32 or later, and Python has {sqlite3.sqlite_version}."
            )
        self.path = self._file = path
        self.read_only = path.exists() and not all(
            os.access(one, os.W_OK) for one in (path, path.resolve().parent)
        )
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
    def write(self, reindexing: bool = False) -> Iterator[Connection]:
        """Everything in the block is stored, or nothing. `reindexing` must follow `prepare_to_reindex`."""
        if self.read_only and not reindexing:
            raise StorageError(f"{self.path} is read-only. Copy it to a folder that can be written to.")
        with self._writer, self._connection() as connection:
            _when_free(connection, "BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def empty_log(self) -> None:
        """Unless someone is reading it. Then it is overwritten in time, or deleted by the last to leave."""
        with self._writer, self._connection() as connection:
            connection.execute("PRAGMA busy_timeout = 1000")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            connection.execute(f"PRAGMA busy_timeout = {1000 * _SECONDS_TO_WAIT}")

    def prepare_to_reindex(self) -> None:
        """What must be brought up to date in a read-only file is done on a copy, which lasts for this run."""
        if self.read_only and self._file == self.path:
            weakref.finalize(self, shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
            with self._connection() as connection, closing(sqlite3.connect(Path(folder) / "copy.db")) as copy:
                connection.backup(copy)
            self.close()
            self._file = Path(folder) / "copy.db"

    def _connect(self) -> Connection:
        address = self._file.absolute().as_uri()
        if self.read_only and self._file == self.path:
            # SQLite would need to make its log beside the file. Without one, nobody is writing.
            address += "?mode=ro" if Path(f"{self.path.resolve()}-wal").exists() else "?immutable=1"
        connection = sqlite3.connect(
            address, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.row_factory = sqlite3.Row
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA cache_size = -16000; PRAGMA secure_delete = ON"
        )
        return connection

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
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
        self.prepare_to_reindex()
        with self._connection() as connection:
            _when_free(connection, "PRAGMA journal_mode = WAL")
            # Making a table anew must not delete what refers to it.
            connection.execute("PRAGMA foreign_keys = OFF")
            _when_free(connection, "BEGIN IMMEDIATE")
            version = self._version(connection)
            for migration in MIGRATIONS[version:]:
                migration(connection)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            connection.commit()
            if 0 < version < 3:
                # Its free pages hold removed articles. Without room for a copy, this is left undone.
                with suppress(sqlite3.OperationalError):
                    connection.execute("VACUUM")
        self.close()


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
