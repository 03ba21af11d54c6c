"""Find what to poll, given a feed, a list of sitemaps, or any page of a site."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from newsprism.article.addresses import without_login
from newsprism.errors import InputError
from newsprism.formats.declared.wires import SITEMAP_INDEX, wire_fields, xml_tree
from newsprism.formats.dispatch import downloaded, kind_of
from newsprism.formats.feeds import read_feed
from newsprism.formats.options import ReadOptions
from newsprism.formats.sources import Source
from newsprism.net.download import Download

Fetch = Callable[[str], Download]

_USUAL_PLACES = ("/feed", "/rss", "/news-sitemap.xml", "/sitemap.xml")
_MOST_TRIED = 3


class Discovered(NamedTuple):
    source: Source
    address: str
    """Where to ask next time. That is a list, and not its sitemap, whose name may change by the day."""


def discover(answer: Download, source: Source, fetch: Fetch) -> Discovered:
    """`source` is a page or a list of sitemaps."""
    if kind_of(source, ReadOptions()) == "sitemaps":
        return Discovered(_news_sitemap(source, answer.url, fetch), without_login(answer.url))
    for address in _addresses(source, answer.url, fetch):
        with suppress(InputError):
            return Discovered(_feed_at(address, fetch, lists=True), without_login(address))
    raise InputError("it is not an RSS, Atom or JSON feed, and its site shows neither one nor a news sitemap")


def _addresses(page: Source, address: str, fetch: Fetch) -> Iterator[str]:
    from newsprism.formats.front_pages import declared_feed
    from newsprism.formats.pages import parsed_page

    with suppress(InputError):
        yield from filter(None, [declared_feed(parsed_page(page.text("page")), address)])
    with suppress(InputError):
        rules = fetch(urljoin(address, "/robots.txt")).body.decode(errors="replace")
        yield from _likeliest(re.findall(r"(?im)^sitemap: *(https?://\S+)", rules))
    yield from (urljoin(address, place) for place in _USUAL_PLACES)


def _likeliest(addresses: list[str]) -> list[str]:
    return sorted(addresses, key=lambda one: "news" not in one.lower().split("/", 3)[-1])[:_MOST_TRIED]


def _feed_at(address: str, fetch: Fetch, lists: bool) -> Source:
    source = downloaded(address, answer := fetch(address))
    if (kind := kind_of(source, ReadOptions())) == "sitemaps" and lists:
        return _news_sitemap(source, answer.url, fetch)
    if kind != "feed":
        raise InputError("it is no feed")
    read_feed(source)
    return source


def _news_sitemap(index: Source, address: str, fetch: Fetch) -> Source:
    listed = sorted(
        wire_fields(SITEMAP_INDEX, xml_tree(index.whole("feed"))),
        key=lambda one: one["changed"],
        reverse=True,
    )
    for own in _likeliest([one["url"] for one in listed]):
        with suppress(InputError, ValueError):
            return _feed_at(urljoin(address, own), fetch, lists=False)
    raise InputError("it is a list of sitemaps, and none of the likeliest is a news sitemap")
