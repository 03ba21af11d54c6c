"""The collection, as programs use it."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self, Unpack

from newsprism.article import Article
from newsprism.catalogue.selection import Location, resolve
from newsprism.clustering.pipeline import checked_breadth
from newsprism.clustering.same_event import same_event
from newsprism.clustering.story import Story
from newsprism.collection import user_edits
from newsprism.collection.adding import Adder, Additions
from newsprism.collection.feeds.polling import Poll, Poller
from newsprism.collection.feeds.settings import Polling
from newsprism.collection.matching import Arrival, Rules
from newsprism.collection.regrouping import Regrouping, regroup
from newsprism.collection.reindex import Reindexer
from newsprism.collection.relevance import Query
from newsprism.collection.search import best_matches, checked_query
from newsprism.collection.storage import imports, sightings, versions, views
from newsprism.collection.storage.contents import (
    article_count,
    load_article,
    load_subjects,
    load_verdict,
    row_of,
    rows_before,
    rows_of,
    save_verdict,
)
from newsprism.collection.storage.database import Connection, Database
from newsprism.collection.storage.editor import Editor, story_number
from newsprism.collection.storage.facets import FACETS, Facet, Tally, commonest, published_between, tallies
from newsprism.collection.storage.filters import Filter, moment
from newsprism.collection.storage.imports import Import, Kind
from newsprism.collection.storage.index import Index
from newsprism.collection.storage.settings import load_breadth, load_model_folder, save_model_folder
from newsprism.collection.storage.subscriptions import Subscriptions
from newsprism.collection.storage.sweeping import ask_for_sweep, sweep
from newsprism.collection.storage.trackers import Tracker
from newsprism.collection.storage.versions import Version
from newsprism.collection.storage.words import Mode, is_exact
from newsprism.collection.storing import Storer
from newsprism.collection.tracking import Coverage, Trackers
from newsprism.collection.undoing import Undone, undo
from newsprism.credibility.default import default_checker, verdict_version
from newsprism.credibility.verdict import Verdict
from newsprism.errors import InputError, ModelError, NotFound, StorageError
from newsprism.formats.articles import Articles, spool_articles
from newsprism.formats.options import ReadArguments, ReadOptions
from newsprism.formats.output import OUTPUT_SUFFIXES, check_destination, write_rows
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence
from newsprism.runtime.results import Results
from newsprism.runtime.workers import Compute


class Collection:
    """Articles and their stories in one file, which threads and processes can share.

    `breadth` is as for `stories`, and is kept in the file. Once there are articles, `regroup` changes it.
    `system` is a folder that `refit` has made, or "default". It is kept in the file too.
    """

    def __init__(
        self,
        path: Location,
        *,
        create: bool = True,
        breadth: float | None = None,
        system: Location | None = None,
    ) -> None:
        checked_breadth(breadth or 0)
        self._database = Database(Path(path), create)
        self.model = self._model(system)
        self._index = Index(self.model.encoder.width)
        self._storer = Storer(self._database, self._index, self.model)
        self._adder = Adder(self._database, self._storer)
        self.reindexer = Reindexer(self._database, self.model)
        self._update_profiles = self.reindexer.update_profiles
        self.feeds = Subscriptions(self._database)
        self.trackers = Trackers(self._database, self._index, self.model)
        if breadth is not None and breadth != self.breadth:
            self._start_with(breadth)

    def _model(self, system: Location | None) -> Model:
        with self._database.read() as connection:
            recorded = load_model_folder(connection)
        if system is None and recorded and not Path(recorded).is_dir():
            raise ModelError(
                f"{self._database.path} uses the model in {recorded}, which is gone. "
                "Name its new place, or `default`, with: newsprism regroup --system DIR"
            )
        if not isinstance(model := resolve(system or recorded), Model):
            raise ModelError("A collection takes the default system, or a folder that `refit` has made.")
        if (model.own and str(model.own)) != recorded:
            # One that cannot be loaded must not be recorded.
            same_event(model)
            with self._database.write() as connection:
                save_model_folder(connection, model.own)
        return model

    def _start_with(self, breadth: float) -> None:
        if len(self):
            message = f"{self._database.path} has the breadth {self.breadth:g}."
            self.close()
            raise InputError(f"{message} To change that, use: newsprism regroup --breadth {breadth:g}")
        self.regroup(breadth=breadth)

    @property
    def breadth(self) -> float:
        with self._database.read() as connection:
            return load_breadth(connection)

    def close(self) -> None:
        # It stays asked for, so a full disk only puts it off.
        with suppress(StorageError):
            sweep(self._database)
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._database.read() as connection:
            return article_count(connection)

    def add(
        self,
        articles: Articles,
        *,
        replace: bool = False,
        restore: bool = False,
        name: str | None = None,
        kind: Kind = "add",
        device: str = "cpu",
        cluster: str | None = None,
        on_progress: Callable[[int, int], None] | None = None,
        **reading: Unpack[ReadArguments],
    ) -> Additions:
        """Store articles and place them in stories, as one import. Adding one twice changes nothing.

        A different article under a stored id of your own is refused, unless `replace` is set. One that you
        removed by id stays out, unless `restore` or `replace` is.
        `on_progress` hears how many of how many new articles are stored.
        """
        read = spool_articles(articles, options := ReadOptions(**reading))
        self._update_profiles()

        def origin(connection: Connection, digest: str) -> int:
            return imports.start(connection, kind, name or read.reading.name(len(read)), digest, read.reading)

        rules = Rules(replace=replace, restore=restore or replace)
        additions = self._adder.add(
            MappedSequence(read, Arrival), rules, origin, Compute(device, cluster), on_progress
        )
        additions.reading = read.reading
        for refused in (addition.id for addition in additions if addition.outcome == "refused"):
            options.on_skip(
                f"{refused!r}: another article is stored under this id. "
                f"Give it a new id, or ask for --replace"
            )
        return additions

    def imports(self, *, limit: int = -1, offset: int = 0) -> Results[Import]:
        """Each upload, `add` and feed with what it brought, the latest first."""
        with self._database.read() as connection:
            return Results(imports.latest(connection, limit, offset))

    def undo(self, import_id: int) -> Undone:
        """Take out what an import alone has brought, and restore what it replaced. A feed is unfollowed."""
        self._update_profiles()
        undone = undo(self._database, self._storer, import_id)
        sweep(self._database, only_if_quick=True)
        return undone

    def versions(self, id_: str) -> Results[Version]:
        """An article's earlier versions, the oldest first."""
        with self._database.read() as connection:
            return Results(
                versions.earlier(connection, load_article(connection, row_of(connection, id_)).id).values()
            )

    def remove(self, ids: str | Iterable[str] = (), *, before: str | date | None = None) -> int:
        """Remove articles by id, and all that were published, or else added, before a date. Says how many."""
        with self._editing() as editor:
            rows = {row_of(editor.connection, id_) for id_ in ([ids] if isinstance(ids, str) else ids)}
            if before:
                old = set(rows_before(editor.connection, moment(before).timestamp())) - rows
                sightings.mark_pruned(editor.connection, old)
                rows |= old
            sightings.mark_removed(editor.connection, rows)
            versions.discard(editor.connection, rows)
            editor.remove(sorted(rows))
            if rows:
                ask_for_sweep(editor.connection)
        sweep(self._database, only_if_quick=True)
        return len(rows)

    def move(self, article: str, story: str | None = None) -> str:
        """Move an article and its copies to a story, or to a new one, whose id is returned."""
        with self._editing() as editor:
            row = row_of(editor.connection, article)
            return editor.id_of(
                user_edits.move(
                    editor, row, story_number(editor.connection, story) if story else None, self.model
                )
            )

    def merge(self, story: str, into: str) -> str:
        """Make one story part of another, whose id is returned. The old id still resolves."""
        with self._editing() as editor:
            home = story_number(editor.connection, into)
            user_edits.merge(editor, story_number(editor.connection, story), home, self.model)
            return editor.id_of(home)

    def regroup(self, *, breadth: float | None = None) -> Regrouping:
        """Group all the articles anew, at the present breadth or a new one. Moves and merges stand."""
        breadth = self.breadth if breadth is None else checked_breadth(breadth)
        self._update_profiles()
        return regroup(self._database, breadth, self.model)

    def mark(self, story: str, *, pinned: bool | None = None, dismissed: bool | None = None) -> None:
        with self._database.write() as connection:
            Editor(connection).mark(story_number(connection, story), pinned, dismissed)

    def article(self, id_: str) -> Article:
        with self._database.read() as connection:
            return load_article(connection, row_of(connection, id_))

    def entry(self, id_: str) -> views.Entry:
        with self._database.read() as connection:
            return views.entry_at(connection, row_of(connection, id_))

    def subjects(self, id_: str) -> dict[str, Any]:
        """An article's `topic`, `kind`, main `countries` and main `entities`."""
        with self._reading(subjects=True) as connection:
            return load_subjects(connection, row_of(connection, id_))

    def entries(
        self, story: str | None = None, *, where: Filter = Filter(), limit: int = 100, offset: int = 0
    ) -> Results[views.Entry]:
        """A story's articles by date, or all articles in the order that they were added."""
        with self._reading(where.by_subject) as connection:
            number = story_number(connection, story) if story else None
            return Results(views.entries(connection, number, where, (limit, offset)))

    def story(self, id_: str, *, languages: Sequence[str] = ()) -> Story:
        """The story with this id, or the one it was merged into. Its headline prefers `languages`."""
        with self._database.read() as connection:
            return views.Stories(self._database, connection, languages).numbered(
                [story_number(connection, id_)]
            )[0]

    def stories(
        self,
        order: views.Order = "top",
        *,
        where: Filter = Filter(),
        created_after: datetime | None = None,
        limit: int = 50,
        offset: int = 0,
        languages: Sequence[str] = (),
    ) -> Results[Story]:
        """The stories with an article that passes `where`. Only "new" and "largest" have single reports."""
        after = created_after.timestamp() if created_after else 0
        with self._reading(where.by_subject) as connection:
            stories = views.Stories(self._database, connection, languages)
            return Results(stories.page(order, where, (limit, offset), after))

    def changes(self, after: int = 0, limit: int = 1000) -> Results[views.Change]:
        """What has happened to stories since the change whose cursor is `after`."""
        with self._database.read() as connection:
            return Results(views.changes(connection, after, limit))

    def tallies(self, *, story: str | None = None, articles: Iterable[str] = ()) -> Results[Tally]:
        """Counts by day, country, language and source: of a story's articles, or of those with these ids."""
        with self._database.read() as connection:
            number = story_number(connection, story) if story else None
            return Results(tallies(connection, rows_of(connection, number, articles)))

    def published_between(self, first: date, last: date) -> int:
        """How many articles have a date from the first day to the last."""
        with self._database.read() as connection:
            return published_between(connection, first, last)

    def commonest(self, facet: Facet, limit: int = 200) -> list[str]:
        with self._database.read() as connection:
            return commonest(connection, facet, limit)

    def search(
        self,
        query: str | Article,
        *,
        mode: Mode = "auto",
        where: Filter = Filter(),
        limit: int = 20,
        offset: int = 0,
    ) -> Results[views.Entry]:
        """Articles, the best first. "auto" is exact for a query with AND, OR or NOT, or wholly in quotes."""
        if limit < 1 or offset < 0:
            raise InputError("A search's limit must be at least 1, and its offset at least 0.")
        if self.reindexer.progress and isinstance(query, str):
            # Until then there are only the words to go by.
            mode = "exact"
        else:
            self._update_profiles()
        with self._database.read() as connection:
            best = best_matches(connection, self._index, query, mode, where, limit + offset, self.model)
            return Results(views.scored_entries(connection, dict(best[offset:])))

    def track(self, query: str, *, mode: Mode = "auto") -> Tracker:
        """Save a query, or find the saved one."""
        return self.trackers.add(query := checked_query(query), is_exact(query, mode))

    def untrack(self, query: str, *, mode: Mode = "auto") -> None:
        """Forget a saved query. In "auto" mode it may have been saved in either."""
        query = checked_query(query)
        saved = [one for one in self.trackers.all() if one.query == query]
        exact = [one for one in saved if one.exact == is_exact(query, mode)]
        if not (found := exact or (saved if mode == "auto" else [])):
            raise NotFound(f"The query {query!r} is not being tracked.")
        self.trackers.remove(found[0].id)

    def coverage(
        self,
        tracker: int,
        *,
        where: Filter = Filter(),
        limit: int = 50,
        offset: int = 0,
        languages: Sequence[str] = (),
        facets: tuple[Facet, ...] = FACETS,
    ) -> Coverage:
        """A tracked query's stories, and its counts and shares."""
        self._update_profiles()
        return self.trackers.coverage(tracker, where, slice(offset, offset + limit), languages, facets)

    def verdict(self, id_: str) -> Verdict:
        """How a stored article reads. It is worked out on first asking, and kept."""
        version = verdict_version(self.model)
        with self._database.read() as connection:
            if kept := load_verdict(connection, row := row_of(connection, id_), version):
                return kept
            article = load_article(connection, row)
        [verdict] = default_checker(self.model).stream([article])
        if not self._database.read_only:
            with self._database.write() as connection:
                save_verdict(connection, row, version, verdict)
        return verdict

    def rows(self, *, where: Filter = Filter()) -> Iterator[dict[str, Any]]:
        """Every article with its story and its own columns, as the collection stood at the first."""
        with self._reading(subjects=True) as connection:
            yield from views.export_rows(connection, views.own_columns(connection), where)

    def export(self, path: str | os.PathLike[str], *, where: Filter = Filter()) -> None:
        check_destination(Path(path), [self._database.path], OUTPUT_SUFFIXES)
        with self._reading(subjects=True) as connection:
            own = views.own_columns(connection)
            settings = {"command": "export", "breadth": self.breadth, **where.to_dict()}
            columns = [*views.EXPORT_COLUMNS, *own.values()]
            write_rows(views.export_rows(connection, own, where), columns, Path(path), settings)

    def watch(
        self,
        how: Polling = Polling(),
        *,
        stop: threading.Event | None = None,
        on_poll: Callable[[Poll], None] | None = None,
    ) -> list[Poll]:
        """Poll each feed once. Given `stop`, go on polling until that is set, and tell only `on_poll`."""
        self._update_profiles()
        polls: list[Poll] = []
        if stop:
            Poller(self._database, self._adder, how, on_poll or (lambda _: None)).forever(stop)
        else:
            Poller(self._database, self._adder, how, on_poll or polls.append).once()
        return polls

    def warm_up(self) -> None:
        """Load now what the first search, addition and verdict would."""
        self._update_profiles()
        self._storer.warm_up()
        sample = Article(text="A ferry ran aground off Naxos on Tuesday.")
        self.search(sample, limit=1)
        Query(sample.text, self.model)
        list(default_checker(self.model).stream([sample]))

    def _reading(self, subjects: bool) -> AbstractContextManager[Connection]:
        """Topics and names come from the profiles. A server shows those that it has so far."""
        if subjects and not self.reindexer.progress:
            self._update_profiles()
        return self._database.read()

    @contextmanager
    def _editing(self) -> Iterator[Editor]:
        self._update_profiles()
        with self._database.write() as connection:
            yield (editor := Editor(connection))
            editor.finish()
