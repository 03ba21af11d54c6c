"""The earlier versions of articles that have been replaced."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from newsprism.article import Article
from newsprism.collection.storage.database import AMONG, listed
from newsprism.collection.storage.views import utc

VERSION_COLUMNS = ("id", "replaced", "import_id", "title", "text", "published", "source", "url", "partial")


@dataclass(frozen=True, slots=True)
class Version:
    article: Article
    replaced: datetime
    import_id: int
    """The import that had brought this version."""

    def to_dict(self) -> dict[str, Any]:
        own = {"replaced": self.replaced.isoformat(timespec="seconds"), "import_id": self.import_id}
        row = self.article.to_dict() | own
        return {name: row[name] for name in VERSION_COLUMNS}


def keep(connection: Connection, rows: Iterable[int]) -> None:
    connection.execute(
        f"""INSERT INTO versions (article, import, replaced, content)
        SELECT id, import, ?, article FROM articles JOIN contents USING (row) WHERE row {AMONG}""",
        (time.time(), listed(rows)),
    )


def keep_unstored(connection: Connection, import_: int, articles: Iterable[Article]) -> None:
    connection.executemany(
        "INSERT INTO versions (article, import, replaced, content) VALUES (?, ?, ?, ?)",
        [(article.id, import_, time.time(), article.pack().decode()) for article in articles],
    )


def earlier(connection: Connection, id_: str) -> dict[int, Version]:
    """By their numbers, the oldest first."""
    query = "SELECT number, content, replaced, import FROM versions WHERE article = ? ORDER BY number"
    return {
        number: Version(Article.unpack(content), utc(replaced), import_)
        for number, content, replaced, import_ in connection.execute(query, [id_])
    }


def discard(connection: Connection, rows: Iterable[int]) -> None:
    query = f"DELETE FROM versions WHERE article IN (SELECT id FROM articles WHERE row {AMONG})"
    connection.execute(query, [listed(rows)])


def delete(connection: Connection, numbers: Iterable[int]) -> None:
    connection.execute(f"DELETE FROM versions WHERE number {AMONG}", [listed(numbers)])
