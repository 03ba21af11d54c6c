"""Read RSS, Atom and JSON Feed as records, and OPML as a list of feeds."""

import hashlib
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

from newsprism.dates import parse_date
from newsprism.errors import InputError
from newsprism.formats.page_dates import date_fields
from newsprism.formats.record import Record
from newsprism.progress import log

_BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "figcaption")


class Feed(NamedTuple):
    title: str
    records: list[Record]
    fault: str | None
    """Why some entries may be missing or garbled."""


def read_feed(content: bytes, name: str, address: str | None = None, charset: str | None = None) -> Feed:
    """Entry ids are unique only within a feed, so each gets a prefix made from the feed's address."""
    is_json = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
    title, own_address, entries, fault = _json_feed(content) if is_json else _xml_feed(content, charset)
    scope, records, taken = _digest(address or own_address or title), [], set()
    for number, entry in enumerate(entries, 1):
        with suppress(ValueError):
            entry["url"] = entry["url"] and urljoin(address or own_address, entry["url"])
        if not (entry["title"] or entry["text"]):
            entry["title"] = entry["url"] or ""
        wording = _digest(entry["title"] + entry["text"])
        id_ = f"{scope}:{entry['id'] or entry['url'] or wording}"
        # Some feeds give every entry the same id or link.
        id_ = f"{id_}:{wording}" if id_ in taken else id_
        taken.add(id_)
        records.append(
            Record(f"{name}, entry {number}", entry | {"id": id_, "source": entry.get("source") or title})
        )
    return Feed(title, records, fault)


def feed_records(content: bytes, name: str, address: str | None, charset: str | None) -> Iterator[Record]:
    feed = read_feed(content, name, address, charset)
    yield from feed.records
    if feed.fault:
        yield Record(name, {}, feed.fault)


def listed_feeds(opml: bytes) -> list[str]:
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):
        # Exporters often leave the ampersands of addresses unescaped.
        root = etree.fromstring(re.sub(rb"&(?!#?\w+;)", b"&amp;", opml.strip()), parser)
        outlines = [] if root is None else root.iter("{*}outline")
        found = [value.strip() for item in outlines for key, value in item.items() if key.lower() == "xmlurl"]
        if found:
            return list(dict.fromkeys(found))
    raise InputError("it is not an OPML list with feeds in it")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _xml_feed(content: bytes, charset: str | None) -> tuple[str, str, list[dict[str, Any]], str | None]:
    import feedparser

    headers = {"content-type": "application/xml" + (f"; charset={charset}" if charset else "")}
    # Given bytes or a string, feedparser would first try them as a file's name or an address.
    parsed = feedparser.parse(
        io.BytesIO(content.lstrip()),
        response_headers=headers,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not (parsed.get("version") or parsed.entries):
        raise InputError("it is not an RSS, Atom or JSON feed")
    fault, error = None, parsed.get("bozo_exception")
    if isinstance(error, feedparser.CharacterEncodingOverride):
        log.warning("A feed's declared encoding is wrong: %s", error)
    elif error:
        fault = (
            f"it is faulty XML ({error}); {len(parsed.entries)} entries were "
            f"recovered, and any others are lost"
        )
    entries = []
    for entry in parsed.entries:
        body = max(entry.get("content") or [{}], key=lambda part: len(part.get("value", "")))
        stamp = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
        spelled = entry.get("published") or dict.get(entry, "updated")
        entries.append(
            {
                "id": entry.get("id"),
                "title": " ".join(_typed_text(entry.get("title_detail", {})).split()),
                "text": _typed_text(body) or _typed_text(entry.get("summary_detail", {})),
                "partial": not body.get("value"),
                "url": entry.get("link"),
                "source": entry.get("source", {}).get("title"),
                "topics": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
                **_dated(spelled, stamp),
            }
        )
    links = [link.get("href") for link in parsed.feed.get("links", []) if link.get("rel") == "self"]
    own_address = next(iter(links), None) or parsed.feed.get("link", "")
    return _typed_text(parsed.feed.get("title_detail", {})), own_address, entries, fault


def _dated(spelled: str | None, stamp: tuple | None = None) -> dict[str, Any]:
    """feedparser knows the feeds' own spellings, but makes a month into its first day."""
    with suppress(InputError, ValueError):
        if stamp and re.search(r"\d:\d\d", spelled or ""):
            return date_fields(parse_date(datetime(*stamp[:6], tzinfo=UTC)), "feed")  # type: ignore[misc]
        return date_fields(parse_date(spelled), "feed")
    return {}


def _json_feed(content: bytes) -> tuple[str, str, list[dict[str, Any]], None]:
    try:
        feed = json.loads(content)
        entries = [
            {
                "id": item.get("id"),
                "title": str(item.get("title") or ""),
                "text": str(
                    item.get("content_text")
                    or _text_of(item.get("content_html") or "")
                    or item.get("summary")
                    or ""
                ),
                "partial": not (item.get("content_text") or item.get("content_html")),
                "url": str(item.get("url") or item.get("external_url") or ""),
                "topics": item.get("tags"),
                "image": item.get("image"),
                **_dated(item.get("date_published")),
            }
            for item in feed["items"]
        ]
        return (
            str(feed.get("title") or ""),
            str(feed.get("feed_url") or feed.get("home_page_url") or ""),
            entries,
            None,
        )
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"it is not a valid JSON Feed ({type(error).__name__}: {error})") from error


def _typed_text(part: Mapping[str, str]) -> str:
    value = part.get("value", "")
    return _text_of(value) if "html" in part.get("type", "") else value.strip()


def _text_of(markup: str) -> str:
    from lxml import etree

    root = etree.HTML(
        f"<body>{markup}".encode(errors="replace"), etree.HTMLParser(encoding="utf-8", remove_comments=True)
    )
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter(*_BLOCKS):
        element.tail = "\u2029" + (element.tail or "")
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(root.itertext()).split("\u2029"))
    return "\n".join(filter(None, paragraphs))
