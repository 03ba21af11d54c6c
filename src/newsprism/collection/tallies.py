"""Count articles by day, country, language and source, beside all the articles of each."""

from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

from newsprism.collection.database import AMONG, listed

Facet = Literal["day", "country", "language", "source"]
FACETS: tuple[Facet, ...] = ("day", "country", "language", "source")

# For each facet: the table with its key, the key, and how to count all the articles that have one.
_FACETS = {
    "day": (
        "articles",
        "date(time, 'unixepoch')",
        "articles WHERE time >= strftime('%s', key) + 0 AND time < strftime('%s', key, '+1 day') + 0",
    ),
    "country": ("countries", "country", "countries WHERE country = key"),
    "language": ("articles", "lang", "articles WHERE lang = key"),
    "source": ("articles", "outlet", "articles WHERE outlet = key"),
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
            SELECT key, part, stories, (SELECT count(*) FROM {whole}) FROM (
                SELECT {key} AS key, count(*) AS part, count(DISTINCT story) AS stories FROM {source}
                WHERE row {AMONG} AND {key} IS NOT NULL GROUP BY 1
            ) ORDER BY {"key" if facet == "day" else "part DESC, key"}"""
        found += [
            Tally(facet, value, part, stories, round(part / max(everything, part), 4))
            for value, part, stories, everything in connection.execute(query, [listed(rows)])
        ]
    return found


def commonest(connection: Connection, facet: Facet, limit: int) -> list[str]:
    table, key, _ = _FACETS[facet]
    query = f"SELECT {key} FROM {table} WHERE {key} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC LIMIT ?"
    return [row[0] for row in connection.execute(query, [limit])]
