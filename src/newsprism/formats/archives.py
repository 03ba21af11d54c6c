"""Read the pages of a WARC archive. A cut archive gives its complete records, and says where it broke."""

from collections.abc import Iterator
from email.message import Message
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from newsprism.errors import InputError
from newsprism.formats.encodings import encoding_of
from newsprism.formats.limits import MAX_BYTES, check_size
from newsprism.formats.pages import page_fields
from newsprism.formats.record import Record
from newsprism.formats.sources import Source


def archive_records(source: Source, encoding: str | None) -> Iterator[Record]:
    entries, whole_until, count = ArchiveIterator(source.rewound()), 0, 0
    try:
        for entry in entries:
            body = entry.content_stream().read(MAX_BYTES["page"] + 1) if _is_page(entry) else None
            end = entries.get_record_offset() + entries.get_record_length()
            if not entry.rec_headers.get_header("Content-Length") or entry.raw_stream.limit:
                break
            whole_until, count = end, count + 1
            if body is not None:
                yield _page_record(entry, body, f"{source.name}, record {count}", encoding)
    except ArchiveLoadFailed, StatusAndHeadersParserException, EOFError, AttributeError:
        pass  # The check below reports every kind of break alike.
    rest = source.rewound()
    rest.seek(whole_until)
    if rest.read(64).strip():
        yield Record(source.name, {}, f"it breaks off at byte {whole_until:,}, after {count} whole records")


def _content_type(entry: Any) -> Message:
    header = Message()
    header["Content-Type"] = (entry.http_headers or entry.rec_headers).get_header("Content-Type", "")
    return header


def _is_page(entry: Any) -> bool:
    served = (
        entry.rec_type == "response" and entry.http_headers and entry.http_headers.get_statuscode() == "200"
    )
    return bool(served or entry.rec_type == "resource") and "html" in _content_type(entry).get_content_type()


def _page_record(entry: Any, body: bytes, where: str, encoding: str | None) -> Record:
    url = entry.rec_headers.get_header("WARC-Target-URI")
    try:
        check_size(len(body), MAX_BYTES["page"], "page")
        encoding = encoding or encoding_of(body, _content_type(entry).get_content_charset())
        fields = page_fields(body.decode(encoding, "replace"), url)
    except InputError as error:
        return Record(f"{where} ({url})", {}, str(error))
    return Record(
        where, fields | ({"partial": True} if entry.rec_headers.get_header("WARC-Truncated") else {})
    )
