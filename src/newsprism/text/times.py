"""The weekdays, months, days and years that a text mentions, in any language."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

from newsprism.text.numbers import Number, is_year
from newsprism.text.sparse import SparseVector, weighted_bag
from newsprism.text.terms import prominence
from newsprism.text.words import Words

_WEEKDAY, _MONTH = 0, 1
_MONTH_SIGNS = ("月", "월", "月份")
_LEVANTINE_MONTHS = ["-", "شباط", "آذار", "نيسان", "أيار", "حزيران", "تموز", "آب", "أيلول"]
_ENGLISH_SHORT_MONTHS = ["jan", "feb", "-", "apr", "-", "-", "-", "aug", "sept", "oct", "nov", "dec"]


class Times(NamedTuple):
    weekdays: SparseVector
    months: SparseVector
    days: SparseVector
    years: SparseVector


@cache
def calendar_words(lang: str) -> dict[str, tuple[int, int]]:
    known: dict[str, tuple[int, int]] = {}
    if localedata.exists(lang):
        locale = Locale.parse(lang)
        for kind, names in ((_WEEKDAY, locale.days), (_MONTH, locale.months)):
            for context in ("format", "stand-alone"):
                for number, name in names[context]["wide"].items():
                    known[name.lower().removeprefix("de ").removesuffix("-feira")] = (kind, number)
    others = {"ar": _LEVANTINE_MONTHS, "en": _ENGLISH_SHORT_MONTHS}.get(lang, [])
    return known | {name: (_MONTH, number) for number, name in enumerate(others, 1)}


def find_times(text: Words, numbers: list[Number], lang: str) -> Times:
    known = calendar_words(lang)
    weight = prominence(len(text.words)).tolist()
    small = {n.start: int(n.value) for n in numbers if len(n.value) <= 2 and n.value.isdigit()}
    weekdays, months, days, years = found = [defaultdict[int, float](float) for _ in range(4)]
    for i, word in enumerate(text.words):
        if word.text in _MONTH_SIGNS and 1 <= small.get(i - 1, 0) <= 12:
            kind, number, day = _MONTH, small[i - 1], small.get(i + 1)
        elif (entry := known.get(word.text.lower())) and (word.capitalised or lang != "en"):
            kind, number = entry
            day = small.get(i - 1) or small.get(i + 1) or small.get(i - 2)
        else:
            continue
        (weekdays if kind == _WEEKDAY else months)[number] += weight[i]
        if kind == _MONTH and day and day <= 31:
            days[31 * number + day] += weight[i]
    for year in filter(is_year, numbers):
        years[int(year.value)] += weight[year.start]
    return Times(*map(weighted_bag, found))
