"""Stored articles as grouping sees them: as members of stories."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from newsprism.collection.storage.database import AMONG, column, listed


class StoredMember(NamedTuple):
    row: int
    id: str
    fingerprint: str
    story: int
    held: bool
    """A user has put it in its story."""
    original: int | None


class StorySize(NamedTuple):
    story: int
    texts: int
    texts_when_grouped: int
    edited: bool


_MEMBERS = "SELECT row, id, fingerprint, story, held, original FROM articles"


def _members(connection: Connection, clauses: str, *values: object) -> list[StoredMember]:
    return [StoredMember(*row) for row in connection.execute(f"{_MEMBERS} {clauses}", values)]


def all_members(connection: Connection) -> list[StoredMember]:
    return _members(connection, "ORDER BY fingerprint, id")


def members_at(connection: Connection, rows: Iterable[int]) -> list[StoredMember]:
    return _members(connection, f"WHERE row {AMONG} ORDER BY row", listed(rows))


def texts_of(connection: Connection, story: int, limit: int = -1) -> list[StoredMember]:
    """A story's articles that are no copies, sorted by content."""
    return _members(
        connection, "WHERE story = ? AND original IS NULL ORDER BY fingerprint LIMIT ?", story, limit
    )


def latest_texts(connection: Connection, after: int, limit: int) -> list[int]:
    query = "SELECT row FROM articles WHERE row > ? AND original IS NULL ORDER BY row DESC LIMIT ?"
    return column(connection, query, after, limit)


def recent_partners(connection: Connection, limit: int) -> tuple[int, int]:
    """How many of how many of the latest texts have a partner."""
    query = """SELECT coalesce(sum(partnered), 0), count(partnered) FROM (
        SELECT partnered FROM articles WHERE original IS NULL ORDER BY row DESC LIMIT ?)"""
    return tuple(connection.execute(query, [limit]).fetchone())


def copy_counts(connection: Connection, rows: Iterable[int]) -> dict[int, int]:
    query = f"SELECT original, count(*) FROM articles WHERE original {AMONG} GROUP BY original"
    return dict(connection.execute(query, [listed(rows)]).fetchall())


def story_sizes(connection: Connection, stories: Iterable[int]) -> list[StorySize]:
    query = f"""SELECT number, texts, texts_when_grouped,
        EXISTS (SELECT 1 FROM articles WHERE story = number AND held) FROM stories WHERE number {AMONG}"""
    return [StorySize(*row) for row in connection.execute(query, [listed(stories)])]


def mark_grouped(connection: Connection, stories: Iterable[int]) -> None:
    connection.execute(
        f"UPDATE stories SET texts_when_grouped = texts WHERE number {AMONG}", [listed(stories)]
    )


def parted_stories(connection: Connection) -> list[tuple[int, int]]:
    return list(map(tuple, connection.execute("SELECT a, b FROM apart WHERE a < b")))


def save_findings(connection: Connection, findings: Iterable[tuple[int, bool, bool]]) -> None:
    """For each row, whether it is a round-up, and whether it has been seen with a partner."""
    connection.executemany(
        """UPDATE articles SET roundup = ?2, partnered = ?3 OR partnered IS 1
        WHERE row = ?1 AND (roundup != ?2 OR partnered IS NULL OR partnered < ?3)""",
        findings,
    )
