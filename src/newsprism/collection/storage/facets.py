"""Count articles by day, country, language and source, beside all the articles of each."""

from dataclasses import dataclass
from datetime import date
from sqlite3 import Connection
from typing import Literal

from newsprism.collection.storage.database import AMONG, listed

Facet = Literal["day", "country", "language", "source", "topic", "kind"]
FACETS: tuple[Facet, ...] = ("day", "country", "language", "source")

UNDATED = "undated"

_DATED = "SELECT count(*) FROM articles WHERE published IS NOT NULL"
_BETWEEN_DAYS = _DATED + " AND time >= strftime('%s', {}) + 0 AND time < strftime('%s', {}, '+1 day') + 0"
# For each facet: the table with its key, the key, and how to count all the articles that have one.
_FACETS = {
    "day": (
        "articles",
        f"iif(published IS NULL, '{UNDATED}', date(time, 'unixepoch'))",
        f"iif(key = '{UNDATED}', (SELECT count(*) FROM articles) - ({_DATED}), "
        f"({_BETWEEN_DAYS.format('key', 'key')}))",
    ),
    "country": ("countries", "country", "SELECT count(*) FROM countries WHERE country = key"),
    "language": ("articles", "lang", "SELECT count(*) FROM articles WHERE lang = key"),
    "source": ("articles", "outlet", "SELECT count(*) FROM articles WHERE outlet = key"),
    "topic": ("articles", "topic", "SELECT count(*) FROM articles WHERE topic = key"),
    "kind": ("articles", "kind", "SELECT count(*) FROM articles WHERE kind = key"),
}


@dataclass(frozen=True, slots=True)
class Tally:
    by: Facet
    key: str
    articles: int
    stories: int
    share: float
    """Of all the stored articles of that day, country, language or source."""


def tallies(connection: Connection, rows: list[int], facets: tuple[Facet, ...] = FACETS) -> list[Tally]:
    """Days come in their order, and the rest with the commonest first."""
    found = []
    for facet in facets:
        table, key, whole = _FACETS[facet]
        source = table if table == "articles" else f"articles JOIN {table} USING (row)"
        query = f"""
            SELECT key, part, stories, ({whole}) FROM (
                SELECT {key} AS key, count(*) AS part, count(DISTINCT story) AS stories FROM {source}
                WHERE row {AMONG} AND {key} IS NOT NULL GROUP BY 1
            ) ORDER BY {"key" if facet == "day" else "part DESC, key"}"""
        found += [
            Tally(facet, value, part, stories, round(part / max(everything, part), 4))
            for value, part, stories, everything in connection.execute(query, [listed(rows)])
        ]
    return found


def published_between(connection: Connection, first: date, last: date) -> int:
    return connection.execute(_BETWEEN_DAYS.format("?", "?"), (str(first), str(last))).fetchone()[0]


def commonest(connection: Connection, facet: Facet, limit: int) -> list[str]:
    table, key, _ = _FACETS[facet]
    query = f"SELECT {key} FROM {table} WHERE {key} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC LIMIT ?"
    return [row[0] for row in connection.execute(query, [limit])]
