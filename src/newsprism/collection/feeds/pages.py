"""Give a feed's entries the text of their pages, where a page has the entry's article and nothing else."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urldefrag

from newsprism.article import Article
from newsprism.article.addresses import cleaned
from newsprism.article.traits import key
from newsprism.collection.storage import polls
from newsprism.collection.storage.database import Connection
from newsprism.errors import InputError
from newsprism.formats.aboutness import is_about, shares_wording
from newsprism.formats.dispatch import downloaded, kind_of
from newsprism.formats.markup import text_of
from newsprism.formats.options import ReadOptions
from newsprism.net.download import Download

# One other article may be an earlier version, or share a paragraph of background.
_OTHERS_THAT_MAKE_BOILERPLATE = 2
# Servers often give these a wrong or a vague type.
_NAMED_BY_CONTENT = {"pdf": "a PDF", "feed": "a feed or a sitemap", "sitemaps": "a list of sitemaps"}


def read_page(entry: Article, page: Download, shared: bool) -> dict[str, Any]:
    """A `shared` page is one that other entries link to as well, as a live blog's posts do."""
    from newsprism.formats.pages import page_fields

    source = downloaded(page.url, page)
    if (kind := kind_of(source, ReadOptions())) != "page" and not (
        kind == "text" and b"<" in source.opening(999)
    ):
        named = _NAMED_BY_CONTENT.get(kind) or f"of the type {page.media_type or kind}"
        raise InputError(f"it is not a page, but {named}")
    markup, names_a_part = source.text("page"), not cleaned(entry.url or "")[1].endswith("#")
    if names_a_part and (post := _post(markup, urldefrag(entry.url or "").fragment, entry)):
        return {"title": entry.title, "text": post, "partial": False, "image": None}
    fields = page_fields(markup, page.url)
    own_title = key(fields["title"]) == key(entry.title) or (
        not shared and shares_wording(entry.title, fields["title"])
    )
    if (shared or names_a_part) and not own_title:
        raise InputError("the entry is only one part of that page")
    return fields


def _post(markup: str, anchor: str, entry: Article) -> str | None:
    from lxml import html

    from newsprism.formats.pages import parsed_page

    for element in parsed_page(markup).xpath("//*[@id = $id][not(.//h1 or .//article)]", id=unquote(anchor))[
        :1
    ]:
        lines = text_of(html.tostring(element, encoding="unicode", with_tail=False)).splitlines()
        if is_about(
            text := "\n".join(line for line in lines if line != entry.title), entry.title, entry.text
        ):
            return text
    return None


class SiteLines:
    """Digests of the paragraphs on each site's latest pages, which show what it repeats."""

    def __init__(self, connection: Connection, pages: Sequence[tuple[Article, dict[str, Any]]]) -> None:
        self._new = {_place(entry): _line_keys(fields["text"]) for entry, fields in pages}
        self._lines = {site: polls.load_lines(connection, site) for site in {site for site, _ in self._new}}
        for (site, page), own in self._new.items():
            self._lines[site][page] = set(own)

    def own_text(self, entry: Article, text: str) -> str:
        site, page = _place(entry)
        others = [lines for other, lines in self._lines[site].items() if other != page]
        repeats = Counter(line for lines in others for line in lines)
        lines = zip(text.splitlines(), _line_keys(text), strict=True)
        return "\n".join(line for line, digest in lines if repeats[digest] < _OTHERS_THAT_MAKE_BOILERPLATE)

    def save(self, connection: Connection) -> None:
        for place, lines in self._new.items():
            polls.save_lines(connection, *place, lines)


def _place(entry: Article) -> tuple[int, int]:
    site, rest = cleaned(entry.url or "")
    return key(site), key(rest)


def _line_keys(text: str) -> list[int]:
    return list(map(key, text.splitlines()))


def with_page(entry: Article, fields: dict[str, Any], site_lines: SiteLines) -> Article:
    text, untitled = fields["text"], entry.title in ("", entry.url)
    own = site_lines.own_text(entry, text)
    # A few repeated lines are a byline or a sign-off. Without them, a text would differ from poll to poll.
    if len(own) < len(text) / 2:
        if not own:
            raise InputError("its text is one that the site repeats on many pages")
        text, fields = own, fields | {"partial": fields["partial"] or len(own) < 2 * len(entry.text)}
    if not (is_about(text, entry.title, entry.text) or (untitled and not entry.text)):
        raise InputError("its text is not about the entry")
    if len(text) <= len(entry.text):
        return entry
    dated = (
        {} if entry.published else {name: value for name, value in fields.items() if name.startswith("date_")}
    )
    return replace(
        entry,
        title=fields["title"] if untitled else entry.title,
        text=text,
        partial=fields["partial"],
        published=entry.published or fields.get("published"),
        image=entry.image or fields["image"],
        extra={**entry.extra, **dated},
    )
