"""Europresse's HTML, with an `article` for each or, in older downloads, a table."""

import re
from collections.abc import Iterator
from typing import Any

from newsprism.formats.declared.declaration import Export, Fields
from newsprism.formats.declared.values import date_in
from newsprism.formats.markup import html_tree, text_in, with_class

_NUMBER = re.compile(r"\b[a-z]{3,8}·\d{8}·[\w·×-]+")
_AROUND = "ancestor::*[self::td or self::div][.//*[contains(@class, 'itreArticle')]][1]"


def _of_page(markup: str) -> Iterator[Fields]:
    outlets: dict[Any, str] = {}
    for outlet in with_class(html_tree(markup), "*", "DocPublicationName"):
        if around := outlet.xpath("ancestor::article[1]") or outlet.xpath(_AROUND):
            outlets.setdefault(around[0], text_in(outlet))
    return map(_of_article, outlets, outlets.values(), strict=True)


def _of_article(article: Any, outlet: str) -> Fields:
    titles = article.xpath(".//*[contains(@class, 'itreArticleVisu')]") or with_class(
        article, "*", "titreArticle"
    )
    title, whole = text_in(titles[0]) if titles else "", text_in(article)
    if bodies := with_class(article, "*", "docOcurrContainer") or article.xpath(".//section"):
        text = text_in(bodies[0])
    else:
        text = re.split(
            r"(?m)^(?:©|Illustration\(s\)|Note\(s\)|Numéro de document)", whole.partition(title or outlet)[2]
        )[0]
    return {
        "id": (number := _NUMBER.search(whole)) and number[0],
        "title": " ".join(title.split()),
        "text": text.strip(),
        "source": re.split(r"\n|, no\. ", outlet)[0],
        "published": date_in(" ".join(map(text_in, with_class(article, "*", "DocHeader")))) or date_in(whole),
    }


EUROPRESSE = Export("Europresse", ("page",), re.compile(r"""class=["']?DocPublicationName"""), _of_page)
