"""Dates, languages and labels, as archives write them in their user's language."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache

from newsprism.article.dates import parse_date
from newsprism.errors import InputError

_INTERFACES = "en fr de es it nl pt ru pl cs da sv no fi tr el ca bg uk".split()
_WORD = r"([^\W\d_]{3,12})\.?"
_DATE = re.compile(
    rf"\b(?:(\d\d?)(?:\.|er|st|nd|rd|th)? (?:de )?{_WORD},? (?:de )?"
    rf"|{_WORD} (\d\d?)(?:st|nd|rd|th)?,? )(\d{{4}})\b"
    r"|(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)"
)
_NUMERIC_DATE = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})\b")
_TIME = re.compile(r"\b(\d\d?):(\d\d)(?: ?([AP]M))?(?: ([A-Z]{2,3}T|UTC))?\b")
_LABELLED = re.compile(r"([^\W\d][^:\n.]{1,39}?) ?:(?:\s+|$)(.*)", re.DOTALL)
_LONGEST_DATE_LINE = 200


@cache
def _months() -> dict[str, int]:
    from babel import Locale

    return {
        name.lower().removeprefix("de ").rstrip("."): number
        for locale in map(Locale, reversed(_INTERFACES))
        for context in ("stand-alone", "format")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    } | {"sept": 9}


def date_in(line: str) -> datetime | str | None:
    """With any time that follows it. One in numbers alone stays text, for its file to settle the order."""
    line = " ".join(line[:_LONGEST_DATE_LINE].split())
    for found in _DATE.finditer(line):
        day, month, month_first, day_second, year, *numbers = found.groups()
        if number := numbers[1] or _months().get((month or month_first).lower()):
            with suppress(ValueError):
                date = datetime(int(year or numbers[0]), int(number), int(day or day_second or numbers[2]))
                return _at_time(date, line[found.end() :])
    return numeric[0] if (numeric := _NUMERIC_DATE.search(line)) else None


def _at_time(date: datetime, rest: str) -> datetime:
    if time := _TIME.search(rest):
        hour = int(time[1]) % 12 + 12 * (time[3] == "PM") if time[3] else int(time[1])
        with suppress(ValueError):
            date = date.replace(hour=hour, minute=int(time[2]))
            return date.replace(tzinfo=_zone(time[4]).tzinfo) if time[4] else date
    return date


@cache
def _zone(name: str) -> datetime:
    with suppress(InputError):
        return parse_date(f"1 January 2020 12:00 {name}")
    return datetime.min


@cache
def _language_codes() -> dict[str, str]:
    from babel import Locale
    from babel.core import get_global

    names = {name.lower(): code for own in _INTERFACES for code, name in Locale(own).languages.items()}
    return {
        name: code for name, code in (names | dict(get_global("language_aliases"))).items() if len(code) == 2
    }


@lru_cache(maxsize=256)
def _language_tag(name: str) -> str | None:
    return (
        name
        if re.fullmatch(r"[a-z]{2}(-\w+)*", name)
        else _language_codes().get(name.lower().partition(";")[0])
    )


def language_tag(name: object) -> str | None:
    """For "Français", "ENGLISH" or "deu"."""
    return _language_tag(name.strip()) if isinstance(name, str) and 0 < len(name) < 40 else None


def labelled(paragraph: str) -> tuple[str, str]:
    """The label and the value of "Length: 48 words". Other text has neither."""
    return (found[1], found[2].strip()) if (found := _LABELLED.match(paragraph)) else ("", "")


def number_in(pattern: str, text: str) -> int | None:
    return int(found[1]) if (found := re.search(pattern, text)) else None
