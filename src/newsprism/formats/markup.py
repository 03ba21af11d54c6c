"""Text out of the HTML that feeds and scraped columns hold."""

import html
import re

_BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "figcaption")
_NAMES = "|".join(
    [*_BLOCKS, "a", "b", "i", "em", "strong", "span", "ul", "ol", "figure", "article", "section"]
)
_TAG = re.compile(rf"(?i)</?(?:{_NAMES})(?:\s+[\w:-]+\s*=[^<>]{{0,2000}})?\s*/?>|<!--")
_BREAK = re.compile(r"(?i)<(?:br|/?p)\s*/?>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,7}|#[xX][\da-fA-F]{2,6});")


def text_of(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.HTML(f"<body>{markup}".encode(errors="replace"), parser)
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter(*_BLOCKS):
        element.text, element.tail = f"\u2029{element.text or ''}", f"\u2029{element.tail or ''}"
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(root.itertext()).split("\u2029"))
    return "\n".join(filter(None, paragraphs))


def plain(text: str) -> str:
    """A cell's text, whether or not it is HTML. A lone tag in running text is one that the text quotes."""
    if "<" in text and (_TAG.match(text.lstrip()) or _BREAK.search(text) or len(_TAG.findall(text)) > 1):
        # Where there are only links and emphasis, line ends are still the paragraphs.
        return text_of(text if re.search(r"(?i)<(p|div|li)\b", text) else text.replace("\n", "<br>"))
    return unescaped(text)


def unescaped(text: str) -> str:
    """`html.unescape` alone would also change the `&copy=1` of an address."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
