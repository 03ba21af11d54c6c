"""Where an article is set."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from babel import Locale

from newsprism.text.gazetteer import COUNTRY, TOWN, gazetteer
from newsprism.text.geocoding import Setting
from newsprism.text.sparse import SparseVector, weighted_bag
from newsprism.text.terms import prominence
from newsprism.text.words import Span

SIGNS = (
    "country",
    "headline",
    "opening",
    "rest",
    "by its name",
    "first",
    "places",
    "demonyms",
    "early demonyms",
    "host",
)

_MAX_COUNTRIES = 10
_OPENING_WORDS = 60


class Geography(NamedTuple):
    localities: SparseVector
    countries: SparseVector
    """By their numbers in the gazetteer."""
    centre: np.ndarray
    """The weighted mean of its places as points on the unit sphere; zero where it names none."""
    signs: np.ndarray
    """For each country that anything points to, its number and the rest of the `SIGNS`."""


def country_name(code: str) -> str:
    return Locale("en").territories.get(code, code)


def geography(
    places: Sequence[Span[int]],
    demonyms: Sequence[tuple[int, str]],
    setting: Setting,
    headline: int,
    words: int,
) -> Geography:
    """`headline` and `words` are numbers of words."""
    table, weight = gazetteer(), prominence(words).tolist()
    records = table.places[[place for place, _, _ in places]][["country", "level", "lat", "lon"]].tolist()
    localities, countries = defaultdict[int, float](float), defaultdict[int, float](float)
    signs: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(SIGNS))
    x = y = z = 0.0
    for (place, at, _), (country, level, lat, lon) in zip(places, records, strict=True):
        if not country:
            continue
        own, trust = signs[country], weight[at] * (0.6 if level == TOWN else 1)
        own[1 + (at >= headline) + (at >= headline + _OPENING_WORDS)] += 1
        own[4:7] = (
            own[4] + (level == COUNTRY),
            max(own[5], weight[at] - 1),
            own[6] + (level > COUNTRY and place not in localities),
        )
        countries[country] += trust
        if level > COUNTRY:
            localities[place] += weight[at]
        lat, lon = math.radians(lat), math.radians(lon)
        x, y, z = (
            x + trust * math.cos(lat) * math.cos(lon),
            y + trust * math.cos(lat) * math.sin(lon),
            z + trust * math.sin(lat),
        )
    centre = np.array([x, y, z], np.float32) / (sum(countries.values()) or 1)
    for at, code in demonyms:
        if code in table.countries:
            own = signs[country := table.countries.index(code)]
            own[7:9] = own[7] + 1, max(own[8], weight[at] - 1)
            countries[country] += weight[at] / 2
    if setting.host in table.countries:
        signs[table.countries.index(setting.host)][9] = 1
    main = sorted(signs, key=lambda country: -countries.get(country, 5))[:_MAX_COUNTRIES]
    damped = {place: total**0.7 for place, total in localities.items()}
    rows = np.array([[country, *signs[country][1:]] for country in main], np.float32).ravel()
    return Geography(weighted_bag(damped), weighted_bag(countries), centre, rows)
