"""Clear the words of removed articles out of the file's bytes.

SQLite overwrites rows as they are deleted, but the index of words and the log must be rewritten.
"""

from sqlite3 import Connection

from newsprism.collection.storage.database import Database, column

# Rewriting the index takes a tenth of a second for so many. A larger one waits for a quiet moment.
_SWEPT_AT_ONCE = 5000


def ask_for_sweep(connection: Connection) -> None:
    connection.execute("UPDATE settings SET unswept = 1")


def sweep(database: Database, only_if_quick: bool = False) -> None:
    with database.read() as connection:
        if database.read_only or not column(connection, "SELECT unswept FROM settings")[0]:
            return
        if only_if_quick and column(
            connection, "SELECT 1 FROM index_entries LIMIT 1 OFFSET ?", _SWEPT_AT_ONCE
        ):
            return
    with database.write() as connection:
        connection.execute("INSERT INTO words (words) VALUES ('optimize')")
        connection.execute("UPDATE settings SET unswept = 0")
    database.empty_log()
