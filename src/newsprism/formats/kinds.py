"""Tell what kind of file a source is, and read the kinds that hold rows."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from newsprism.errors import InputError
from newsprism.formats.foreign import Foreign, signed_kind
from newsprism.formats.frames import numbered_records
from newsprism.formats.json_records import json_records
from newsprism.formats.record import Record
from newsprism.formats.sources import Source, format_of
from newsprism.formats.tables import IsHeader, NoHeader, find_separator, table_records
from newsprism.formats.workbooks import read_sheets

_SIGNATURES = {b"PAR1": "parquet", b"WARC/": "archive"}
_ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "opml": "feed list", "html": "page"}
_ROOTS |= {"urlset": "feed", "sitemapindex": "sitemaps"} | dict.fromkeys(
    ["nitf", "newsitem", "newsmessage"], "wire"
)
_FOREIGN_ROOTS = {"svg": "an image", "newsml": "NewsML 1"}
_ROOT = re.compile(
    rb"(?is)(?:\s*+(?:<\?.*?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>))*+\s*<(?:\w+:)?(\w+)"
)
_MEDIA_TYPES = {
    **dict.fromkeys(["text/html", "application/xhtml+xml"], "page"),
    **dict.fromkeys(["text/csv", "text/tab-separated-values"], "table"),
    "text/markdown": "markdown",
}
_MAY_BE_READ = re.compile(r"$|text/plain|.*(xml|json|rss|atom|octet-stream|zip|xz|bzip2|csv|ms-excel)")


def detect_format(source: Source, is_header: IsHeader, encoding: str | None = None) -> str:
    """The format that the content shows beyond doubt; else the name's or the server's; else the likeliest."""
    if signed := signed_kind(source):
        return signed
    opening = source.opening(8192).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    media_type = source.served.media_type if source.served else ""
    named, root = format_of(source.path), found[1].decode().lower() if (found := _ROOT.match(opening)) else ""
    for signature, kind in _SIGNATURES.items():
        if opening.startswith(signature) and named not in ("table", "text"):
            return kind
    if media_type not in _MEDIA_TYPES and not _MAY_BE_READ.match(media_type):
        raise Foreign(f"of the type {media_type[:60]}")
    if root in _ROOTS:
        return _ROOTS[root]
    if root and (_FOREIGN_ROOTS.get(root) or (opening.startswith(b"<?xml") and named != "page")):
        raise Foreign(_FOREIGN_ROOTS.get(root) or f"an XML file of the type <{root}>")
    if opening.startswith(b"{") and re.search(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed', opening):
        return "feed"
    if named in ("word", "pdf", "rtf", "zip") and source.size:
        raise InputError("it is damaged, or not what its name says")
    if named not in (None, "text", "word", "pdf", "rtf", "zip"):
        return named
    if re.match(rb'\{\s*"|\[\s*[{\]]', opening):
        return "json"
    if re.match(rb"(?i)<(!doctype|head|body|meta|\?xml|!--)", opening):
        return "page"
    top = list(islice(source.lines(encoding), 3))
    if find_separator(top, lambda cells: len(cells) > 1 and is_header(cells)):
        return "table"
    return _MEDIA_TYPES.get(media_type, "text")


def read_records(
    source: Source, kind: str, is_header: IsHeader, encoding: str | None = None, any_header: bool = False
) -> Iterator[Record]:
    """With `any_header`, a row that only looks like a header will do."""
    if not source.size:
        return iter(())
    if kind == "workbook":
        sheets = [sheet for sheet in read_sheets(source, is_header, any_header) if not sheet.hidden]
        if not any(sheet.headed for sheet in sheets):
            raise NoHeader(next(filter(None, (sheet.first_row for sheet in sheets)), ""))
        return chain.from_iterable(sheet.records for sheet in sheets)
    if kind in ("word", "pdf", "rtf", "mail", "zip", "wire", "sitemaps"):
        raise InputError("it is not a table")
    if kind == "parquet":
        from newsprism.formats.parquet import parquet_rows

        return numbered_records(parquet_rows(source), source.name)
    if kind in ("json", "jsonl"):
        return json_records(source, kind == "jsonl", encoding)
    return table_records(source, is_header, encoding, any_header)
