"""Read articles from files, folders, addresses, standard input, data frames and mappings."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.files.columns import split_fields
from newsprism.files.contents import ONE_ARTICLE, SCRAPED, article_records, fetch, is_address, kind_of
from newsprism.files.feeds import listed_feeds
from newsprism.files.frames import frame_records, is_frame
from newsprism.files.options import ReadOptions
from newsprism.files.record import Record
from newsprism.files.rows import Ambiguous, Located, articles_of_records
from newsprism.files.sources import Source, files_in, load, uncompressed_name
from newsprism.progress import log
from newsprism.shelf import Lazy, Shelf

ArticleInput = Article | Mapping[str, Any] | str | PathLike[str] | Source
Articles = ArticleInput | Iterable[ArticleInput]
"""One or many. A pandas, Polars or Arrow table counts as many."""


class ShelvedArticles(Lazy[Article]):
    """Articles that have been read and checked, and wait on disk."""


def read_articles(inputs: Articles, options: ReadOptions) -> list[Article]:
    return list(stream_articles(inputs, options))


def shelve_articles(inputs: Articles, options: ReadOptions) -> Sequence[Article]:
    """Like `read_articles`, in little memory. Every fault shows before any work is done."""
    if isinstance(inputs, ShelvedArticles):
        return inputs
    return ShelvedArticles(
        Shelf().extend(map(Article.pack, stream_articles(inputs, options))), Article.unpack
    )


def stream_articles(inputs: Articles, options: ReadOptions) -> Iterator[Article]:
    """Every article of `inputs`, in order. One that is given twice is kept once."""
    first_seen: dict[str, tuple[str, str]] = {}
    repeats = 0
    for where, article in _located_articles(inputs, options):
        fingerprint = article.fingerprint[:24]
        if not (earlier := first_seen.get(article.id)):
            first_seen[article.id] = where, fingerprint
            yield article
        elif earlier[1] == fingerprint:
            repeats += 1
        else:
            raise InputError(f"{earlier[0]} and {where} are different articles with one id, {article.id!r}")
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
            yield from articles_of_records(records.__iter__, options)
        elif kind == "path":
            yield from _path_articles([file for _, item in run for file in files_in(Path(item))], options)
        else:
            for number, item in run:
                if kind == "frame":
                    yield from articles_of_records(partial(frame_records, item, f"table {number}"), options)
                elif kind == "address":
                    yield from _source_articles(
                        item, partial(fetch, item, options.allow_private, True), options
                    )
                else:
                    yield from _source_articles(item.name, lambda source=item: source, options)  # type: ignore[misc]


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
        for where, article in _source_articles(str(path), partial(load, path), options, name_as_id):
            yield where, _with_image_beside(article, path)


def _source_articles(
    name: str, open_source: Callable[[], Source], options: ReadOptions, name_as_id: str | None = None
) -> Iterator[Located]:
    try:
        source = open_source()
        kind = kind_of(source, options)
        if kind == "feed list":
            if is_address(name) and name_as_id == "":
                raise InputError("it is another list of feeds, not a feed")
            for url in listed_feeds(source.whole("feed")):
                yield from _source_articles(
                    url, partial(fetch, url, options.allow_private, False), options, ""
                )
            return
        records: Callable[[], Iterable[Record]] = partial(article_records, source, kind, options)
        if kind in (*ONE_ARTICLE, "json") and len(first := list(islice(records(), 2))) < 2:
            own_id = name if is_address(name) else name_as_id if source.path else None
            records = [_with_id(record, own_id, options) for record in first].__iter__
        yield from articles_of_records(records, replace(options, columns={}) if kind in SCRAPED else options)
    except Ambiguous:
        raise
    except (InputError, UnicodeError) as error:
        options.on_skip(f"{name}: {error}")


def _with_id(record: Record, id_: str | None, options: ReadOptions) -> Record:
    """A file with one article lends it its name, unless the article has an id."""
    with suppress(InputError):
        if id_ and "id" not in split_fields(record.fields, options.columns)[0]:
            return record._replace(fields=record.fields | {"id": id_})
    return record


def _with_image_beside(article: Article, path: Path) -> Article:
    """A relative image path means a file beside the table, wherever the command is run."""
    address = article.image or "//"
    with suppress(OSError, ValueError):
        if "//" not in address and "\\\\" not in address and (path.parent / address).is_file():
            return replace(article, image=str(path.parent / address))
    return article
