"""Add articles: skip or refuse the known ones, and store the rest where they belong, a batch at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection, Row
from typing import Literal

from newsprism.article import Article
from newsprism.collection.contents import last_row, load_article, save_profiles
from newsprism.collection.database import Database, column
from newsprism.collection.editing import Editor
from newsprism.collection.index import Index
from newsprism.collection.placing import Group, Placement, RecentTerms, place
from newsprism.collection.words import index_words
from newsprism.files.options import OnSkip
from newsprism.profile import Profile, profile_job
from newsprism.shelf import picked
from newsprism.weights import Weights
from newsprism.workers import Compute

Outcome = Literal["added", "replaced", "unchanged", "refused"]

# Larger batches share more of the work of placing, and keep other writers waiting for longer.
_BATCH = 512


@dataclass(frozen=True, slots=True)
class Addition:
    """What became of one article. `story` is None if it was refused."""

    id: str
    story: str | None
    outcome: Outcome


class Adder:
    def __init__(self, database: Database, index: Index) -> None:
        self._database, self._index, self._terms = database, index, RecentTerms()

    def add(
        self,
        articles: Sequence[Article],
        replace: bool,
        compute: Compute,
        on_skip: OnSkip,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> list[Addition]:
        with self._database.read() as connection:
            outcomes = {article.id: _outcome(connection, article, replace) for article in articles}
        wanted = [i for i, outcome in enumerate(outcomes.values()) if outcome in ("added", "replaced")]
        new = picked(articles, wanted)
        profiled = zip(new, profile_job(Weights(), compute).run(new), strict=True)
        done = 0
        while batch := list(islice(profiled, _BATCH)):
            done += len(batch)
            outcomes |= self._store(batch, replace)
            if on_progress:
                on_progress(done, len(new))
        for id_, outcome in outcomes.items():
            if outcome == "refused":
                on_skip(
                    f"{id_!r}: another article is stored under this id. Give it a new "
                    f"id, or ask for --replace"
                )
        query = "SELECT stories.id FROM articles JOIN stories ON number = story WHERE articles.id = ?"
        with self._database.read() as connection:
            return [
                Addition(
                    id_,
                    None if outcome == "refused" else next(iter(column(connection, query, id_)), None),
                    outcome,
                )
                for id_, outcome in outcomes.items()
            ]

    def warm_up(self) -> None:
        with self._database.write() as connection:
            self._index.entries(connection)
            self._terms.before(connection)
            self._terms.counted_until(last_row(connection))

    def _store(self, batch: list[tuple[Article, bytes]], replace: bool) -> dict[str, Outcome]:
        batch.sort(key=lambda item: (item[0].fingerprint, item[0].id))
        with self._database.write() as connection:
            # Another writer may have come first, so the outcomes are found again under the lock.
            outcomes = {article.id: _outcome(connection, article, replace) for article, _ in batch}
            batch = [item for item in batch if outcomes[item[0].id] in ("added", "replaced")]
            if not batch:
                return outcomes
            articles, packed = (list(part) for part in zip(*batch, strict=True))
            entries, editor = self._index.entries(connection), Editor(connection)
            former = {i: row for i, article in enumerate(articles) if (row := _stored(connection, article))}
            editor.remove([row["row"] for row in former.values()])
            try:
                profiles = list(map(Profile.unpack, packed))
                placement = place(connection, entries, self._terms.before(connection), articles, profiles)
                rows = _Writer(editor, articles, profiles, former).write(placement)
                save_profiles(connection, [rows[i] for i in range(len(articles))], packed)
                for i in rows:
                    index_words(connection, rows[i], articles[i])
                editor.finish()
                last = last_row(connection)
                connection.commit()
            except BaseException:
                self._terms.forget()
                raise
            self._terms.counted_until(last)
        return outcomes


def _stored(connection: Connection, article: Article) -> Row | None:
    return connection.execute("SELECT * FROM articles WHERE id = ?", [article.id]).fetchone()


def _outcome(connection: Connection, article: Article, replace: bool) -> Outcome:
    if not (stored := _stored(connection, article)):
        return "added"
    if replace:
        return "unchanged" if load_article(connection, stored["row"]).pack() == article.pack() else "replaced"
    if stored["fingerprint"] == article.fingerprint:
        return "unchanged"
    return "replaced" if article.url and article.url == stored["url"] else "refused"


class _Writer:
    """Carries out a placement. `former` has the old rows of the articles that are being replaced."""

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
            return story or self.editor.new_story(
                self.profiles[first].fingerprint, self.articles[first].id
            ), self.editor.new_cluster()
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
                "INSERT INTO articles (id, fingerprint, story, cluster, moved, original, "
                "roundup, published, added,"
                f" time, fresh, lang, outlet, url, headline) VALUES ({', '.join('?' * 15)}) RETURNING row",
                *(article.id, self.profiles[i].fingerprint, *placed, *dates),
                *(self.profiles[i].lang, article.outlet, article.url, article.headline),
            )
            self.connection.execute("INSERT INTO contents VALUES (?, ?)", (row, article.pack().decode()))
            self.rows[i] = row
        self.editor.joined(story, [self.articles[i].id for i in members])
