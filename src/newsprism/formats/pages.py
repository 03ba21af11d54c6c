"""Read a web page as one article, or say why it is none."""

import re
import warnings
from typing import Any

from lxml.html import HtmlElement

from newsprism.errors import InputError
from newsprism.formats import interstitials
from newsprism.formats.front_pages import is_front_page
from newsprism.formats.page_dates import page_date

# Its downloader, which is not used, warns of an optional part on import.
with warnings.catch_warnings(action="ignore"):
    import trafilatura
    from trafilatura.metadata import extract_metadata

_BANNER_NAME = re.compile(r"(?i)cookie|consent|gdpr|onetrust|didomi|\bcmp\b|qc-cmp|sp_message")
_NOT_FREE = re.compile(r'(?i)"isAccessibleForFree"\s*:\s*"?false')
_SHORTEST_TEXT = 40
# What a consent page has left once its notices are gone: buttons and lists of purposes.
_LONGEST_CONSENT_REST = 400


def parsed_page(markup: str) -> HtmlElement:
    page = trafilatura.load_html(re.sub(r"^\s*<\?xml[^>]*>", "", markup))
    if page is None:
        raise InputError("the page is empty, or is not HTML")
    return page


def page_fields(markup: str, url: str | None = None) -> dict[str, Any]:
    page = parsed_page(markup)
    about = extract_metadata(page, url, date_config={"extensive_search": False})
    title, address = about.title or "", url or about.url
    dated = page_date(page, address)
    marked_paid = any(map(_NOT_FREE.search, page.xpath("//script[contains(@type, 'ld+json')]/text()")))
    asks_to_pay = any(
        interstitials.is_paywall_notice(line)
        for line in page.xpath("//body//text()[not(parent::script)]")
        if len(line) > 8
    )
    had_banner = _drop_banners(page)

    found = trafilatura.bare_extraction(page, include_comments=False)
    paragraphs = (getattr(found, "text", None) or "").splitlines()
    if interstitials.is_error_page(title, "\n".join(paragraphs)):
        raise InputError(f"it is an error page ({(title or paragraphs[0])[:80]!r})")
    if is_front_page(page, address, "\n".join(paragraphs)):
        raise InputError(
            "it is a front page with many headlines, not an article; `watch` can follow its feed"
        )
    text = "\n".join(_without_notices(paragraphs, title))
    notices = sum(len(line) for line in paragraphs if interstitials.is_consent_notice(line))
    if (had_banner and len(text) < _SHORTEST_TEXT) or (
        notices
        and (interstitials.is_consent_notice(title) or len(text) < min(_LONGEST_CONSENT_REST, notices))
    ):
        raise InputError("it is a consent wall, with no article behind it")
    partial = interstitials.is_teaser(text, marked_paid or asks_to_pay)
    if len(text) < _SHORTEST_TEXT and not (partial and title):
        raise InputError("the page has no article text")
    fields = {"title": title, "text": text, "source": about.sitename, "url": address, "image": about.image}
    return fields | dated | {"partial": partial}


def _drop_banners(page: HtmlElement) -> bool:
    """Remove the elements that are named as consent banners, and read like them."""
    banners = [
        element
        for element in page.xpath(
            "//body//*[self::div or self::section or self::aside or self::dialog or self::form]"
        )
        if _BANNER_NAME.search(f"{element.get('id', '')} {element.get('class', '')}")
        and not element.xpath(".//article | .//main")
        and any(interstitials.is_consent_notice(line) for line in element.itertext())
    ]
    for banner in banners:
        banner.drop_tree()
    return bool(banners)


def _without_notices(paragraphs: list[str], title: str) -> list[str]:
    """A site's notices stand around the article. One quoted inside it is part of the news."""
    paragraphs = [line for line in paragraphs if line.strip() != title.strip()]
    own = [
        i
        for i, line in enumerate(paragraphs)
        if not (interstitials.is_consent_notice(line) or interstitials.is_paywall_notice(line))
    ]
    prose = [i for i in own if len(paragraphs[i]) > 80] or own
    return [line for i, line in enumerate(paragraphs) if prose and (prose[0] <= i <= prose[-1] or i in own)]
