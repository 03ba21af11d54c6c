"""The articles in a source of any kind."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from newsprism.article.addresses import as_http, without_login
from newsprism.errors import InputError
from newsprism.formats.columns import Layout, is_article_header
from newsprism.formats.declared.exports import CHARACTERS_SEARCHED, export_of, wire_records
from newsprism.formats.declared.services import as_articles
from newsprism.formats.feeds import read_feed
from newsprism.formats.kinds import detect_format, read_records
from newsprism.formats.limits import MAX_BYTES
from newsprism.formats.options import ReadOptions
from newsprism.formats.plain_text import text_fields
from newsprism.formats.record import Record
from newsprism.formats.rows import Located, Records, scraped_articles, table_articles
from newsprism.formats.sheets import workbook_articles
from newsprism.formats.sources import Served, Source

if TYPE_CHECKING:
    from newsprism.net.download import Download

DOWNLOAD_SECONDS = 30


def fetch(url: str, allow_private: bool, typed: bool) -> Source:
    from newsprism.net.download import Request, download

    return downloaded(url, download(Request(url, MAX_BYTES["feed"], typed), DOWNLOAD_SECONDS, allow_private))


def downloaded(url: str, answer: Download) -> Source:
    served = Served(answer.url, answer.media_type, answer.charset)
    return Source(io.BytesIO(answer.body), without_login(as_http(url)), served=served)


def kind_of(source: Source, options: ReadOptions) -> str:
    return detect_format(source, partial(is_article_header, chosen=options.columns), options.encoding)


def contained_articles(
    source: Source, kind: str, own_id: str | None, options: ReadOptions
) -> Iterator[Located]:
    """A file with one article lends it `own_id`, unless the article has an id."""
    if source.damage and (kind in ("text", "page") or not source.size):
        raise InputError(source.damage)
    if kind == "sitemaps":
        raise InputError("it is a list of sitemaps, with no articles of its own. `watch` can follow it")
    if declared := _declared_records(source, kind, own_id, options.encoding):
        yield from table_articles(source.name, declared, options)
    elif kind in ("text", "page", "feed", "archive"):
        yield from scraped_articles(_scraped_records(source, kind, own_id, options.encoding), options)
    elif kind == "workbook" and source.size:
        yield from workbook_articles(source, options)
    else:
        records = partial(_rows, source, kind, own_id, options)
        yield from table_articles(source.name, records, options, headed=kind in ("table", "parquet"))
    if source.damage:
        options.on_skip(f"{source.name}: {source.damage}")


def _declared_records(source: Source, kind: str, own_id: str | None, encoding: str | None) -> Records | None:
    if kind in ("word", "pdf", "rtf", "markdown"):
        from newsprism.formats.documents import document_records

        return partial(document_records, source, kind, own_id, encoding)
    if kind == "mail":
        from newsprism.formats.mail import mail_records

        return partial(mail_records, source, own_id)
    if kind == "wire":
        return partial(wire_records, source, encoding)
    if kind in ("text", "page"):
        # The marks of exports are all but ASCII, which spares a page the search for its encoding.
        opening = source.opening(CHARACTERS_SEARCHED).replace(b"\0", b"").decode(errors="replace")
        if export := export_of(opening.replace("\r", "").lstrip("\ufeff\ufffd"), kind):
            content = source.text("document", encoding).replace("\r\n", "\n").replace("\xa0", " ")
            return partial(export.records, content, source.name)
    return None


def _scraped_records(source: Source, kind: str, own_id: str | None, encoding: str | None) -> Iterator[Record]:
    if kind == "text":
        if source.path or source.opening(4096).strip() or source.served:
            yield Record(source.name, text_fields(source, encoding) | {"id": own_id})
    elif kind == "page":
        from newsprism.formats.pages import page_fields

        address = source.served and source.served.url
        yield Record(source.name, page_fields(source.text("page", encoding), address) | {"id": own_id})
    elif kind == "feed":
        feed = read_feed(source, encoding)
        yield from feed.records
        if feed.fault:
            yield Record(source.name, {}, feed.fault)
    else:
        from newsprism.formats.archives import archive_records

        yield from archive_records(source, encoding)


def _rows(source: Source, kind: str, own_id: str | None, options: ReadOptions) -> Iterable[Record]:
    is_header = partial(is_article_header, chosen=options.columns)
    rest = read_records(source, kind, is_header, options.encoding, any_header=True)
    rest = rest if options.columns else as_articles(rest)
    first = list(islice(rest, 2))
    if kind == "json" and own_id and len(first) == 1:
        with suppress(InputError):
            if "id" not in Layout(tuple(options.columns.items())).split(first[0].fields)[0]:
                return [first[0]._replace(fields=first[0].fields | {"id": own_id})]
    return chain(first, rest)
