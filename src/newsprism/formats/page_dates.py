"""When a page was published, from the most trustworthy place that says so."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from lxml.html import HtmlElement

from newsprism.article.dates import parse_date
from newsprism.errors import InputError

_META_NAMES = """article:published_time og:article:published_time og:published_time datepublished publishdate
    publish-date publish_date published_time pubdate parsely-pub-date sailthru.date article.published
    dc.date.issued dcterms.issued dcterms.created dc.date dcterms.date date""".split()
_LINKED_DATA = re.compile(r'"datePublished"\s*:\s*"([^"]{6,80})"')
_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?![\d])")


def date_fields(published: datetime | None, origin: str) -> dict[str, Any]:
    """A scraped date, with where it was found and whether it is yet to come."""
    if not published:
        return {}
    future = {"date_in_future": True} if published > datetime.now(UTC) + timedelta(days=1) else {}
    return {"published": published, "date_source": origin, **future}


def page_date(page: HtmlElement, url: str | None) -> dict[str, Any]:
    for origin, spelled in _spelled_dates(page, url or ""):
        with suppress(InputError):
            return date_fields(parse_date(spelled), origin)
    return {}


def _spelled_dates(page: HtmlElement, url: str) -> Iterator[tuple[str, str]]:
    for script in page.xpath("//script[contains(@type, 'ld+json')]/text()"):
        if found := _LINKED_DATA.search(script):
            yield "metadata", found[1].replace("\\/", "/").replace("&#x2B;", "+")
    tags = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content")
        for tag in reversed(page.xpath("//meta[@content]"))
    }
    yield from (("metadata", tags[name]) for name in _META_NAMES if name in tags)
    # Other times on the page belong to teasers and comments.
    own = "//*[@itemprop='datePublished' or @pubdate] | //article[.//h1]//time | //h1/..//time"
    for element in page.xpath(own)[:2]:
        yield "page", element.get("datetime") or element.get("content") or element.text_content()
    if found := _IN_ADDRESS.search(url):
        yield "address", "-".join(found.groups())
