"""Saved queries, which gather the relevant stories as they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from newsprism.clustering.candidates import cosines
from newsprism.clustering.story import Story
from newsprism.collection.relevance import MEANING_SHARE, RELEVANT, Query
from newsprism.collection.search import relevances
from newsprism.collection.storage import trackers, views
from newsprism.collection.storage.contents import last_row
from newsprism.collection.storage.database import Connection, Database
from newsprism.collection.storage.facets import Facet, Tally, tallies
from newsprism.collection.storage.filters import Filter
from newsprism.collection.storage.index import Index
from newsprism.collection.storage.trackers import Tracker
from newsprism.collection.storage.words import match_expression, matches_after
from newsprism.model import Model

# Below this, not even all of the query's words can make an article relevant.
_MIN_COSINE = (RELEVANT - (1 - MEANING_SHARE)) / MEANING_SHARE


@dataclass(frozen=True)
class Coverage:
    """A story is relevant if one of its articles is. All its articles are then counted."""

    tracker: Tracker
    stories: list[Story]
    """A page of them, the latest to become relevant first."""
    found: list[datetime]
    """When each of those did."""
    story_count: int
    article_count: int
    tallies: list[Tally]


class Trackers:
    def __init__(self, database: Database, index: Index, model: Model) -> None:
        self._database, self._index, self._model = database, index, model

    def add(self, query: str, exact: bool) -> Tracker:
        if exact:
            match_expression(query)
        with self._database.write() as connection:
            return trackers.add(connection, query, exact)

    def all(self) -> list[Tracker]:
        with self._database.read() as connection:
            return trackers.saved(connection)

    def remove(self, id_: int) -> None:
        with self._database.write() as connection:
            trackers.remove(connection, id_)

    def coverage(
        self, id_: int, where: Filter, page: slice, readers: Sequence[str], facets: tuple[Facet, ...]
    ) -> Coverage:
        self.catch_up(id_)
        with self._database.read() as connection:
            found, members = trackers.found(connection, id_, where)
            latest = {story: fresh for _, story, fresh in sorted(members, key=lambda member: member["fresh"])}
            # What was found in one minute, as on the first look at an archive, goes by its own dates.
            numbers = sorted(latest, key=lambda story: (-(found[story] // 60), -latest[story]))
            return Coverage(
                trackers.one(connection, id_)[0],
                views.Stories(self._database, connection, readers).numbered(numbers[page]),
                [views.utc(found[story]) for story in numbers[page]],
                len(numbers),
                len(members),
                tallies(connection, [member["row"] for member in members], facets),
            )

    def catch_up(self, id_: int) -> None:
        """Judge the articles that have come since the last look."""
        with self._database.read() as connection:
            (saved, until), last = trackers.one(connection, id_), last_row(connection)
            if last <= until:
                return
            if saved.exact:
                rows = matches_after(connection, saved.query, until)
            else:
                entries = self._index.entries(connection)
                unread = entries[entries["row"].searchsorted(until, "right") :]
                rows = relevant_rows(connection, unread, Query(saved.query, self._model))
        self._database.prepare_to_reindex()
        with self._database.write(reindexing=True) as connection:
            trackers.save_found(connection, id_, rows, last)


def relevant_rows(connection: Connection, entries: np.ndarray, query: Query) -> list[int]:
    [closeness] = cosines(query.entry, entries["entry"])
    near = closeness >= _MIN_COSINE
    scores = relevances(connection, query, entries["row"][near], closeness[near])
    return [row for row, score in scores.items() if score >= RELEVANT]
