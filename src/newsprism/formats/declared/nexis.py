"""Nexis: the classic text and HTML, and Nexis Uni's documents."""

import re
from collections.abc import Iterator

from newsprism.formats.declared.declaration import Export, Fields
from newsprism.formats.declared.values import date_in, labelled, language_tag, number_in
from newsprism.formats.markup import html_tree, text_in

_COUNTER = (
    r"(?:FOCUS - )?(?:\d{1,7} \w{2,3} (\d{1,7}) DO[CK]UMENT\w{0,2}|Do[ck]ument \d+ (?:von|de) (\d{1,7}))"
)
_STARTS = re.compile(rf"(?m)^[ \t]{{0,80}}{_COUNTER}[ \t]*$")
_ENDS = re.compile(
    r"(?m)^ *(?:End of Document|Ende des Dokuments|Fin d[eu]l? documento?|Einde van (?:het )?document) *$"
)
_BODY = frozenset(["Body", "Text", "Textkörper", "Corps", "Texte", "Cuerpo", "Hoofdtekst"])
_WORD_COUNT = re.compile(r"[\d,.]+ \w+$")
_COPYRIGHT = re.compile(r"(?i)copyright |©")
_AFTER_THE_LENGTH = re.compile("(?i)dateline|highlight|byline|section|encart|origine-depeche|autor|rubrik")
_AFTER_THE_TEXT = re.compile(
    r"(?i)(graphi(c|que)|grafik|classification|klassifi[kz]\w+|load-date|date-chargement|notes|correction(-date)?)$"
)


def _is_label(paragraph: str) -> bool:
    return labelled(paragraph)[0].isupper()


def _text_and_footer(paragraphs: list[str], capitals: bool) -> Fields:
    """The last labelled paragraphs are the footer from the first date or language on, whatever its label."""
    pairs = [labelled(one) if _is_label(one) or not capitals else ("", "") for one in paragraphs]
    last = len(paragraphs) - bool(paragraphs and _COPYRIGHT.match(paragraphs[-1]))
    run = next((at + 1 for at in reversed(range(last)) if not pairs[at][0]), 0)
    ends = (
        at
        for at, (label, value) in enumerate(pairs)
        if _AFTER_THE_TEXT.match(label)
        or (not capitals and _AFTER_THE_TEXT.match(paragraphs[at]))
        or (at >= run and len(value) < 40 and (language_tag(value) or date_in(value)))
    )
    end = next(ends, last)
    values = [value for _, value in pairs[end:]]
    return {
        "text": "\n".join(paragraphs[:end]),
        "lang": next(filter(language_tag, values), None),
        "url": next((value.replace(" ", "") for value in values if value.startswith("http")), None),
    }


def _classic(paragraphs: list[str]) -> Fields:
    """The outlet, the date and edition, the headline, labelled fields, the text, and more fields."""
    dated = next((at for at, one in enumerate(paragraphs[:5]) if at and date_in(one)), None)
    if dated is None:
        return _text_and_footer(paragraphs, capitals=True)
    top, rest = [one for one in paragraphs[:dated] if not _COPYRIGHT.match(one)], paragraphs[dated + 1 :]
    rest = rest[bool(rest and _COPYRIGHT.match(rest[0])) :]
    length = next(
        (at for at, one in enumerate(rest[:9]) if _is_label(one) and _WORD_COUNT.match(labelled(one)[1])), 0
    )
    first = next((at for at, one in enumerate(rest[: length + 1]) if _is_label(one)), 1)
    start = max(length + bool(length), first)
    while (
        start < len(rest) and _is_label(rest[start]) and (not start or _AFTER_THE_LENGTH.match(rest[start]))
    ):
        start += 1
    header = {
        "source": top and top[-1],
        "published": date_in(paragraphs[dated]),
        "title": " ".join(rest[:first]),
    }
    return header | _text_and_footer(rest[start:], capitals=True)


def _of_text(text: str) -> Iterator[Fields]:
    for document in _STARTS.split(text)[3::3]:
        paragraphs = (" ".join(one.split()) for one in re.split(r"\n[ \t]*\n", document))
        yield _classic(list(filter(None, paragraphs)))


def _of_page(markup: str) -> Iterator[Fields]:
    page = html_tree(markup)
    for line_break in page.iter("br"):
        line_break.tag, line_break.text = "span", " "
    return _of_text(
        text_in(page.find("body") if page.find("body") is not None else page).replace("\n", "\n\n")
    )


def _selected(text: str) -> int | None:
    found = re.search(r"(?m)^Download[ -]\w+: [^\d\n]{0,60}(\d{1,7})-(\d{1,7})\s*$", text[:2000])
    return int(found[2]) - int(found[1]) + 1 if found else None


def _found(text: str) -> int | None:
    return int(found[1] or found[2]) if (found := re.search(_COUNTER, text)) else None


def _uni(text: str) -> Iterator[Fields]:
    """The headline, the outlet, the date, labelled fields, the word "Body", the text, and more fields."""
    for document in _ENDS.split(text)[:-1]:
        lines = [line for one in document.split("\n") if (line := " ".join(one.split()))]
        body = next((at for at, line in enumerate(lines) if line in _BODY), None)
        top = lines[:body]
        dates = (
            at
            for at in range(2, len(top))
            if not (labelled(top[at])[0] or _COPYRIGHT.match(top[at])) and date_in(top[at])
        )
        # The first has the list of all before it.
        if dated := list(dates)[-1:] if body else []:
            title, source, date = top[dated[0] - 2 : dated[0] + 1]
            header = {"title": title, "source": source, "published": date_in(date)}
            yield header | _text_and_footer(lines[len(top) + 1 :], capitals=False)


NEXIS_TEXT = Export("Nexis", ("text", "word", "rtf"), _STARTS, _of_text, _selected, _found)
NEXIS_PAGE = Export(
    "Nexis",
    ("page",),
    re.compile(rf"(?s)<DOCFULL>.{{0,400}}?>\s*{_COUNTER}|>\s*\d+ of \d+ DOCUMENTS\s*<"),
    _of_page,
    total=_found,
)
NEXIS_UNI = Export(
    "Nexis Uni",
    ("word", "rtf", "text"),
    re.compile(rf"(?ms)\A(?=.*?^ *(?:{'|'.join(sorted(_BODY))}) *$).*?" + _ENDS.pattern.removeprefix("(?m)")),
    _uni,
    lambda text: number_in(r"(?m)^Do[ck]ument\w{0,2} \((\d{1,7})\)", text[:2000]),
)
