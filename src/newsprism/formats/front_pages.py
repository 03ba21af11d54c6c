"""Tell a site's front page or a section's from an article, and find the feeds that it declares."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from lxml.html import HtmlElement

from newsprism.article.addresses import cleaned

_LINKED_HEADINGS = "//*[self::h2 or self::h3 or self::h4][.//a[@href] or ancestor::a[@href]]"
_MARKED_AS_ARTICLE = (
    "//meta[@property='og:type' and @content='article' or @property='article:published_time']"
)
_FEED_TYPE = re.compile(r"(?i)application/(rss\+xml|atom\+xml|feed\+json|rdf\+xml)")
_FEWEST_TEASERS, _MANY_TEASERS = 3, 8
_LONGEST_TEASER = 400


def is_front_page(page: HtmlElement, address: str | None, text: str) -> bool:
    """Its text is only what stands under linked headlines. At a site's root, many of those are enough."""
    headings = page.xpath(_LINKED_HEADINGS)
    if len(headings) < _FEWEST_TEASERS or page.xpath(_MARKED_AS_ARTICLE):
        return False
    if len(headings) >= _MANY_TEASERS and address and cleaned(address)[1] == "?#":
        return True
    teasers = "".join("".join(_teaser(heading).split()) for heading in headings[:300])
    own = sum(len(line) for line in text.splitlines() if "".join(line.lstrip("- ").split()) not in teasers)
    return own < min(0.2 * len(text), _LONGEST_TEASER)


def _teaser(heading: HtmlElement) -> str:
    text = heading.text_content()
    for around in heading.iterancestors():
        if len(around.xpath(".//h1|.//h2|.//h3|.//h4")) > 1:
            break
        text = around.text_content()
    return text if len(" ".join(text.split())) <= _LONGEST_TEASER else heading.text_content()


def declared_feed(page: HtmlElement, address: str) -> str | None:
    """The first that is not a feed of comments."""
    for link in page.xpath("//link[@href and @type]"):
        if _FEED_TYPE.match(link.get("type")) and "comment" not in link.get("href").lower():
            with suppress(ValueError):
                return urljoin(address, link.get("href").strip())
    return None
