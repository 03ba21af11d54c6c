"""Factiva: HTML and RTF, each with or without the codes of its fields."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from newsprism.formats.declared.declaration import Export, Fields
from newsprism.formats.declared.values import date_in, language_tag
from newsprism.formats.markup import html_tree, text_in, with_class

_ACCESSION = r"(?:Do[ck]ument\w?|Документ|文書|文件) ([A-Za-z0-9]{8}\d{8}[a-z0-9]{9})"
_ENDS = re.compile(rf"(?m)^(?:AN[\s|]+)?{_ACCESSION}[ |]*$")
_CODED = re.compile(
    r"(?m)^(HD|SE|BY|CR|WC|PD|ET|SN|SC|ED|PG|VOL|LA|CY|LP|TD"
    r"|ART|CT|RF|CO|IN|NS|RE|IP[CD]|PUB|AN|N?GC)(?: ?[\t|]| *$)"
)
_WORD_COUNT = re.compile(r"[\d,. ]{1,9} ?[^\W\d]{1,10}$")
_BYLINE = re.compile(r"(?i)(by|von|par|por|di|door) ")
_COPYRIGHT = re.compile(r"(?i)©|\(c\)|copyright")


def _coded(fields: dict[str, str]) -> Fields:
    return {
        "title": " ".join(fields.get("HD", "").split()),
        "text": "\n".join(filter(None, map(fields.get, ("LP", "TD")))),
        "published": date_in(f"{fields.get('PD')} {fields.get('ET')}"),
        "source": fields.get("SN"),
        "lang": fields.get("LA"),
    }


def _header(lines: Sequence[str]) -> tuple[Fields, int, int] | None:
    """Its fields, and where it starts and ends: length, date, time, outlet, codes, language, copyright."""
    starts = (at for at in range(len(lines) - 2) if _WORD_COUNT.match(lines[at]) and date_in(lines[at + 1]))
    if (start := next(starts, None)) is None:
        return None
    source = start + 2 + bool(re.match(r"\d\d?:\d\d", lines[start + 2]))
    # The outlet's code follows it, and could be taken for a language's.
    end = next(
        (at for at in range(source + 2, min(source + 9, len(lines))) if language_tag(lines[at])), source + 1
    )
    fields = {
        "published": date_in(" ".join(lines[start + 1 : source])),
        "source": "".join(lines[source : source + 1]),
        "lang": "".join(lines[end : end + 1]),
    }
    return fields, start, end + 1 + bool(_COPYRIGHT.search("".join(lines[end + 1 : end + 2])[:60]))


def _of_text(text: str) -> Iterator[Fields]:
    parts = _ENDS.split(text)
    for document, id_ in zip(parts[::2], parts[1::2], strict=False):
        _, *coded = _CODED.split(document)
        lines = [line for one in document.split("\n") if (line := one.strip(" |\t"))]
        if "PD" in coded[::2]:
            values = (
                "\n".join(filter(None, (line.strip(" |\t") for line in one.split("\n"))))
                for one in coded[1::2]
            )
            yield _coded(dict(zip(coded[::2], values, strict=True))) | {"id": id_}
        elif header := _header(lines):
            fields, start, end = header
            # A section may stand above the headline, and an author below.
            above = [line for line in lines[max(start - 3, 0) : start] if not _BYLINE.match(line)]
            publisher = len(lines) > end + 1 and len(lines[-1]) < 60 and lines[-1][-1] not in '.!?"”»'
            yield fields | {
                "id": id_,
                "title": max(above, key=len, default=""),
                "text": "\n".join(lines[end : len(lines) - publisher]),
            }


def _of_article(article: Any) -> Fields:
    if codes := with_class(article, "td", "index"):
        return _coded(
            {text_in(code): text_in(code.getnext()) for code in codes if code.getnext() is not None}
        )
    header = _header([text_in(line) for line in article.iter("div") if line is not article])
    headline = article.xpath(".//*[contains(@class, 'Headline') or @id = 'hd']")
    text = "\n".join(filter(None, map(text_in, article.xpath(".//*[contains(@class, 'articleParagraph')]"))))
    return (header[0] if header else {}) | {"title": headline and text_in(headline[0]), "text": text}


def _of_page(markup: str) -> Iterator[Fields]:
    for article in with_class(html_tree(markup), "div", "article"):
        # Some downloads put each article in a second such element.
        if not with_class(article, "div", "article"):
            ids = re.findall(_ACCESSION, "".join(article.itertext()))
            yield _of_article(article) | {"id": ids and ids[-1]}


FACTIVA_PAGE = Export(
    "Factiva",
    ("page",),
    re.compile(r"""class=["']article [a-z]{2,4}Article["']|<title>Factiva</title>"""),
    _of_page,
)
FACTIVA_TEXT = Export("Factiva", ("rtf", "word", "text"), _ENDS, _of_text)
