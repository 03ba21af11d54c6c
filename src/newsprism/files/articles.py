"""Read articles from files, folders, standard input and mappings."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from newsprism.article import Article
from newsprism.dates import AmbiguousDate, DateOrder, implied_order, parse_date
from newsprism.errors import InputError, SkippedInput
from newsprism.files.columns import (
    ARTICLE_COLUMNS,
    AmbiguousColumns,
    is_article_header,
    make_article,
    normal_name,
    split_fields,
)
from newsprism.files.documents import page_fields, text_fields
from newsprism.files.records import Record, detect_format, read_records
from newsprism.files.sources import STANDARD_INPUT, files_in, load, uncompressed_name
from newsprism.progress import log

ArticleInput = Article | Mapping[str, Any] | str | PathLike[str]
OnSkip = Callable[[str], None]


def warn_of_skip(message: str) -> None:
    warnings.warn(message, SkippedInput, stacklevel=2)


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    encoding: str | None = None
    on_skip: OnSkip = warn_of_skip
    dates: bool = True
    """Work that has no use for dates should not stop at an ambiguous one."""

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - {*ARTICLE_COLUMNS, "label"}:
            raise InputError(f"{min(unknown)!r} is not a field of an article: {', '.join(ARTICLE_COLUMNS)}")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"{self.encoding!r} is not a known encoding") from error


def read_articles(inputs: Iterable[ArticleInput], options: ReadOptions) -> list[Article]:
    """Every article of `inputs`, in order. One that is given twice is kept once."""
    first_seen: dict[str, tuple[str, Article]] = {}
    repeats = 0
    for where, article in _located_articles(list(inputs), options):
        earlier_where, earlier = first_seen.setdefault(article.id, (where, article))
        if earlier is not article:
            if earlier.fingerprint != article.fingerprint:
                raise InputError(
                    f"{earlier_where} and {where} are different articles with one id, {article.id!r}"
                )
            repeats += 1
    if repeats:
        log.warning("Articles given more than once, and counted once: %d", repeats)
    return [article for _, article in first_seen.values()]


def _located_articles(inputs: list[ArticleInput], options: ReadOptions) -> Iterator[tuple[str, Article]]:
    records: list[Record] = []
    paths: list[Path] = []
    for number, item in enumerate(inputs, 1):
        if isinstance(item, str | PathLike):
            paths.extend(files_in(Path(item)))
        elif isinstance(item, Mapping):
            records.append(Record(f"item {number}", dict(item)))
        elif not isinstance(item, Article):
            raise InputError(f"item {number} is a {type(item).__name__}, not an Article, a mapping or a path")
    from_mappings = dict(_articles(records, options))
    stems = Counter(uncompressed_name(path).stem for path in set(paths))
    for number, item in enumerate(inputs, 1):
        where = f"item {number}"
        if article := item if isinstance(item, Article) else from_mappings.get(where):
            yield where, article
    for path in dict.fromkeys(paths):
        stem = uncompressed_name(path).stem
        yield from _file_articles(path, stem if stems[stem] == 1 else path.as_posix(), options)


def _file_articles(path: Path, name_as_id: str, options: ReadOptions) -> Iterator[tuple[str, Article]]:
    is_header = partial(is_article_header, chosen=options.columns)
    try:
        source = load(path)
        kind = detect_format(source, is_header, options.encoding)
        if source.damage and (kind in ("text", "page") or not source.data):
            raise InputError(source.damage)
        if kind in ("text", "page"):
            if path == STANDARD_INPUT and not source.data.strip():
                return
            fields = (text_fields if kind == "text" else page_fields)(source, options.encoding)
            records, options = [Record(source.name, fields)], replace(options, columns={})
        else:
            records = list(read_records(source, kind, is_header, options.encoding))
    except (InputError, UnicodeError) as error:
        options.on_skip(f"{path}: {error}")
        return
    one_article = kind in ("text", "page") or (kind == "json" and len(records) == 1)
    for where, article in _articles(
        records, options, name_as_id if one_article and path != STANDARD_INPUT else None
    ):
        yield where, _with_image_beside(article, path)
    if source.damage:
        options.on_skip(f"{source.name}: {source.damage}")


def _with_image_beside(article: Article, path: Path) -> Article:
    """A relative image path means a file beside the table, wherever the command is run."""
    address = article.image or "//"
    with suppress(OSError, ValueError):
        if "//" not in address and "\\\\" not in address and (path.parent / address).is_file():
            return replace(article, image=str(path.parent / address))
    return article


def _articles(
    records: list[Record], options: ReadOptions, default_id: str | None = None
) -> Iterator[tuple[str, Article]]:
    _check_chosen_columns(records, options.columns)
    rows = []
    for where, record, fault in records:
        try:
            if fault:
                raise InputError(fault)
            rows.append((where, *split_fields(record, options.columns)))
        except AmbiguousColumns as error:
            raise InputError(f"{where}: {error}") from error
        except InputError as error:
            options.on_skip(f"{where}: {error}")

    # One date such as 25/12/2024 settles the order of day and month for its whole file.
    orders = {implied_order(fields.get("published")) for _, fields, _ in rows} - {None}
    order = options.date_order or (orders.pop() if len(orders) == 1 else None)
    undated = []
    for where, fields, extra in rows:
        published = None
        try:
            published = (
                parse_date(fields["published"], order) if options.dates and "published" in fields else None
            )
        except AmbiguousDate as error:
            raise InputError(f"{where}: {error}; say which with --date-order dmy or mdy") from error
        except InputError as error:
            undated.append(f"{where}: {error}")
        try:
            yield where, make_article({"id": default_id} | fields, extra, published)
        except InputError as error:
            options.on_skip(f"{where}: {error}")
    if undated:
        more = f", as are {len(undated) - 1} more like it" if len(undated) > 1 else ""
        log.warning("%s, so the article is read without one%s", undated[0], more)


def _check_chosen_columns(records: list[Record], chosen: Mapping[str, str]) -> None:
    if chosen and (present := {column for record in records for column in record.fields}):
        for column in chosen.values():
            if normal_name(column) not in set(map(normal_name, present)):
                listed = ", ".join(sorted(map(str, present)))
                raise InputError(f"{records[0].where}: there is no column {column!r}, only {listed}")
