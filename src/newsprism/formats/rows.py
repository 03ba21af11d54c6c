"""Make articles of the records of one file or table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from newsprism.article import Article
from newsprism.article.dates import AmbiguousDate, DateOrder, has_short_year, parse_date, shared_order
from newsprism.errors import InputError
from newsprism.formats.cells import make_article, tidied
from newsprism.formats.columns import AmbiguousColumns, Layout, is_export, normal_name
from newsprism.formats.guessing import guessed_layout
from newsprism.formats.options import ReadOptions
from newsprism.formats.reading import ColumnUse
from newsprism.formats.record import Record
from newsprism.formats.tables import NoHeader
from newsprism.runtime.progress import log

Located = tuple[str, Article]
Records = Callable[[], Iterable[Record]]
"""Starts the reading, which happens again if a date leaves the order of day and month open."""

SAMPLE_ROWS = 200


class Ambiguous(InputError):
    """The input can be read in two ways, so reading stops until the user says which."""


def scraped_articles(records: Iterable[Record], options: ReadOptions) -> Iterator[Located]:
    """The records of pages and feeds, whose fields are newsprism's own."""
    for where, given, fault in records:
        try:
            if fault:
                raise InputError(fault)
            fields, extra = Layout().split(given)
            if extra.get("date_in_future"):
                log.warning("%s: its date, %s, is in the future", where, fields["published"])
            yield where, make_article(fields, extra, fields.get("published"))
        except InputError as error:
            options.on_skip(f"{where}: {error}")


def layout_of(name: str, sample: Iterable[Record], options: ReadOptions) -> Layout:
    try:
        return guessed_layout([record.fields for record in sample], options.columns, options.dates)
    except AmbiguousColumns as error:
        raise Ambiguous(f"{name}: {error}") from error


def table_articles(
    name: str, records: Records, options: ReadOptions, headed: bool = False
) -> Iterator[Located]:
    """A `headed` table has the same columns throughout, so one without a text is one fault and not many."""
    sample = list(islice(rest := iter(records()), SAMPLE_ROWS))
    table = _Table(name, layout_of(name, sample, options), options)
    if headed and (present := next(filter(None, (record.fields for record in sample)), None)):
        matches = table.layout.matches(tuple(present))
        if not (matches["title"] or matches["text"] or options.columns):
            raise NoHeader(", ".join(present))
    try:
        yield from table.articles(chain(sample, rest), options.date_order)
    except AmbiguousDate as error:
        order = shared_order(table.dates(records()))
        if options.dates and not order:
            raise Ambiguous(f"{error}; say which with --date-order dmy, mdy or ymd") from error
        table.asks = options.dates
        yield from table.articles(islice(records(), table.done, None), order)
    table.finish()


class _Table:
    def __init__(self, name: str, layout: Layout, options: ReadOptions) -> None:
        self.done, self.layout, self.asks = 0, layout, True
        self._name, self._options, self._unmatched = name, options, _UnmatchedColumns(options.columns)
        self._undated: list[str] = []
        self._shapes: dict[tuple[str, ...], None] = {}

    def articles(self, records: Iterable[Record], order: DateOrder | None) -> Iterator[Located]:
        for record in records:
            try:
                article = self._article(record, order)
            except AmbiguousColumns as error:
                raise Ambiguous(f"{record.where}: {error}") from error
            except AmbiguousDate as error:
                raise AmbiguousDate(f"{record.where}: {error}") from error
            except InputError as error:
                self._unmatched.skip(f"{record.where}: {error}", self._options)
            else:
                yield record.where, article
            self.done += 1

    def dates(self, records: Iterable[Record]) -> Iterator[object]:
        for record in records:
            with suppress(InputError):
                yield self.layout.split(record.fields)[0].get("published")

    def finish(self) -> None:
        self._unmatched.finish(self._options)
        if undated := self._undated:
            more = f", as are {len(undated) - 1} more like it" if len(undated) > 1 else ""
            log.warning("%s, so the article is read without one%s", undated[0], more)
        used = {
            columns[0]: field
            for shape in self._shapes
            for field, columns in self.layout.matches(shape).items()
            if columns
        }
        if used:
            unused = [column for column in dict.fromkeys(chain(*self._shapes)) if column not in used]
            by_content = [column for _, column in self.layout.guessed]
            self._options.reading.note_columns(ColumnUse(self._name, used, by_content, unused))

    def _article(self, record: Record, order: DateOrder | None) -> Article:
        if record.fault:
            raise InputError(record.fault)
        self._unmatched.see(record.where, record.fields)
        fields, extra = self.layout.split(record.fields)
        if len(self._shapes) < SAMPLE_ROWS:
            self._shapes[tuple(record.fields)] = None
        fields = fields if is_export(record.fields) else tidied(fields)
        if "published" not in fields:
            return make_article(fields, extra, None)
        given = fields["published"]
        try:
            if not order and has_short_year(given):
                raise AmbiguousDate(f"{given!r} could have its day, its month or its year first")
            published = parse_date(given, order)
        except InputError as error:
            if isinstance(error, AmbiguousDate) and self.asks:
                raise
            article = make_article(fields, extra | {"published_as_given": given}, None)
            if self._options.dates:
                self._undated.append(f"{record.where}: {error}")
            # Rows that differ only in a date that was left open are still two articles.
            left_open = isinstance(error, AmbiguousDate) and "id" not in fields
            return replace(article, id=article.derived_id(str(given))) if left_open else article
        return make_article(fields, extra, published)


class _UnmatchedColumns:
    """Chosen columns that no record has had yet. A misspelt one gives one error, not one for each row."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.missing = {normal_name(column): column for column in chosen.values()}
        self.present: set[str] = set()
        self.held_back: list[str] = []
        self.first = ""

    def see(self, where: str, record: Mapping[str, Any]) -> None:
        if self.missing:
            self.first = self.first or where
            self.present.update(map(str, record))
            for column in record:
                self.missing.pop(normal_name(column), None)

    def skip(self, message: str, options: ReadOptions) -> None:
        (self.held_back.append if self.missing else options.on_skip)(message)

    def finish(self, options: ReadOptions) -> None:
        if self.missing and self.present:
            listed = ", ".join(sorted(self.present))
            raise Ambiguous(f"{self.first}: there is no column {min(self.missing.values())!r}, only {listed}")
        for message in self.held_back:
            options.on_skip(message)
