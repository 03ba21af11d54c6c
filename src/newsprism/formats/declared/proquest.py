"""ProQuest's text: labelled paragraphs, with a line of underscores between articles."""

import re
from collections.abc import Iterator

from newsprism.formats.declared.declaration import Export, Fields
from newsprism.formats.declared.values import date_in, labelled, number_in

_RULE = r"(?m)^_{40,200} *$"
_COUNTER = r"Do[ck]ument\w? \d+ \w{2,3} (\d{1,7})"
_LABELS = {
    "title": "title|titel|titre|título|titolo",
    "text": "full text|volltext|texte intégral|texto completo|testo completo",
    "abstract": "abstract|abstract \\(summary\\)|kurzfassung|zusammenfassung|résumé|resumen|resumo",
    "source": "publication title|titel der publikation|(titre|título) de (la )?publica\\w+",
    "about": "publication info|publikationsinfo\\w*|info.{0,20}publication|información de (la )?publicación",
    "published": "publication date|publikationsdatum|date de publication|fecha de publicación",
    "lang": "language of publication|publikationssprache|langue de publication|idioma de.*",
    "id": ".*(document id|dokument-id|id de[ l] ?do[ck]ument).*",
}
_FIELD = re.compile("|".join(f"(?P<{field}>{labels})" for field, labels in _LABELS.items()), re.IGNORECASE)
_ABSENT = re.compile(r"(?i)(not?n?e? available|nicht verfügbar|non? disponible)\.?$")


def _of_text(text: str) -> Iterator[Fields]:
    for document in re.split(_RULE, text):
        paragraphs = [
            one.strip()
            for one in re.split(r"\n\n", document)
            if one.strip() and not re.fullmatch(_COUNTER, one.strip())
        ]
        if (fields := _fields(paragraphs)).keys() & {"about", "source"}:
            about, body = fields.get("about", ""), fields.get("text", "")
            yield {
                "id": fields.get("id") and f"proquest:{fields['id']}",
                "title": " ".join(fields.get("title", paragraphs[0]).split()),
                "text": "\n".join(
                    filter(None, map(str.strip, (body or fields.get("abstract", "")).split("\n")))
                ),
                "partial": not body,
                "source": (fields.get("source") or about).partition(";")[0].strip(),
                "published": date_in(fields.get("published", "")) or date_in(about),
                "lang": fields.get("lang"),
                "url": next(
                    (found[0] for one in paragraphs if (found := re.fullmatch(r"https?://\S+", one))), None
                ),
            }


def _fields(paragraphs: list[str]) -> dict[str, str]:
    """A paragraph of the text may open like a label, but is longer than a field, or ends as a sentence."""
    fields, field = dict[str, list[str]](), None
    for paragraph in paragraphs:
        label, value = labelled(paragraph)
        if known := _FIELD.fullmatch(label):
            field = known.lastgroup or ""
            fields[field] = [] if _ABSENT.match(value) else [value]
        elif field == "text" and (not label or paragraph.endswith((".", '"', "”", "?", "!"))):
            fields[field].append(paragraph)
        else:
            field = None
    return {name: "\n".join(parts) for name, parts in fields.items() if parts}


PROQUEST = Export(
    "ProQuest",
    ("text", "rtf", "word"),
    re.compile(rf"(?ims)^_{{40,200}} *$.{{0,4000}}?^(?:{_LABELS['about']}|{_LABELS['text']}) ?:"),
    _of_text,
    lambda text: number_in(rf"(?m)^{_COUNTER}$", text),
)
