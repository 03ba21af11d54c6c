"""What a collection shows of its articles, stories and changes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from sqlite3 import Connection, Row
from typing import Any, Literal

from newsprism.clustering.reprints import came_later
from newsprism.clustering.story import Member, Story
from newsprism.collection.storage.contents import load_article, load_subjects
from newsprism.collection.storage.database import AMONG, Database, column, listed
from newsprism.collection.storage.filters import Filter
from newsprism.runtime.records import Deferred

Order = Literal["top", "growing", "new", "largest", "dismissed"]

EXPORT_COLUMNS = (
    *("id", "title", "text", "story", "lang", "published", "source", "url", "keywords", "topics", "image"),
    *("partial", "copy_of", "roundup", "added", "copy_is_later", "topic", "kind", "countries", "entities"),
)
_ENTRIES = """
    SELECT articles.*, stories.id AS story_id,
        (SELECT id FROM articles o WHERE o.row = articles.original) AS copy_of,
        (SELECT published FROM articles o WHERE o.row = articles.original) AS original_published
    FROM articles JOIN stories ON stories.number = articles.story"""
_GROWTH = """
    SELECT story, count(*) AS growth FROM (
        SELECT story FROM articles WHERE fresh > (SELECT max(fresh) FROM articles) - 86400
        ORDER BY fresh DESC LIMIT 5000
    ) GROUP BY story"""
# For each order: where its stories come from, which of them count, and how they rank.
_ORDERS = {
    "top": ("stories", "(articles > 1 OR pinned) AND NOT dismissed", "pinned DESC, heat DESC"),
    "growing": (
        f"({_GROWTH}) JOIN stories ON number = story",
        "articles > 1 AND NOT dismissed",
        "growth DESC, number DESC",
    ),
    "new": ("stories", "articles AND NOT dismissed", "number DESC"),
    "largest": ("stories", "articles AND NOT dismissed", "texts DESC, number DESC"),
    "dismissed": ("stories", "articles AND dismissed", "number DESC"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """A stored article, without its text."""

    id: str
    story: str
    headline: str
    lang: str
    published: datetime | None
    outlet: str | None
    url: str | None
    copy_of: str | None
    roundup: bool
    added: datetime
    copy_is_later: bool
    """The dates show that it came after `copy_of`. Otherwise either may be the reprint."""
    topic: str | None
    kind: str | None
    score: float | None = None
    """In a search, how well it matches: the higher the better."""


@dataclass(frozen=True, slots=True)
class Change:
    """`articles` joined the story (created, grown) or left it (shrunk). A merged one went `into`."""

    cursor: int
    kind: Literal["created", "grown", "shrunk", "merged", "removed"]
    story: str
    articles: tuple[str, ...]
    into: str | None
    at: datetime


def utc(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _date(spelled: str | None) -> datetime | None:
    return datetime.fromisoformat(spelled) if spelled else None


def _entry(row: Row) -> Entry:
    shown = (row["headline"], row["lang"], _date(row["published"]), row["outlet"], row["url"])
    found = (row["copy_of"], bool(row["roundup"]), utc(row["added"]), _copy_is_later(row))
    return Entry(row["id"], row["story_id"], *shown, *found, row["topic"], row["kind"])


def _copy_is_later(row: Row) -> bool:
    return came_later(_date(row["published"]), _date(row["original_published"]))


def _entries(connection: Connection, condition: str, *values: object) -> list[Entry]:
    return list(map(_entry, connection.execute(f"{_ENTRIES} WHERE {condition}", values)))


def scored_entries(connection: Connection, scores: dict[int, float]) -> list[Entry]:
    """The best first."""
    rows = connection.execute(f"{_ENTRIES} WHERE row {AMONG}", [listed(scores)])
    found = (replace(_entry(row), score=round(scores[row["row"]], 4)) for row in rows)
    return sorted(found, key=lambda entry: -(entry.score or 0))


class Stories:
    """Headlines are in the first of the `readers`' languages that a story has."""

    def __init__(self, database: Database, connection: Connection, readers: Sequence[str]) -> None:
        self._database, self._connection, self._readers = database, connection, readers

    def page(self, order: Order, where: Filter, page: tuple[int, int], after: float) -> list[Story]:
        """A `page` is a limit and an offset. Only stories created `after` that time count."""
        source, counted, ranking = _ORDERS[order]
        condition, values = where.condition("a")
        if values:
            counted += f""" AND EXISTS (SELECT 1 FROM articles a INDEXED BY articles_by_story
                WHERE a.story = number AND {condition})"""
        query = f"SELECT * FROM {source} WHERE created > ? AND {counted} ORDER BY {ranking} LIMIT ? OFFSET ?"
        return list(map(self._story, self._connection.execute(query, [after, *values, *page]).fetchall()))

    def numbered(self, numbers: Sequence[int]) -> list[Story]:
        found = self._connection.execute(f"SELECT * FROM stories WHERE number {AMONG}", [listed(numbers)])
        rows = {row["number"]: row for row in found}
        return [self._story(rows[number]) for number in numbers]

    def _story(self, row: Row) -> Story:
        languages, headline = json.loads(row["languages"]), row["headline"]
        lang = next((lang for lang in self._readers if lang in languages), row["headline_lang"])
        if lang != row["headline_lang"]:
            query = """SELECT headline FROM articles INDEXED BY articles_by_story
                WHERE story = ? AND lang = ? ORDER BY time LIMIT 1"""
            [headline] = column(self._connection, query, row["number"], lang)
        return Story(
            *(row["id"], headline, lang, tuple(json.loads(row["names"])), tuple(languages)),
            outlets=Deferred(row["outlets"], partial(self._outlets, row["number"])),
            independent_texts=row["texts"],
            start=_date(row["start"]),
            end=_date(row["end"]),
            members=Deferred(row["articles"], partial(self._members, row["number"])),
            created=utc(row["created"]),
            pinned=bool(row["pinned"]),
            dismissed=bool(row["dismissed"]),
            growth=dict(row).get("growth"),
        )

    def _outlets(self, story: int) -> list[str]:
        query = "SELECT DISTINCT outlet FROM articles WHERE story = ? AND outlet IS NOT NULL ORDER BY 1"
        with self._database.read() as connection:
            return column(connection, query, story)

    def _members(self, story: int) -> list[Member]:
        with self._database.read() as connection:
            rows = connection.execute(f"{_ENTRIES} WHERE story = ? ORDER BY time, row", [story]).fetchall()
            return [
                Member(
                    load_article(connection, row["row"]),
                    own.lang,
                    own.copy_of,
                    own.roundup,
                    own.copy_is_later,
                )
                for row, own in zip(rows, map(_entry, rows), strict=True)
            ]


def changes(connection: Connection, after: int, limit: int) -> list[Change]:
    rows = connection.execute(
        "SELECT * FROM changes WHERE cursor > ? ORDER BY cursor LIMIT ?", (after, limit)
    )
    return [
        Change(cursor, kind, story, tuple(json.loads(ids)), into, utc(at))
        for cursor, kind, story, ids, into, at in rows
    ]


def own_columns(connection: Connection) -> dict[str, str]:
    """The names under which users' own columns are exported. One that newsprism also has gets a prefix."""
    given = column(connection, "SELECT DISTINCT key FROM contents, json_each(article, '$.extra')")
    names = {}
    for key in given:
        names[key] = key
        while names[key] in EXPORT_COLUMNS or (names[key] != key and names[key] in given):
            names[key] = f"own_{names[key]}"
    return names


def export_rows(connection: Connection, own: dict[str, str], where: Filter) -> Iterator[dict[str, Any]]:
    condition, values = where.condition()
    for row in connection.execute(f"{_ENTRIES} WHERE {condition} ORDER BY row", values):
        given = json.loads(column(connection, "SELECT article FROM contents WHERE row = ?", row["row"])[0])
        found = {"story": row["story_id"], "lang": given["lang"] or row["lang"], "copy_of": row["copy_of"]}
        found |= {"roundup": bool(row["roundup"]), "added": utc(row["added"]).isoformat(timespec="seconds")}
        found |= {"copy_is_later": _copy_is_later(row), **load_subjects(connection, row["row"])}
        yield {name: (given | found)[name] for name in EXPORT_COLUMNS} | {
            own[key]: cell for key, cell in given["extra"].items()
        }


def story_id_of(connection: Connection, article: str) -> str | None:
    query = "SELECT stories.id FROM articles JOIN stories ON number = story WHERE articles.id = ?"
    return next(iter(column(connection, query, article)), None)


def entry_at(connection: Connection, row: int) -> Entry:
    return _entries(connection, "row = ?", row)[0]


def entries(connection: Connection, story: int | None, where: Filter, page: tuple[int, int]) -> list[Entry]:
    """A story's by date, or all in the order that they were added."""
    condition, values = where.condition()
    if story:
        return _entries(
            connection,
            f"story = ? AND {condition} ORDER BY time, row LIMIT ? OFFSET ?",
            story,
            *values,
            *page,
        )
    return _entries(connection, f"{condition} ORDER BY row LIMIT ? OFFSET ?", *values, *page)
