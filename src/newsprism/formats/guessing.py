"""Tell by their content what columns with unfamiliar names hold."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import median
from typing import Any

from newsprism.article.addresses import is_address
from newsprism.article.dates import AmbiguousDate, parse_date
from newsprism.errors import InputError
from newsprism.formats.columns import TEXT_SUBSTITUTES, AmbiguousColumns, Layout, has_value, normal_name

_LONG_PROSE, _LONGEST_TITLE = 80, 250
# A column of summaries beside the bodies leaves no doubt which is which.
_MUCH_LONGER = 2.5
_NAMED_AS_TEXT = re.compile("text|body|content|story")
_NAMED_AS_DATE = re.compile("dat|time|created|posted|publi")
_NOT_OF_PUBLICATION = re.compile(
    "updat|modif|edit(ed)?$|crawl|scrap|fetch|download|index|added|access|retriev|collect|export|expir|coded|coding"
)
_NOT_ITS_ADDRESS = re.compile("im(a)?g|photo|pic|thumb|icon|logo|video|feed|source|media|home|author|mobile")
_DATE_SHAPE = re.compile(r"(?=.{6,45}$).*((?<!\d)(19|20)\d\d|\d\d?[/.-]\w{1,3}[/.-]\d\d).*")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")


def guessed_layout(sample: Sequence[Mapping[str, Any]], chosen: Mapping[str, str], dates: bool) -> Layout:
    """Raises `AmbiguousColumns` where the content fits several columns alike."""
    values: dict[str, list] = defaultdict(list)
    for record in sample:
        for column, value in record.items():
            values[column] += [value] if value is not None and has_value(value, "") else []
    named = Layout(tuple(chosen.items()), _numbers_named_as_text(values))
    matches = named.matches(tuple(values))
    taken = {column for columns in matches.values() for column in columns}
    free = {column: own for column, own in values.items() if own and column not in taken}
    guesses: dict[str, str | None] = {}
    if not matches["published"]:
        guesses["published"] = _date_column(free, dates)
    strings = {
        column: own
        for column, own in free.items()
        if all(isinstance(value, str) for value in own) and column != guesses.get("published")
    }
    if not matches["url"]:
        guesses["url"] = _address_column(strings)
    prose = {column: own for column, own in strings.items() if _is_prose(own)}
    if "text" not in chosen and all(normal_name(column) in TEXT_SUBSTITUTES for column in matches["text"]):
        summaries = [value for column in matches["text"] for value in values[column]]
        guesses["text"] = _text_column(prose, _length(summaries), bool(matches["title"]))
    if not matches["title"]:
        prose.pop(guesses.get("text") or "", None)
        # The one sentence in a lone record may be anything, such as a service's notice.
        prose = prose if len(sample) > 1 or matches["text"] or guesses.get("text") else {}
        guesses["title"] = _title_column(prose, must_ask=not matches["text"])
    return named._replace(guessed=tuple((field, column) for field, column in guesses.items() if column))


def _numbers_named_as_text(values: Mapping[str, list]) -> frozenset[str]:
    """A column named "Article" may number the articles, or link to them."""
    return frozenset(
        column
        for column, own in values.items()
        if normal_name(column) in ("article", "content")
        and own
        and all(is_address(value) or re.fullmatch(r"\s*#?\w?[\d.]+\s*", str(value)) for value in own)
    )


def _length(texts: Sequence[object]) -> float:
    """A character of a script without spaces says as much as three letters."""
    return median([len(text) + 2 * len(_UNSPACED.findall(text[:3000])) for text in map(str, texts)] or [0])


def _is_prose(texts: list[str]) -> bool:
    def reads_as_prose(text: str) -> bool:
        words, listed = text.count(" ") + len(_UNSPACED.findall(text)) / 2, len(re.findall("[,;|/]", text))
        return words >= 2 and listed < words / 2 and not re.match(r'\s*[\[{]\s*["\'{]', text)

    distinct = len(set(texts)) > len(texts) / 3
    return distinct and sum(reads_as_prose(text[:500]) for text in texts) > len(texts) / 2


def _only(field: str, what: str, columns: list[str]) -> str | None:
    if len(columns) > 1:
        raise AmbiguousColumns(field, what, columns)
    return columns[0] if columns else None


def _text_column(prose: Mapping[str, list[str]], summary_length: float, titled: bool) -> str | None:
    lengths = {
        column: length
        for column, own in prose.items()
        if (length := _length(own)) > summary_length
        and (length >= _LONG_PROSE or _NAMED_AS_TEXT.search(normal_name(column)))
    }
    longest = sorted(lengths, key=lambda column: -lengths[column])
    # Headlines too can be long.
    rivals = [
        column
        for column in longest
        if lengths[column] * (_MUCH_LONGER if titled or lengths[column] > 120 else 1.5) > lengths[longest[0]]
    ]
    return _only("text", "text", rivals)


def _title_column(prose: Mapping[str, list[str]], must_ask: bool) -> str | None:
    """Beside a named text, a short column may be anything, so only one that reads like headlines is taken."""
    least = 12 if must_ask else 30
    fitting = [
        column
        for column, own in prose.items()
        if least <= _length(own) <= _LONGEST_TITLE and len(set(own)) > 0.8 * len(own)
    ]
    # The names of outlets and authors are in capitals, and short.
    fitting = [c for c in fitting if _length(prose[c]) > 30 or not all(map(str.istitle, prose[c]))]
    named = [column for column in prose if re.search("titl|head", normal_name(column))]
    if not (must_ask or named):
        fitting = [c for c in fitting if len(prose[c]) > 1 and not any(t.endswith(".") for t in prose[c][:3])]
    fitting = named or fitting
    return _only("title", "title", fitting) if must_ask or len(fitting) < 2 else None


def _address_column(strings: Mapping[str, list[str]]) -> str | None:
    fitting = [
        column
        for column, own in strings.items()
        if all(map(is_address, own))
        and len(set(own)) > 0.8 * len(own)
        and not _NOT_ITS_ADDRESS.search(normal_name(column))
        and not re.search(r"(?i)\.(jpe?g|png|gif|webp)\b", own[0])
    ]
    return fitting[0] if len(fitting) == 1 else None


def _date_column(free: Mapping[str, list], must_ask: bool) -> str | None:
    fitting = [
        column
        for column, own in free.items()
        if not _NOT_OF_PUBLICATION.search(name := normal_name(column))
        and _are_dates(own[:20], bool(_NAMED_AS_DATE.search(name)))
    ]
    fitting = [column for column in fitting if "pub" in normal_name(column)] or fitting
    if len({tuple(map(str, free[column])) for column in fitting}) == 1:
        return fitting[0]
    return _only("published", "date", fitting) if must_ask else None


def _are_dates(values: list, numbers_too: bool) -> bool:
    """Ids and counts look like Unix time, so a plain number needs a telling name too."""
    misses = 0
    for value in values:
        spelled = str(value).strip()
        number = spelled.replace(".", "", 1).isdecimal()
        try:
            if not (isinstance(value, date) or (numbers_too if number else _DATE_SHAPE.fullmatch(spelled))):
                raise InputError
            parse_date(value)
        except AmbiguousDate:
            pass
        except InputError:
            if (misses := misses + 1) > len(values) / 5:
                return False
    return True
