"""Carry out a placement: store new articles in their stories, and merge the stories that they join."""

import time
from collections import defaultdict
from collections.abc import Container, Iterator
from sqlite3 import Row

from newsprism.article import Article
from newsprism.collection.database import column
from newsprism.collection.editing import Editor
from newsprism.collection.placing import Group, Placement
from newsprism.profile import Profile

_INSERT = f"""
    INSERT INTO articles (
        id, fingerprint, story, cluster, moved, original, roundup,
        published, added, time, fresh, lang, outlet, url, headline
    ) VALUES ({", ".join("?" * 15)}) RETURNING row"""


class Writer:
    """`former` has the old rows of the articles that are being replaced."""

    def __init__(
        self, editor: Editor, articles: list[Article], profiles: list[Profile], former: dict[int, Row]
    ) -> None:
        self.editor, self.connection = editor, editor.connection
        self.articles, self.profiles, self.former = articles, profiles, former
        self.rows: dict[int, int] = {}

    def write(self, placement: Placement) -> dict[int, int]:
        """The row of each article."""
        # Where a user has put an article, its new text stays.
        kept = {i: row["story"] for i, row in self.former.items() if row["moved"]}
        for i, story in kept.items():
            self._insert([i], story, self.editor.new_cluster(), moved=True)
        # Stories are numbered as they are made, and the newest are shown first.
        for group in sorted(
            placement.groups, key=lambda group: min(self.profiles[i].day or 0 for i in group.new)
        ):
            if members := [i for i in group.new if i not in kept]:
                self._insert(members, *self._home(group._replace(new=members)), roundups=placement.roundups)
        for i, original in self._copies(placement):
            if i not in kept:
                story, cluster = self.connection.execute(
                    "SELECT story, cluster FROM articles WHERE row = ?", [original]
                ).fetchone()
                self._insert([i], story, cluster, original=original)
        for i, row in self.former.items():
            if self.editor.is_empty(left := self.editor.current(row["story"])):
                self.editor.merge(
                    left, column(self.connection, "SELECT story FROM articles WHERE row = ?", self.rows[i])[0]
                )
        return self.rows

    def _copies(self, placement: Placement) -> Iterator[tuple[int, int]]:
        yield from placement.copies_of_stored.items()
        yield from ((i, self.rows[original]) for i, original in placement.copies_of_new.items())

    def _home(self, group: Group) -> tuple[int, int]:
        """The story and cluster for a group. Of several that it joins, the oldest story takes in the rest."""
        query = "SELECT story FROM articles WHERE cluster = ? AND original IS NULL LIMIT 1"
        clusters = defaultdict(list)
        for cluster in group.clusters:
            clusters[column(self.connection, query, cluster)[0]].append(cluster)
        if not clusters:
            left = (self.editor.current(self.former[i]["story"]) for i in group.new if i in self.former)
            first = min(group.new, key=lambda i: (self.profiles[i].day is None, self.profiles[i].day))
            story = next(filter(self.editor.is_empty, left), None)
            story = story or self.editor.new_story(self.profiles[first].fingerprint, self.articles[first].id)
            return story, self.editor.new_cluster()
        home = min(clusters)
        for story in sorted(clusters):
            if not self.editor.are_apart(story, home):
                self.editor.merge(story, home)
                self.connection.executemany(
                    "UPDATE articles SET cluster = ? WHERE story = ? AND cluster = ?",
                    [
                        (clusters[home][0], home, cluster)
                        for cluster in clusters[story]
                        if cluster != clusters[home][0]
                    ],
                )
        return home, clusters[home][0]

    def _insert(
        self,
        members: list[int],
        story: int,
        cluster: int,
        *,
        original: int | None = None,
        moved: bool = False,
        roundups: Container[int] = (),
    ) -> None:
        now = time.time()
        for i in members:
            article = self.articles[i]
            added = self.former[i]["added"] if i in self.former else now
            moment = article.published.timestamp() if article.published else added
            placed = (story, cluster, moved, original, i in roundups)
            dates = (article.published and article.published.isoformat(), added, moment, min(moment, added))
            [row] = column(
                self.connection,
                _INSERT,
                *(article.id, self.profiles[i].fingerprint, *placed, *dates),
                *(self.profiles[i].lang, article.outlet, article.url, article.headline),
            )
            self.connection.execute("INSERT INTO contents VALUES (?, ?)", (row, article.pack().decode()))
            self.rows[i] = row
        self.editor.joined(story, [self.articles[i].id for i in members])
