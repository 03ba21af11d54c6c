"""The names of weekdays and months, in any language."""

from functools import cache

from babel import Locale, localedata

WEEKDAY, MONTH = 0, 1
_LEVANTINE_MONTHS = ["-", "شباط", "آذار", "نيسان", "أيار", "حزيران", "تموز", "آب", "أيلول"]
_ENGLISH_SHORT_MONTHS = ["jan", "feb", "-", "apr", "-", "-", "-", "aug", "sept", "oct", "nov", "dec"]


@cache
def calendar_words(lang: str) -> dict[str, tuple[int, int]]:
    known: dict[str, tuple[int, int]] = {}
    if localedata.exists(lang):
        locale = Locale.parse(lang)
        for kind, names in ((WEEKDAY, locale.days), (MONTH, locale.months)):
            for context in ("format", "stand-alone"):
                for number, name in names[context]["wide"].items():
                    known[name.lower().removeprefix("de ").removesuffix("-feira")] = (kind, number)
    others = {"ar": _LEVANTINE_MONTHS, "en": _ENGLISH_SHORT_MONTHS}.get(lang, [])
    return known | {name: (MONTH, number) for number, name in enumerate(others, 1)}
