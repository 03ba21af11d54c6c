"""Saved queries, which gather the relevant stories as they arrive."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection, Row

import numpy as np

from newsprism.clustering.candidates import cosines
from newsprism.collection import views
from newsprism.collection.contents import last_row
from newsprism.collection.database import AMONG, Database, column, listed
from newsprism.collection.facets import Facet, Tally, tallies
from newsprism.collection.filters import Filter
from newsprism.collection.index import Index
from newsprism.collection.relevance import MEANING_SHARE, RELEVANT, Query
from newsprism.collection.search import relevances
from newsprism.collection.words import match_expression
from newsprism.errors import NotFound

# Below this, not even all of the query's words can make an article relevant.
_MIN_COSINE = (RELEVANT - (1 - MEANING_SHARE)) / MEANING_SHARE


@dataclass(frozen=True, slots=True)
class Tracker:
    id: int
    query: str
    exact: bool
    created: datetime


@dataclass(frozen=True, slots=True)
class Coverage:
    """A story is relevant if one of its articles is. All its articles are then counted."""

    tracker: Tracker
    stories: list[views.StoredStory]
    """A page of them, the latest to become relevant first."""
    found: list[datetime]
    """When each of those did."""
    story_count: int
    article_count: int
    tallies: list[Tally]


class Trackers:
    def __init__(self, database: Database, index: Index) -> None:
        self._database, self._index = database, index

    def add(self, query: str, exact: bool) -> Tracker:
        if exact:
            match_expression(query)
        with self._database.write() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO trackers (query, exact, created) VALUES (?, ?, ?)",
                (query, exact, time.time()),
            )
            return _tracker(
                connection.execute(
                    "SELECT * FROM trackers WHERE query = ? AND exact = ?", (query, exact)
                ).fetchone()
            )

    def all(self) -> list[Tracker]:
        with self._database.read() as connection:
            return list(map(_tracker, connection.execute("SELECT * FROM trackers ORDER BY number")))

    def remove(self, id_: int) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM trackers WHERE number = ?", [_row(connection, id_)["number"]])

    def coverage(
        self, id_: int, where: Filter, page: slice, readers: Sequence[str], facets: tuple[Facet, ...]
    ) -> Coverage:
        self.catch_up(id_)
        condition, values = where.condition()
        with self._database.read() as connection:
            query = """SELECT story, min(added) FROM tracked JOIN articles USING (row)
                WHERE tracker = ? GROUP BY story"""
            found = dict(connection.execute(query, [id_]).fetchall())
            query = f"""SELECT row, story, fresh FROM articles INDEXED BY articles_by_story
                WHERE story {AMONG} AND {condition}"""
            members = connection.execute(query, [listed(found), *values]).fetchall()
            latest = {story: fresh for _, story, fresh in sorted(members, key=lambda member: member["fresh"])}
            # What was found in one minute, as on the first look at an archive, goes by its own dates.
            numbers = sorted(latest, key=lambda story: (-(found[story] // 60), -latest[story]))
            return Coverage(
                _tracker(_row(connection, id_)),
                views.numbered_stories(connection, numbers[page], readers),
                [views.utc(found[story]) for story in numbers[page]],
                len(numbers),
                len(members),
                tallies(connection, [member["row"] for member in members], facets),
            )

    def catch_up(self, id_: int) -> None:
        """Judge the articles that have come since the last look."""
        with self._database.read() as connection:
            saved, entries = _row(connection, id_), self._index.entries(connection)
            last = last_row(connection)
            if last <= saved["read_until"]:
                return
            if saved["exact"]:
                query = "SELECT rowid FROM words WHERE words MATCH ? AND rowid > ?"
                rows = column(connection, query, match_expression(saved["query"]), saved["read_until"])
            else:
                unread = entries[entries["row"].searchsorted(saved["read_until"], "right") :]
                rows = relevant_rows(connection, unread, Query(saved["query"]))
        self._database.prepare_to_reindex()
        with self._database.write(reindexing=True) as connection:
            query = "UPDATE trackers SET read_until = max(read_until, ?) WHERE number = ?"
            if connection.execute(query, (last, id_)).rowcount:
                connection.execute(
                    f"INSERT OR IGNORE INTO tracked SELECT ?, row FROM articles WHERE row {AMONG}",
                    (id_, listed(rows)),
                )


def relevant_rows(connection: Connection, entries: np.ndarray, query: Query) -> list[int]:
    [closeness] = cosines(query.entry, entries["entry"])
    near = closeness >= _MIN_COSINE
    scores = relevances(connection, query, entries["row"][near], closeness[near])
    return [row for row, score in scores.items() if score >= RELEVANT]


def _row(connection: Connection, id_: int) -> Row:
    if abs(id_) < 2**63 and (
        row := connection.execute("SELECT * FROM trackers WHERE number = ?", [id_]).fetchone()
    ):
        return row
    raise NotFound(f"No query is tracked under the number {id_}.")


def _tracker(row: Row) -> Tracker:
    return Tracker(row["number"], row["query"], bool(row["exact"]), views.utc(row["created"]))
