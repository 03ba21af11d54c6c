"""What a collection keeps of how it groups: its breadth and its model."""

from pathlib import Path
from sqlite3 import Connection

from newsprism.collection.storage.database import column


def load_breadth(connection: Connection) -> float:
    return column(connection, "SELECT breadth FROM settings")[0]


def save_breadth(connection: Connection, breadth: float) -> None:
    connection.execute("UPDATE settings SET breadth = ?", [breadth])


def load_model_folder(connection: Connection) -> str | None:
    return column(connection, "SELECT model FROM settings")[0]


def save_model_folder(connection: Connection, folder: Path | None) -> None:
    connection.execute("UPDATE settings SET model = ?", [folder and str(folder)])
