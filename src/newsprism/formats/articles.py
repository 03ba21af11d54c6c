"""Read articles from files, folders, addresses, standard input, data frames and mappings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.formats.columns import split_fields
from newsprism.formats.contents import ONE_ARTICLE, SCRAPED, article_records, fetch, is_address, kind_of
from newsprism.formats.feeds import listed_feeds
from newsprism.formats.frames import frame_records, is_frame
from newsprism.formats.options import ReadOptions
from newsprism.formats.record import Record
from newsprism.formats.rows import Ambiguous, Located, articles_of_records
from newsprism.formats.sources import Source, files_in, load, uncompressed_name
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
                yield from _single_input(kind, number, item, options)


def _single_input(kind: str, number: int, item: Any, options: ReadOptions) -> Iterator[Located]:
    if kind == "frame":
        yield from articles_of_records(partial(frame_records, item, f"table {number}"), options)
        return
    with _skipping(item if kind == "address" else item.name, options):
        source = fetch(item, options.allow_private, typed=True) if kind == "address" else item
        yield from _source_articles(source, source.name if is_address(source.name) else None, options)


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
        options.on_skip(f"{name}: {error}")


def _source_articles(source: Source, own_id: str | None, options: ReadOptions) -> Iterator[Located]:
    if (kind := kind_of(source, options)) != "feed list":
        yield from _contained_articles(source, kind, own_id, options)
        return
    for url in listed_feeds(source.whole("feed")):
        with _skipping(url, options):
            listed = fetch(url, options.allow_private, typed=False)
            if (kind := kind_of(listed, options)) == "feed list":
                raise InputError("it is another list of feeds, not a feed")
            yield from _contained_articles(listed, kind, url, options)


def _contained_articles(
    source: Source, kind: str, own_id: str | None, options: ReadOptions
) -> Iterator[Located]:
    read = partial(article_records, source, kind, options)
    begun: list[Iterable[Record]] = []
    if kind in (*ONE_ARTICLE, "json"):
        first = list(islice(rest := read(), 2))
        begun = [
            chain(first, rest) if len(first) > 1 else [_with_id(record, own_id, options) for record in first]
        ]
    chosen = replace(options, columns={}) if kind in SCRAPED else options
    return articles_of_records(lambda: begun.pop() if begun else read(), chosen)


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
