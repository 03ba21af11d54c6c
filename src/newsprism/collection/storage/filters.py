"""Narrow a list or a search by date, language, source, country, topic, kind and name."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from sqlite3 import Connection

import numpy as np
from babel import Locale

from newsprism.article.dates import AmbiguousDate, parse_date
from newsprism.collection.storage.database import column
from newsprism.errors import InputError
from newsprism.text.entities import keys_of
from newsprism.text.language import UNDETERMINED, language_code
from newsprism.text.topics import KINDS, TOPICS


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Both dates are included. An undated article counts by the day that it was added.

    Of several values for one field, any will do.
    """

    since: str | date | None = None
    until: str | date | None = None
    lang: str | Sequence[str] | None = None
    source: str | Sequence[str] | None = None
    country: str | Sequence[str] | None = None
    """A country that the article is about: its ISO code or its English name."""
    topic: str | Sequence[str] | None = None
    kind: str | Sequence[str] | None = None
    entity: str | Sequence[str] | None = None
    """One of the article's main names, in any spelling; or its key."""

    @property
    def by_subject(self) -> bool:
        return any(map(_given, (self.topic, self.kind, self.entity)))

    def to_dict(self) -> dict[str, str | list[str]]:
        """The fields that are set, as text."""
        own = {
            name: str(value or "") if name in ("since", "until") else sorted(_given(value))
            for name, value in asdict(self).items()
        }
        return {name: value for name, value in own.items() if value}

    def condition(self, table: str = "articles") -> tuple[str, list[object]]:
        """SQL that is true of the wanted articles, and its values."""
        tests: dict[str, Sequence[object]] = {}
        if self.since:
            tests[f"{table}.time >= ?"] = [moment(self.since).timestamp()]
        if self.until:
            whole_day = not isinstance(self.until, datetime) and ":" not in str(self.until)
            tests[f"{table}.time <= ?"] = [moment(self.until).timestamp() + 86399.999 * whole_day]
        if langs := _given(self.lang):
            codes = [
                _known("language", one, one if one == UNDETERMINED else language_code(one)) for one in langs
            ]
            tests[f"{table}.lang {_one_of(codes)}"] = codes
        if sources := _given(self.source):
            tests[f"{table}.outlet {_one_of(sources)}"] = sources
        if codes := [_known("country", one, _country_code(one)) for one in _given(self.country)]:
            found = f"SELECT 1 FROM countries WHERE countries.row = {table}.row AND country {_one_of(codes)}"
            tests[f"EXISTS ({found})"] = codes
        for field, known in (("topic", TOPICS), ("kind", KINDS)):
            if unknown := set(wanted := [one.lower() for one in _given(getattr(self, field))]) - set(known):
                raise InputError(f"{min(unknown)!r} is not a {field}. Choose from: {', '.join(known)}")
            if wanted:
                tests[f"{table}.{field} {_one_of(wanted)}"] = wanted
        if keys := [key for name in _given(self.entity) for key in keys_of(name)]:
            tests[f"{table}.row IN (SELECT row FROM names WHERE key {_one_of(keys)})"] = keys
        return " AND ".join(tests) or "1", [value for values in tests.values() for value in values]


def _given(values: str | Sequence[str] | None) -> list[str]:
    return [value.strip() for value in ([values] if isinstance(values, str) else values or ()) if value]


def _one_of(values: Sequence[str]) -> str:
    return f"IN ({', '.join('?' * len(values))})"


def moment(value: str | date) -> datetime:
    try:
        return parse_date(value)
    except AmbiguousDate as error:
        raise InputError(f"{error}. Write it as year-month-day.") from error


def _country_code(name: str) -> str | None:
    territories = {
        code: spelled for code, spelled in Locale("en").territories.items() if re.fullmatch("[A-Z]{2}", code)
    }
    by_name = {spelled.lower(): code for code, spelled in territories.items()} | {"uk": "GB", "usa": "US"}
    return name.upper() if name.upper() in territories else by_name.get(name.lower())


def _known(kind: str, given: str, code: str | None) -> str:
    if not code:
        raise InputError(f"{given!r} is neither the ISO code nor the English name of a {kind}.")
    return code


def passing_rows(connection: Connection, where: Filter) -> np.ndarray | None:
    """None if all pass."""
    condition, values = where.condition()
    if not values:
        return None
    [rows] = column(connection, f"SELECT group_concat(row) FROM articles WHERE {condition}", *values)
    return np.fromstring(rows or "", np.int64, sep=",")
