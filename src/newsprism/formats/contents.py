"""The records of articles in a source of any kind."""

import io
import re
from collections.abc import Iterator
from functools import partial

from newsprism.errors import InputError
from newsprism.formats.columns import is_article_header
from newsprism.formats.feeds import feed_records
from newsprism.formats.kinds import detect_format, read_records
from newsprism.formats.limits import MAX_BYTES
from newsprism.formats.options import ReadOptions
from newsprism.formats.plain_text import text_fields
from newsprism.formats.record import Record
from newsprism.formats.sources import Source

DOWNLOAD_SECONDS = 30
ONE_ARTICLE = ("text", "page")
# These have no columns for the user to choose among.
SCRAPED = (*ONE_ARTICLE, "feed", "archive")


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(re.match(r"(?i)https?://", text))


def fetch(url: str, allow_private: bool, typed: bool) -> Source:
    from newsprism.net.download import download

    found = download(url, MAX_BYTES["feed"], DOWNLOAD_SECONDS, allow_private, typed=typed)
    return Source(io.BytesIO(found.body), url, charset=found.charset)


def kind_of(source: Source, options: ReadOptions) -> str:
    return detect_format(source, partial(is_article_header, chosen=options.columns), options.encoding)


def article_records(source: Source, kind: str, options: ReadOptions) -> Iterator[Record]:
    encoding, address = options.encoding or source.charset, source.name if is_address(source.name) else None
    if source.damage and (kind in ONE_ARTICLE or not source.size):
        raise InputError(source.damage)
    if kind == "text":
        if source.path or source.opening(4096).strip() or address:
            yield Record(source.name, text_fields(source, encoding))
    elif kind == "page":
        from newsprism.formats.pages import page_fields

        yield Record(source.name, page_fields(source.whole("page"), encoding, address))
    elif kind == "feed":
        yield from feed_records(source.whole("feed"), source.name, address, encoding)
    elif kind == "archive":
        from newsprism.formats.archives import archive_records

        yield from archive_records(source, encoding)
    else:
        yield from read_records(source, kind, partial(is_article_header, chosen=options.columns), encoding)
    if source.damage:
        yield Record(source.name, {}, source.damage)
