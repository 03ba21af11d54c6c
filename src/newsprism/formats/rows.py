"""Make articles of the records of one file or table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from newsprism.article import Article
from newsprism.dates import AmbiguousDate, DateOrder, implied_order, parse_date
from newsprism.errors import InputError
from newsprism.formats.columns import AmbiguousColumns, make_article, normal_name, split_fields
from newsprism.formats.options import ReadOptions
from newsprism.formats.record import Record
from newsprism.progress import log

Located = tuple[str, Article]


class Ambiguous(InputError):
    """The input can be read in two ways, so reading stops until the user says which."""


def articles_of_records(records: Callable[[], Iterable[Record]], options: ReadOptions) -> Iterator[Located]:
    """`records` starts the reading, which happens again if a date leaves the order of day and month open."""
    table = _Table(options)
    try:
        yield from table.articles(records(), options.date_order)
    except AmbiguousDate as error:
        if not (order := _order_of_dates(records(), options.columns)):
            raise Ambiguous(f"{error}; say which with --date-order dmy or mdy") from error
        yield from table.articles(islice(records(), table.done, None), order)
    table.finish()


class _Table:
    def __init__(self, options: ReadOptions) -> None:
        self.done = 0
        self._options, self._unmatched = options, _UnmatchedColumns(options.columns)
        self._undated: list[str] = []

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

    def finish(self) -> None:
        self._unmatched.finish(self._options)
        if undated := self._undated:
            more = f", as are {len(undated) - 1} more like it" if len(undated) > 1 else ""
            log.warning("%s, so the article is read without one%s", undated[0], more)

    def _article(self, record: Record, order: DateOrder | None) -> Article:
        if record.fault:
            raise InputError(record.fault)
        self._unmatched.see(record.where, record.fields)
        fields, extra = split_fields(record.fields, self._options.columns)
        published = None
        if self._options.dates and "published" in fields:
            try:
                published = parse_date(fields["published"], order)
            except AmbiguousDate:
                raise
            except InputError as error:
                self._undated.append(f"{record.where}: {error}")
                extra["published_as_given"] = fields["published"]
        if extra.get("date_in_future") is True:
            log.warning("%s: its date, %s, is in the future", record.where, published)
        return make_article(fields, extra, published)


def _order_of_dates(records: Iterable[Record], columns: Mapping[str, str]) -> DateOrder | None:
    """One date such as 25/12/2024 settles the order for its whole file."""
    orders = set()
    for record in records:
        with suppress(InputError):
            orders.add(implied_order(split_fields(record.fields, columns)[0].get("published")))
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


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
