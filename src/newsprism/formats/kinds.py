"""Tell what kind of file a source is, and read the kinds that hold rows."""

import re
from collections.abc import Iterator
from itertools import islice

from newsprism.formats.frames import parquet_records
from newsprism.formats.json_records import json_records
from newsprism.formats.record import Record
from newsprism.formats.sources import Source, format_of
from newsprism.formats.tables import IsHeader, find_separator, table_records
from newsprism.formats.workbooks import workbook_records

_SIGNATURES = {b"PK\x03\x04": "workbook", b"PAR1": "parquet", b"WARC/": "archive"}
_ROOTS = {b"rss": "feed", b"feed": "feed", b"rdf": "feed", b"opml": "feed list", b"html": "page"}
_ROOT = re.compile(
    rb"(?is)(?:\s*+(?:<\?.*?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>))*+\s*<(?:\w+:)?(\w+)"
)


def detect_format(source: Source, is_header: IsHeader, encoding: str | None = None) -> str:
    """The format that the content shows beyond doubt; else the extension's; else the content's likeliest."""
    opening = source.opening(8192).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    named, root = format_of(source.path), _ROOT.match(opening)
    for signature, kind in _SIGNATURES.items():
        if opening.startswith(signature) and named not in ("table", "text"):
            return kind
    if root and root[1].lower() in _ROOTS:
        return _ROOTS[root[1].lower()]
    if opening.startswith(b"{") and re.search(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed', opening):
        return "feed"
    if named not in (None, "text"):
        return named
    if re.match(rb'\{\s*"|\[\s*[{\]]', opening):
        return "json"
    if re.match(rb"(?i)<(!doctype|head|body|meta|\?xml|!--)", opening):
        return "page"
    top = list(islice(source.lines(encoding), 3))
    return "table" if find_separator(top, lambda cells: len(cells) > 1 and is_header(cells)) else "text"


def read_records(
    source: Source, kind: str, is_header: IsHeader, encoding: str | None = None
) -> Iterator[Record]:
    if not source.size:
        return iter(())
    if kind == "workbook":
        return workbook_records(source, is_header)
    if kind == "parquet":
        return parquet_records(source)
    if kind in ("json", "jsonl"):
        return json_records(source, kind == "jsonl", encoding)
    return table_records(source, is_header, encoding)
