"""Text out of the HTML that feeds and scraped columns hold."""

import html
import re
from typing import Any

_BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "figcaption", "hl2")
_NAMES = "|".join(
    [*_BLOCKS, "a", "b", "i", "em", "strong", "span", "ul", "ol", "figure", "article", "section"]
)
_TAG = re.compile(rf"(?i)</?(?:{_NAMES})(?:\s+[\w:-]+\s*=[^<>]{{0,2000}})?\s*/?>|<!--")
_BREAK = re.compile(r"(?i)<(?:br|/?p)\s*/?>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,7}|#[xX][\da-fA-F]{2,6});")


def html_tree(markup: str) -> Any:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.HTML(markup.encode(errors="replace"), parser)
    if root is None:
        return etree.Element("html")
    etree.strip_elements(root, "script", "style", with_tail=False)
    return root


def with_class(root: Any, tag: str, name: str) -> list[Any]:
    return root.xpath(f".//{tag}[contains(concat(' ', @class, ' '), ' {name} ')]")


def text_in(element: Any) -> str:
    """A line for each paragraph."""
    from lxml import etree

    parts = []
    for event, own in etree.iterwalk(element, ("start", "end")):
        text = own.text if event == "start" else own.tail if own is not element else None
        parts += ["\u2029" if own.tag in _BLOCKS else "", text or ""]
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(parts).split("\u2029"))
    return "\n".join(filter(None, paragraphs))


def text_of(markup: str) -> str:
    return text_in(html_tree(f"<body>{markup}"))


def plain(text: str) -> str:
    """A cell's text, whether or not it is HTML. A lone tag in running text is one that the text quotes."""
    if "<" in text and (_TAG.match(text.lstrip()) or _BREAK.search(text) or len(_TAG.findall(text)) > 1):
        # Where there are only links and emphasis, line ends are still the paragraphs.
        return text_of(text if re.search(r"(?i)<(p|div|li)\b", text) else text.replace("\n", "<br>"))
    return unescaped(text)


def unescaped(text: str) -> str:
    """`html.unescape` alone would also change the `&copy=1` of an address."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
