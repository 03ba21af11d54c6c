"""Make articles of the records of one file or table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from newsprism.article import Article
from newsprism.dates import AmbiguousDate, DateOrder, implied_order, parse_date
from newsprism.errors import InputError
from newsprism.files.columns import AmbiguousColumns, make_article, normal_name, split_fields
from newsprism.files.options import ReadOptions
from newsprism.files.record import Record
from newsprism.progress import log

Located = tuple[str, Article]


class Ambiguous(InputError):
    """The input can be read in two ways, so reading stops until the user says which."""


def articles_of_records(records: Callable[[], Iterable[Record]], options: ReadOptions) -> Iterator[Located]:
    """`records` starts the reading, which happens again if a date leaves the order of day and month open."""
    order, done, undated, unmatched = options.date_order, 0, [], _UnmatchedColumns(options.columns)
    while True:
        try:
            for number, (where, record, fault) in enumerate(records()):
                if number < done:
                    continue
                try:
                    if fault:
                        raise InputError(fault)
                    unmatched.see(where, record)
                    fields, extra = split_fields(record, options.columns)
                    published = None
                    if options.dates and "published" in fields:
                        try:
                            published = parse_date(fields["published"], order)
                        except AmbiguousDate:
                            raise
                        except InputError as error:
                            undated.append(f"{where}: {error}")
                            extra["published_as_given"] = fields["published"]
                    if extra.get("date_in_future") is True:
                        log.warning("%s: its date, %s, is in the future", where, published)
                    yield where, make_article(fields, extra, published)
                except AmbiguousColumns as error:
                    raise Ambiguous(f"{where}: {error}") from error
                except AmbiguousDate:
                    raise
                except InputError as error:
                    unmatched.skip(f"{where}: {error}", options)
                done += 1
            break
        except AmbiguousDate as error:
            fault = f"{where}: {error}; say which with --date-order dmy or mdy"
        if not (order := _order_of_dates(records(), options.columns)):
            raise Ambiguous(fault)
    unmatched.finish(options)
    if undated:
        more = f", as are {len(undated) - 1} more like it" if len(undated) > 1 else ""
        log.warning("%s, so the article is read without one%s", undated[0], more)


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
