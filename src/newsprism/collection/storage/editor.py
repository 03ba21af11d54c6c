"""Change which articles a story has, keeping its summary and the log of changes in step."""

import json
import time
from collections.abc import Sequence
from itertools import count
from sqlite3 import Connection

from newsprism.clustering.story import story_id
from newsprism.collection.storage.contents import load_article
from newsprism.collection.storage.database import AMONG, column, listed
from newsprism.collection.storage.index import invalidate
from newsprism.collection.storage.summaries import sum_up
from newsprism.collection.storage.words import index_words
from newsprism.errors import NotFound


def story_number(connection: Connection, id_: str) -> int:
    """The story with this id, or the one that it was merged into."""
    if found := column(connection, "SELECT coalesce(merged_into, number) FROM stories WHERE id = ?", id_):
        return found[0]
    raise NotFound(f"There is no story with the id {id_!r}.")


class Editor:
    """The changes of one transaction. `finish` must come last."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._touched: set[int] = set()
        self._unannounced: set[int] = set()

    def id_of(self, story: int) -> str:
        return column(self.connection, "SELECT id FROM stories WHERE number = ?", story)[0]

    def current(self, story: int) -> int:
        return column(
            self.connection, "SELECT coalesce(merged_into, number) FROM stories WHERE number = ?", story
        )[0]

    def is_empty(self, story: int) -> bool:
        return not column(self.connection, "SELECT 1 FROM articles WHERE story = ? LIMIT 1", story)

    def are_apart(self, one: int, other: int) -> bool:
        return bool(column(self.connection, "SELECT 1 FROM apart WHERE a = ? AND b = ?", one, other))

    def new_story(self, *origin: str) -> int:
        ids = (story_id(*origin, "+" * attempt) for attempt in count())
        id_ = next(
            id_ for id_ in ids if not column(self.connection, "SELECT 1 FROM stories WHERE id = ?", id_)
        )
        query = "INSERT INTO stories (id, created) VALUES (?, ?)"
        story = self.connection.execute(query, (id_, time.time())).lastrowid or 0
        self._unannounced.add(story)
        return story

    def joined(self, story: int, ids: Sequence[str]) -> None:
        self._log("created" if story in self._unannounced else "grown", story, ids)
        self._unannounced.discard(story)

    def merge(self, story: int, into: int) -> None:
        if story == into:
            return
        both = {"story": story, "into": into}
        for statement in (
            "UPDATE articles SET story = :into WHERE story = :story",
            "UPDATE OR IGNORE apart SET a = :into WHERE a = :story",
            "UPDATE OR IGNORE apart SET b = :into WHERE b = :story",
            "DELETE FROM apart WHERE a = :story OR b = :story OR (a = :into AND b = :into)",
            "UPDATE stories SET (pinned, dismissed) = (SELECT max(pinned), min(dismissed) FROM stories"
            " WHERE number IN (:story, :into)) WHERE number = :into",
            "UPDATE stories SET merged_into = :into, articles = 0, texts = 0, pinned = 0,"
            " headline = '', names = '[]'"
            " WHERE number = :story OR merged_into = :story",
        ):
            self.connection.execute(statement, both)
        self._log("merged", story, into=self.id_of(into))
        self._touched.add(into)

    def transfer(self, rows: Sequence[int], source: int, into: int) -> None:
        """Take texts and their copies to another story. What a user decided about theirs goes along."""
        both = {"source": source, "into": into}
        self.connection.execute(
            """INSERT OR IGNORE INTO apart SELECT :into, b FROM apart WHERE a = :source
            UNION SELECT a, :into FROM apart WHERE b = :source""",
            both,
        )
        if into in self._unannounced:
            query = "UPDATE stories SET dismissed = (SELECT dismissed FROM stories WHERE number = :source)"
            self.connection.execute(f"{query} WHERE number = :into", both)
        self.shift(rows, source, into)

    def shift(self, rows: Sequence[int], source: int, into: int) -> None:
        which, both = f"WHERE row {AMONG} OR original {AMONG}", [listed(rows)] * 2
        self._log("shrunk", source, ids := column(self.connection, f"SELECT id FROM articles {which}", *both))
        self.connection.execute(f"UPDATE articles SET story = ? {which}", [into, *both])
        self.joined(into, ids)

    def fold(self, row: int, original: int, story: int) -> None:
        """Make a text, and its copies, copies of another in its story."""
        both = {"row": row, "original": original}
        self.connection.execute(
            "UPDATE articles SET original = :original WHERE row = :row OR original = :row", both
        )
        # A copy follows its original, so it can be held only by holding that.
        self.connection.execute(
            "UPDATE articles SET held = 1 WHERE row = :original"
            " AND (SELECT held FROM articles WHERE row = :row)",
            both,
        )
        self._touched.add(story)

    def unfold(self, rows: Sequence[int]) -> None:
        """Make copies texts of their own."""
        which = f"WHERE row {AMONG} AND original"
        if copies := dict(
            self.connection.execute(f"SELECT row, story FROM articles {which}", [listed(rows)]).fetchall()
        ):
            self.connection.execute(f"UPDATE articles SET original = NULL {which}", [listed(rows)])
            self._touched.update(copies.values())
            invalidate(self.connection, copies)

    def remove(self, rows: Sequence[int]) -> None:
        if not rows:
            return
        query = f"SELECT story, json_group_array(id) FROM articles WHERE row {AMONG} GROUP BY story"
        for story, ids in self.connection.execute(query, [listed(rows)]).fetchall():
            self._log("shrunk", story, json.loads(ids))
        for row in rows:
            index_words(self.connection, row, load_article(self.connection, row), remove=True)
            self.connection.execute("DELETE FROM articles WHERE row = ?", [row])
            if heir := column(
                self.connection, "SELECT row FROM articles WHERE original = ? ORDER BY time LIMIT 1", row
            ):
                self.connection.execute(
                    "UPDATE articles SET original = nullif(?, row) WHERE original = ?", (heir[0], row)
                )
                invalidate(self.connection, heir)
        invalidate(self.connection, rows)

    def has_others(self, story: int, row: int) -> bool:
        """Besides that article and its copies."""
        query = "SELECT 1 FROM articles WHERE story = ?1 AND row != ?2 AND original IS NOT ?2 LIMIT 1"
        return bool(column(self.connection, query, story, row))

    def keep_apart(self, one: int, other: int) -> None:
        self.connection.execute("INSERT OR IGNORE INTO apart VALUES (?1, ?2), (?2, ?1)", (one, other))

    def hold(self, *, row: int = 0, story: int = 0) -> None:
        """Keep an article with its copies, or all of a story's articles, where they are."""
        self.connection.execute(
            "UPDATE articles SET held = 1 WHERE row = ?1 OR original = ?1 OR story = ?2", (row, story)
        )

    def mark(self, story: int, pinned: bool | None, dismissed: bool | None) -> None:
        query = """UPDATE stories SET pinned = coalesce(?, pinned), dismissed = coalesce(?, dismissed)
            WHERE number = ?"""
        self.connection.execute(query, (pinned, dismissed, story))

    def finish(self) -> None:
        for story in sorted(self._touched):
            if self.current(story) != story:
                continue
            if self.is_empty(story):
                self._log("removed", story)
                self.connection.execute("DELETE FROM stories WHERE number = ?", [story])
            else:
                sum_up(self.connection, story)

    def _log(self, kind: str, story: int, ids: Sequence[str] = (), into: str | None = None) -> None:
        self._touched.add(story)
        self.connection.execute(
            'INSERT INTO changes (kind, story, articles, "into", at) SELECT ?, id, ?, ?, ? '
            "FROM stories WHERE number = ?",
            (kind, json.dumps(ids), into, time.time(), story),
        )
