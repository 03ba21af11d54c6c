"""Read articles from files, folders, addresses, standard input, data frames and mappings."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from newsprism.article import Article
from newsprism.article.addresses import is_address, without_login
from newsprism.article.traits import with_suffix
from newsprism.errors import InputError
from newsprism.formats.dispatch import contained_articles, fetch, kind_of
from newsprism.formats.feeds import listed_feeds
from newsprism.formats.frames import frame_records, is_frame
from newsprism.formats.options import ReadArguments, ReadOptions
from newsprism.formats.reading import Reading
from newsprism.formats.record import Record
from newsprism.formats.repeated_pages import PageLocation, RepeatedPages
from newsprism.formats.rows import Ambiguous, Located, table_articles
from newsprism.formats.sources import Source, files_in, load, uncompressed_name
from newsprism.formats.zips import zip_members
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence, RecordFile, picked
from newsprism.runtime.results import Results

_NOT_FROM_A_FOLDER = "of a kind that is not read from a folder"

ArticleInput = Article | Mapping[str, Any] | str | PathLike[str] | Source
Articles = ArticleInput | Iterable[ArticleInput]
"""One or many. A pandas, Polars or Arrow table counts as many."""


class ArticleList(Results[Article]):
    reading: Reading
    """Which files, sheets and columns were used, and which were not."""


class SpooledArticles(MappedSequence[Article]):
    """Articles that have been read and checked, and wait on disk."""

    reading: Reading


def read_articles(inputs: Articles, options: ReadOptions) -> ArticleList:
    options, pages = _with_new_reading(inputs, options), RepeatedPages()
    found = list(_distinct_articles(inputs, options, pages))
    articles = ArticleList(picked(found, pages.kept(len(found), options.on_skip)))
    articles.reading = options.reading
    return articles


def read(articles: Articles, **reading: Unpack[ReadArguments]) -> ArticleList:
    """Read articles from paths, addresses, data frames or mappings, or from a list of these.

    The list's `reading` says which files, sheets and columns were used. Every verb takes these options.
    """
    return read_articles(articles, ReadOptions(**reading))


def spool(articles: Articles, *, dates: bool = True, **reading: Unpack[ReadArguments]) -> SpooledArticles:
    """`read`, into a list that stays on disk. Without `dates`, an ambiguous one is no error."""
    return spool_articles(articles, ReadOptions(**reading, dates=dates))


def spool_articles(inputs: Articles, options: ReadOptions) -> SpooledArticles:
    """Like `read_articles`, in little memory. Every fault shows before any work is done."""
    if isinstance(inputs, SpooledArticles):
        return inputs
    options, pages = _with_new_reading(inputs, options), RepeatedPages()
    records = RecordFile().extend(map(Article.pack, _distinct_articles(inputs, options, pages)))
    articles = SpooledArticles(
        pages.kept(len(records), options.on_skip), lambda row: Article.unpack(records[row])
    )
    articles.reading = options.reading
    return articles


def only_article(articles: Sequence[Article], origin: object) -> Article:
    if len(articles) != 1:
        name = without_login(str(origin)) if isinstance(origin, str | os.PathLike) else "The input"
        raise InputError(
            f"{name} holds {len(articles)} articles, and one is needed. For many pairs, use score."
        )
    return articles[0]


def _with_new_reading(inputs: Articles, options: ReadOptions) -> ReadOptions:
    return replace(
        options, reading=deepcopy(inputs.reading) if isinstance(inputs, ArticleList) else Reading()
    )


def _distinct_articles(inputs: Articles, options: ReadOptions, pages: RepeatedPages) -> Iterator[Article]:
    """In order. One that is given twice is kept once, and another one with its id gets a suffix."""
    first_seen: dict[str, tuple[str, str]] = {}
    repeats = 0
    for where, article in _located_articles(inputs, options):
        fingerprint = article.fingerprint[:24]
        if (earlier := first_seen.get(article.id)) and earlier[1] != fingerprint:
            if not options.reading.repeated_ids:
                message = "%s and %s are different articles with one id, %r. Each later one gets a suffix"
                log.warning(message, earlier[0], where, article.id)
            options.reading.repeated_ids.append(article.id)
            article = replace(article, id=with_suffix(article))
        if article.id in first_seen:
            repeats += 1
            continue
        pages.see(len(first_seen), where, article)
        first_seen[article.id] = where, fingerprint
        yield article
    if repeats:
        log.warning("Articles given more than once, and counted once: %d", repeats)


def _located_articles(inputs: Any, options: ReadOptions) -> Iterator[Located]:
    single = isinstance(inputs, Mapping | str | bytes) or is_frame(inputs) or not isinstance(inputs, Iterable)
    numbered = enumerate([inputs] if single else inputs, 1)
    for kind, run in groupby(numbered, lambda item: _kind_of_input(*item)):
        if kind == "article":
            yield from ((f"item {number}", article) for number, article in run)
        elif kind == "mapping":
            records = [Record(f"item {number}", dict(item)) for number, item in run]
            yield from table_articles("the articles given", records.__iter__, options)
        elif kind == "path":
            on_other = partial(_pass_over, options)
            paths = [file for _, item in run for file in files_in(Path(item), on_other)]
            yield from _path_articles(paths, options)
        else:
            for number, item in run:
                yield from _single_input(kind, number, item, options)


def _pass_over(options: ReadOptions, file: Path) -> None:
    options.reading.unused[str(file)] = _NOT_FROM_A_FOLDER


def _single_input(kind: str, number: int, item: Any, options: ReadOptions) -> Iterator[Located]:
    if kind == "frame":
        yield from table_articles(name := f"table {number}", partial(frame_records, item, name), options)
        return
    with _skipping(without_login(item) if kind == "address" else item.name, options):
        source = fetch(item, options.allow_private, typed=True) if kind == "address" else item
        yield from _source_articles(source, source.name if source.served else None, options)


def _kind_of_input(number: int, item: object) -> str:
    kinds = {
        "article": isinstance(item, Article),
        "mapping": isinstance(item, Mapping),
        "address": is_address(item),
        "path": isinstance(item, str | PathLike),
        "source": isinstance(item, Source),
        "frame": is_frame(item),
    }
    for kind, fits in kinds.items():
        if fits:
            return kind
    raise InputError(
        f"item {number} is a {type(item).__name__}, not an Article, a mapping, a table or a path"
    )


def _path_articles(paths: list[Path], options: ReadOptions) -> Iterator[Located]:
    stems = Counter(uncompressed_name(path).stem for path in set(paths))
    for path in dict.fromkeys(paths):
        stem = uncompressed_name(path).stem
        name_as_id = stem if stems[stem] == 1 else path.as_posix()
        with _skipping(str(path), options):
            source = load(path)
            for where, article in _source_articles(source, name_as_id if source.path else None, options):
                yield where, _with_image_beside(article, path)


@contextmanager
def _skipping(name: str, options: ReadOptions) -> Iterator[None]:
    """A source that cannot be read costs only itself."""
    try:
        yield
    except Ambiguous:
        raise
    except (InputError, UnicodeError) as error:
        options.reading.unused[name] = "unreadable"
        options.on_skip(f"{name}: {error}")


def _source_articles(source: Source, own_id: str | None, options: ReadOptions) -> Iterator[Located]:
    if (kind := kind_of(source, options)) == "zip":
        yield from _zipped_articles(source, options)
        return
    if kind != "feed list":
        yield from _contained_articles(source, kind, own_id, options)
        return
    for url in listed_feeds(source.whole("feed")):
        with _skipping(without_login(url), options):
            listed = fetch(url, options.allow_private, typed=False)
            if (kind := kind_of(listed, options)) == "feed list":
                raise InputError("it is another list of feeds, not a feed")
            yield from _contained_articles(listed, kind, listed.name, options)


def _zipped_articles(source: Source, options: ReadOptions) -> Iterator[Located]:
    stems = Counter(uncompressed_name(path).stem for path, _ in zip_members(source))
    for path, opened in zip_members(source):
        name, stem = f"{source.name}/{path.as_posix()}", uncompressed_name(path).stem
        if not opened:
            options.reading.unused[name] = _NOT_FROM_A_FOLDER
            continue
        with _skipping(name, options):
            if (kind := kind_of(member := opened(), options)) in ("zip", "feed list"):
                raise InputError(f"a {kind} within a zip archive must be unpacked first")
            yield from _contained_articles(
                member, kind, stem if stems[stem] == 1 else path.as_posix(), options
            )


def _contained_articles(
    source: Source, kind: str, own_id: str | None, options: ReadOptions
) -> Iterator[Located]:
    found = False
    for where, article in contained_articles(source, kind, own_id, options):
        found = True
        yield (PageLocation(where) if kind in ("page", "archive") else where), article
    if not found:
        options.reading.unused[source.name] = "no articles"
    elif kind != "workbook":
        options.reading.used.append(source.name)


def _with_image_beside(article: Article, path: Path) -> Article:
    """A relative image path means a file beside the table, wherever the command is run."""
    address = article.image or "//"
    with suppress(OSError, ValueError):
        if "//" not in address and "\\\\" not in address and (path.parent / address).is_file():
            return replace(article, image=str(path.parent / address))
    return article
