"""Add articles: skip or refuse the known ones, and store the rest where they belong, a batch at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection, Row
from typing import Literal

from newsprism.article import Article
from newsprism.collection.contents import NewProfiles, last_row, load_article
from newsprism.collection.database import Database, column
from newsprism.collection.editing import Editor
from newsprism.collection.index import Index
from newsprism.collection.placing import Placer, RecentTerms
from newsprism.collection.words import index_words
from newsprism.collection.writing import Writer
from newsprism.formats.options import OnSkip
from newsprism.profile import profile_job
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
        profiled = zip(new, profile_job(Weights(), compute).run(new, ahead=2 * _BATCH), strict=True)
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
                made = NewProfiles(packed)
                placement = Placer(connection, self._terms.before(connection), articles, made).place(entries)
                rows = Writer(editor, placement, articles, made.profiles, former).write()
                made.save(connection, rows)
                for stored, article in zip(rows, articles, strict=True):
                    index_words(connection, stored, article)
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
