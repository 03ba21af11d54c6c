"""Read RSS, Atom, JSON Feed and news sitemaps as records, and OPML as a list of feeds."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

from newsprism.article.addresses import cleaned, unwrapped, without_login
from newsprism.article.dates import parse_date
from newsprism.errors import InputError
from newsprism.formats.declared.wires import SITEMAP, wire_fields, xml_tree
from newsprism.formats.markup import text_of
from newsprism.formats.page_dates import date_fields
from newsprism.formats.record import Record
from newsprism.formats.sources import Source

_TO_MEND = re.compile(
    r"(?P<data><!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)|[\0-\x08\x0b\x0c\x0e-\x1f]"
    r"|<(media:(?:description|text|title))\b[^<>]*(?<!/)>.*?(?:</\2>|\Z)",
    re.DOTALL,
)


_IS_SITEMAP = re.compile(r"<(\w+:)?urlset\b")


class Feed(NamedTuple):
    title: str
    records: list[Record]
    fault: str | None
    """Why some entries may be missing or garbled."""


def read_feed(source: Source, encoding: str | None = None, scope: str | None = None) -> Feed:
    """Entry ids are unique only within a feed, so each gets a prefix: `scope`, or one from its address."""
    content = source.text("feed", encoding).lstrip()
    parse = (
        _json_feed if content[:1] == "{" else _sitemap if _IS_SITEMAP.search(content, 0, 8192) else _xml_feed
    )
    title, own_address, entries, fault = parse(content)
    base = source.served.url if source.served else own_address
    scope = scope or scope_of(source.name if source.served else own_address or title)
    records, taken = [], set()
    for number, entry in enumerate(entries, 1):
        with suppress(ValueError):
            entry["url"] = entry["url"] and without_login(urljoin(base, entry["url"]))
        if not (entry["title"] or entry["text"]):
            entry["title"] = entry["url"] or ""
        wording = _digest(entry["title"] + entry["text"])
        id_ = f"{scope}:{without_login(str(entry['id'] or entry['url'] or wording))}"
        # Some feeds give every entry the same id or link.
        id_ = f"{id_}:{wording}" if id_ in taken else id_
        taken.add(id_)
        records.append(
            Record(f"{source.name}, entry {number}", _as_its_outlet_has_it(entry, title) | {"id": id_})
        )
    return Feed(title, records, fault)


def scope_of(address: str) -> str:
    return _digest(address)


def _as_its_outlet_has_it(entry: dict[str, Any], feed_title: str) -> dict[str, Any]:
    """Aggregators such as Google's wrap an entry's link, add the outlet to its title, and cut its text."""
    if entry["url"] and (target := unwrapped(entry["url"])) != entry["url"]:
        entry |= {"url": target, "source": entry.get("source") or cleaned(target)[0], "partial": True}
    if outlet := entry.get("source"):
        entry["title"] = re.sub(rf" [-–|] {re.escape(outlet)}$", "", entry["title"])
        # Google News has only the headline again, or a list of other outlets' headlines.
        if " ".join(entry["text"].partition("\n")[0].split()) == f"{entry['title']} {outlet}":
            entry["text"] = ""
    return entry | {"source": outlet or feed_title}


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


def _xml_feed(content: str) -> tuple[str, str, list[dict[str, Any]], str | None]:
    import feedparser

    # Given bytes or a string, it would first try them as a file's name or an address.
    parsed = feedparser.parse(
        io.BytesIO(_mended(content).encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not (parsed.get("version") or parsed.entries):
        raise InputError("it is not an RSS, Atom or JSON feed")
    fault = None
    if error := parsed.get("bozo_exception"):
        fault = (
            f"it is faulty XML ({error}); {len(parsed.entries)} entries were "
            f"recovered, and any others are lost"
        )
    entries = []
    for entry in parsed.entries:
        body = max(entry.get("content") or [{}], key=lambda part: len(part.get("value", "")))
        entries.append(
            {
                "id": entry.get("id"),
                "title": " ".join(_typed_text(entry.get("title_detail", {})).split()),
                "text": _typed_text(body) or _typed_text(entry.get("summary_detail", {})),
                "partial": not body.get("value"),
                "url": entry.get("link"),
                "source": entry.get("source", {}).get("title"),
                "topics": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
                **_dated(entry.get("published") or dict.get(entry, "updated")),
            }
        )
    links = [link.get("href") for link in parsed.feed.get("links", []) if link.get("rel") == "self"]
    own_address = next(iter(links), None) or parsed.feed.get("link", "")
    return _typed_text(parsed.feed.get("title_detail", {})), own_address, entries, fault


def _sitemap(content: str) -> tuple[str, str, list[dict[str, Any]], str | None]:
    root = xml_tree(_mended(content).encode(), "utf-8")
    if not (listed := list(wire_fields(SITEMAP, root))) and len(root):
        raise InputError("it is a sitemap of all a site's pages, and not a news sitemap")
    entries = [
        {"id": None, "text": "", "partial": True} | entry | {"published": None} | _dated(entry["published"])
        for entry in listed
    ]
    return listed[0]["source"] if listed else "", "", entries, None


def _mended(content: str) -> str:
    """Parsers garble a feed with a bare ampersand or a control character, and take captions for text."""
    return _TO_MEND.sub(lambda found: found["data"] or ("&amp;" if found[0] == "&" else ""), content)


def _dated(spelled: str | None) -> dict[str, Any]:
    try:
        return date_fields(parse_date(spelled), "feed") if spelled else {}
    except InputError:
        return {"published_as_given": spelled}


def _json_feed(content: str) -> tuple[str, str, list[dict[str, Any]], None]:
    try:
        feed = json.loads(content)
        entries = [
            {
                "id": item.get("id"),
                "title": str(item.get("title") or ""),
                "text": str(
                    item.get("content_text")
                    or text_of(item.get("content_html") or "")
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
    return text_of(value) if "html" in part.get("type", "") else value.strip()
