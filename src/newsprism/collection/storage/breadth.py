"""How much a collection's stories take in."""

from sqlite3 import Connection

from newsprism.collection.database import column


def load_breadth(connection: Connection) -> float:
    return column(connection, "SELECT breadth FROM settings")[0]


def save_breadth(connection: Connection, breadth: float) -> None:
    connection.execute("UPDATE settings SET breadth = ?", [breadth])
