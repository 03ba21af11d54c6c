"""Publication dates, as feeds, scrapers and spreadsheets spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal

from newsprism.errors import InputError

DateOrder = Literal["dmy", "mdy"]

_THREE_NUMBERS = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_DAY_AND_YEAR = re.compile(r"\d\D+\d|\d{6}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LONGEST_DATE = 80


class AmbiguousDate(InputError):
    """A date such as 01/02/2024, with nothing to say which number is the month."""


def implied_order(value: object) -> DateOrder | None:
    """The order of day and month that an all-number date gives away, if it does."""
    found = _THREE_NUMBERS.search(value) if isinstance(value, str) else None
    if not found:
        return None
    if int(found[3]) > 12:
        return "mdy"
    return "dmy" if int(found[1]) > 12 or found[2] == "." else None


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
    with suppress(ValueError):
        return datetime.strptime(text, "%a %b %d %H:%M:%S %Y")
    # To find that a text is no date, dateparser tries every language, which takes seconds.
    return _parse_prose(text, order) if _DAY_AND_YEAR.search(text) else None


def _parse_number(text: str) -> datetime | None:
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
    return None


def _parse_prose(text: str, order: DateOrder | None) -> datetime | None:
    import dateparser

    settings: dict = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if found := _THREE_NUMBERS.search(text):
        order = order or implied_order(text)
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
