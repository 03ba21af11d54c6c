"""Put articles, new or in the place of stored ones, into their stories."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from newsprism.article import Article
from newsprism.collection.placing import Placer, RecentTerms
from newsprism.collection.storage import imports
from newsprism.collection.storage.contents import NewProfiles, last_row, stored_row
from newsprism.collection.storage.database import Connection, Database
from newsprism.collection.storage.editor import Editor
from newsprism.collection.storage.index import Index
from newsprism.collection.storage.words import index_words
from newsprism.collection.writing import Writer
from newsprism.model import Model
from newsprism.text.profile import profile_job

# Larger batches share more of the work of placing, and keep other writers waiting for longer.
BATCH = 512

Profiled = Mapping[tuple[str | None, ...], bytes]
"""Packed profiles that were made before the lock was taken, by `profile_key`."""


def profile_key(article: Article) -> tuple[str | None, ...]:
    return article.fingerprint, article.lang, article.host, article.source


class Storer:
    def __init__(self, database: Database, index: Index, model: Model) -> None:
        self._database, self._index, self.model, self._terms = database, index, model, RecentTerms()

    def warm_up(self) -> None:
        if self._database.read_only:
            return
        with self._database.write() as connection:
            self._index.entries(connection)
            self._terms.before(connection)
            self._terms.counted_until(last_row(connection))

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """`store` may be called once in it, before any article is changed."""
        with self._database.write() as connection:
            try:
                yield connection
                connection.commit()
            except BaseException:
                self._terms.forget()
                raise

    def store(self, connection: Connection, batch: Sequence[tuple[Article, int]], ready: Profiled) -> None:
        """Each article comes with the import that it is credited to."""
        if not batch:
            return
        batch = sorted(batch, key=lambda item: (item[0].fingerprint, item[0].id))
        articles, entries, editor = (
            [item[0] for item in batch],
            self._index.entries(connection),
            Editor(connection),
        )
        # Another writer came first, so some versions are not those that were expected.
        if late := [article for article in articles if profile_key(article) not in ready]:
            ready = {
                **ready,
                **dict(zip(map(profile_key, late), profile_job(self.model).run(late), strict=True)),
            }
        found = (stored_row(connection, article.id) for article in articles)
        former = {position: row for position, row in enumerate(found) if row}
        editor.remove([row["row"] for row in former.values()])
        made = NewProfiles([ready[profile_key(article)] for article in articles])
        placement = Placer(connection, self._terms.before(connection), articles, made, self.model).place(
            entries
        )
        rows = Writer(editor, placement, articles, made.profiles, former).write()
        made.save(connection, rows, self.model)
        for row, (article, import_) in zip(rows, batch, strict=True):
            index_words(connection, row, article)
            imports.credit(connection, import_, row)
        editor.finish()
        self._terms.counted_until(last_row(connection))
