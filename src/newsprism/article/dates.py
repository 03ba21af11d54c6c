"""Publication dates, as feeds, scrapers and spreadsheets spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from newsprism.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

_THREE_NUMBERS = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_DAY_AND_YEAR = re.compile(r"\d\D+\d|\d{6}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LONGEST_DATE = 80
# Feeds, Python, Twitter and Meltwater. dateparser takes a third of a second to load.
_COMMON = ("%a, %d %b %Y %H:%M:%S %z", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y", "%d-%b-%Y %I:%M%p")
_NAMED_ZONE = re.compile(r"[ \[]([A-Z][a-z]+(?:/[A-Z][\w-]+)+)\]?$")
# News is seldom this much older than the other reading of its date would make it.
_UNLIKELY_AGE = timedelta(days=3652)


class AmbiguousDate(InputError):
    """A date such as 01/02/2024, with nothing to say which number is the month."""


def _implied_order(text: str) -> DateOrder | None:
    """The order of day and month that an all-number date gives away, if it does."""
    if not (found := _THREE_NUMBERS.search(text)):
        return None
    if int(found[1]) > 31:
        return "ymd"
    if int(found[3]) > 12:
        return "mdy"
    return "dmy" if int(found[1]) > 12 or found[2] == "." else None


def has_short_year(value: object) -> bool:
    """Such a date may start with its year, which only the other dates of its file can show."""
    found = _THREE_NUMBERS.search(value) if isinstance(value, str) else None
    return bool(found and len(found[4]) == 2)


def shared_order(values: Iterable[object]) -> DateOrder | None:
    """The order that a file's dates settle between them, as 25/12/2024 does. None if they do not."""
    dates = {found[0]: found for value in values if (found := _THREE_NUMBERS.search(str(value)))}
    orders = set(filter(None, map(_implied_order, dates)))
    if "ymd" in orders or len(orders) != 1:
        return "ymd" if "ymd" in orders else None
    numbers = [(int(found[1]), int(found[3]), int(found[4])) for found in dates.values()]
    with suppress(ValueError):
        year_first = sorted(date(2000 + year, month, day) for year, month, day in numbers)
        day_first = sorted(date(2000 + year, month, day) for day, month, year in numbers)
        closer = year_first[-1] - year_first[0] < day_first[-1] - day_first[0]
        if year_first[-1] <= date.today() and (closer or year_first[0] - day_first[-1] > _UNLIKELY_AGE):
            return None
    return orders.pop()


def parse_date(value: object, order: DateOrder | None = None) -> datetime:
    """The moment that `value` names, taken as UTC where it has no zone. A missing day is never invented."""
    moment: datetime | None
    if isinstance(value, datetime):
        moment = value
    elif isinstance(value, date):
        moment = datetime.combine(value, time())
    else:
        moment = _parse_text(str(value).strip(), order)
    # Years such as 1 and 9999 are what databases write for "unknown".
    if moment is None or not 1600 <= moment.year <= 2200:
        raise InputError(f"{str(value)[:_LONGEST_DATE]!r} is not a whole date")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@lru_cache(maxsize=4096)
def _parse_text(text: str, order: DateOrder | None) -> datetime | None:
    if len(text) > _LONGEST_DATE:
        return None
    if _NUMBER.fullmatch(text):
        return _parse_number(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if zone := _NAMED_ZONE.search(text):
        with suppress(LookupError, ValueError, OSError):
            moment = _parse_text(text[: zone.start()], order)
            return moment and moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone[1]))
    # A zone's name after its offset adds nothing. To dateparser IST is Israel's, and in news it is India's.
    text = re.sub(r"(?<=\d{4}) \([\w ]+\)$", "", re.sub(r" IST$", " +0530", text))
    for spelling in _COMMON:
        with suppress(ValueError):
            return datetime.strptime(re.sub(" (GMT|UTC)$", " +0000", text), spelling)
    # To find that a text is no date, dateparser tries every language, which takes seconds.
    return _parse_prose(text, order) if _DAY_AND_YEAR.search(text) else None


def _parse_number(text: str) -> datetime | None:
    # As Unix time, these would lie in 1976 or after 2033.
    if re.fullmatch(r"(19|20)\d{10}|20\d{8}", text):
        with suppress(ValueError):
            return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    with suppress(ValueError):
        match len(text.partition(".")[0]):
            case 5:
                return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
            case 8 | 14:
                return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
            case 9 | 10:
                return datetime.fromtimestamp(float(text), UTC)
            case 12 | 13:
                return datetime.fromtimestamp(float(text) / 1000, UTC)
            case 16 | 19 as digits:
                return datetime.fromtimestamp(float(text) / 10 ** (digits - 10), UTC)
    return None


def _parse_prose(text: str, order: DateOrder | None) -> datetime | None:
    import dateparser

    settings: dict = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if found := _THREE_NUMBERS.search(text):
        order = order or _implied_order(text)
        if order is None and int(found[1]) != int(found[3]):
            raise AmbiguousDate(f"{text!r} could have its day or its month first")
        settings["DATE_ORDER"] = (order or "dmy").upper()
    elif re.match(r"\d{4}\D", text):
        settings["DATE_ORDER"] = "YMD"
    moment = dateparser.parse(text, settings=settings)
    # "Yesterday" and its kin would depend on the day of reading.
    return moment if moment and f"{moment.year % 100:02}" in "".join(map(_ascii_digit, text)) else None


def _ascii_digit(character: str) -> str:
    return str(int(character)) if character.isdecimal() else character
