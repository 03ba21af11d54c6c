"""The weekdays, months, days and years that a text mentions, in any language."""

from collections import defaultdict
from typing import NamedTuple

from newsprism.text.calendar import MONTH, WEEKDAY, calendar_words
from newsprism.text.numbers import Number, is_year
from newsprism.text.sparse import SparseVector, weighted_bag
from newsprism.text.terms import prominence
from newsprism.text.words import Words

_MONTH_SIGNS = ("月", "월", "月份")


class Times(NamedTuple):
    weekdays: SparseVector
    months: SparseVector
    days: SparseVector
    years: SparseVector


def find_times(text: Words, numbers: list[Number], lang: str) -> Times:
    known = calendar_words(lang)
    weight = prominence(len(text.words)).tolist()
    small = {n.start: int(n.value) for n in numbers if len(n.value) <= 2 and n.value.isdigit()}
    weekdays, months, days, years = found = [defaultdict[int, float](float) for _ in range(4)]
    for i, word in enumerate(text.words):
        if word.text in _MONTH_SIGNS and 1 <= small.get(i - 1, 0) <= 12:
            kind, number, day = MONTH, small[i - 1], small.get(i + 1)
        elif (entry := known.get(word.text.lower())) and (word.capitalised or lang != "en"):
            kind, number = entry
            day = small.get(i - 1) or small.get(i + 1) or small.get(i - 2)
        else:
            continue
        (weekdays if kind == WEEKDAY else months)[number] += weight[i]
        if kind == MONTH and day and day <= 31:
            days[31 * number + day] += weight[i]
    for year in filter(is_year, numbers):
        years[int(year.value)] += weight[year.start]
    return Times(*map(weighted_bag, found))
