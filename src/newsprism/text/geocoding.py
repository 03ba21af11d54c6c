"""Decide which place each name means, if any: by size, by the other places named, and by language and outlet.

Each name's candidates compete with "none of them" in a softmax. That is done twice, and the second time
each candidate also has the support that the first gave to its country and its region.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from newsprism.model import Model, until_refitted
from newsprism.text.gazetteer import CITY, COUNTRY, EVERYDAY, LIKENESS, REGION, TOWN, Found, gazetteer, listed

NOWHERE = -1
# A name that the tagger calls a place needs only this share of the chance of "none of them".
_LEEWAY = 0.3


class Toponym(NamedTuple):
    """A name that may be a place's, and how it was found."""

    found: Found
    confidence: float
    """The tagger's, or 0 if it did not take this for a place."""
    passed_over: bool = False
    """The tagger read it."""
    partial: bool = False
    """Only a part of the name is in the gazetteer."""
    beside_a_name: bool = False


class Setting(NamedTuple):
    """What points to countries, other than the names of places."""

    lang: str
    host: str | None
    """The country of the outlet's domain."""
    demonyms: Counter[str]


class Candidates(NamedTuple):
    """A row for each place that a toponym may mean."""

    places: np.ndarray
    toponyms: np.ndarray
    features: np.ndarray


@lru_cache(maxsize=256)
def speakers(lang: str) -> np.ndarray:
    """The share of a language's speakers in each of the gazetteer's countries."""
    shares = listed("countries")["speakers"].get(lang, {})
    return np.array([shares.get(code, 0) for code in gazetteer().countries], np.float32)


@lru_cache(maxsize=2**15)
def _own_features(toponym: Toponym, lang: str) -> tuple[np.ndarray, np.ndarray]:
    table, (start, end, inflected) = gazetteer(), toponym.found
    rows, flags = table.owners[start:end], table.flags[start:end]
    places, untagged = table.places[rows], not toponym.confidence
    level, size, everyday = places["level"], places["size"].astype(np.float32) - 5, flags & EVERYDAY > 0
    spoken, local = speakers(lang)[places["country"]], level > COUNTRY
    columns = [
        *(level == own for own in (COUNTRY, REGION, CITY, TOWN)),
        *(flags & LIKENESS == own for own in range(LIKENESS)),
        *(
            size * local,
            size * ~local,
            size - size.max(),
            everyday,
            np.sqrt(spoken) * local,
            (spoken > 0.02) * local,
        ),
        *(sign * local for sign in (inflected, toponym.confidence, toponym.passed_over, toponym.partial)),
        *(sign * local for sign in (untagged, untagged * size, untagged * everyday, toponym.beside_a_name)),
        *((level == TOWN) * sign for sign in (toponym.partial, inflected)),
        *(sign * ~local for sign in (inflected, toponym.passed_over)),
    ]
    return rows, np.array(columns, np.float32).T


def surest_mentions(toponyms: Iterable[Toponym]) -> dict[Found, Toponym]:
    ranked = sorted(toponyms, key=lambda one: (one.confidence, not one.partial, not one.beside_a_name))
    return {one.found: one for one in ranked}


def candidates(toponyms: Sequence[Toponym], setting: Setting) -> Candidates:
    rows, features = zip(*(_own_features(one, setting.lang) for one in toponyms), strict=True)
    places, table = np.concatenate(rows), gazetteer()
    codes = [table.countries[number] for number in table.places["country"][places].tolist()]
    pointed = np.array([(code == setting.host, code in setting.demonyms) for code in codes], np.float32)
    owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return Candidates(places, owners, np.hstack([np.concatenate(features), pointed]))


def chances(found: Candidates, weights: np.ndarray) -> np.ndarray:
    odds = np.exp(np.minimum(found.features @ weights, 30))
    return odds / (1 + np.bincount(found.toponyms, odds))[found.toponyms]


def with_support(found: Candidates, first: np.ndarray) -> Candidates:
    """Each candidate gains how much the other toponyms' `first` chances lie in its country and its region."""
    places = gazetteer().places[found.places]

    def support(groups: np.ndarray) -> np.ndarray:
        # One place under two spellings is no more support than under one.
        own = np.unique(groups + (found.toponyms << 16), return_inverse=True)[1]
        same = np.unique(found.places, return_inverse=True)[1]
        repeated = np.bincount(same, first)[same] - first
        others = np.bincount(groups, first)[groups] - np.bincount(own, first)[own] - repeated
        return np.tanh(np.maximum(others, 0)) * (groups > 0)

    country, area, level = support(places["country"]), support(places["area"]), places["level"]
    context = np.array(
        [country * (level > COUNTRY), country * (level == COUNTRY), area, area * (level == REGION)],
        np.float32,
    )
    return found._replace(features=np.hstack([found.features, context.T]))


@until_refitted
def _weights(model: Model) -> tuple[np.ndarray, np.ndarray]:
    tensors, _ = model.load("geocoder")
    return tensors["alone"], tensors["together"]


def resolve(toponyms: Sequence[Toponym], setting: Setting, model: Model) -> list[int]:
    """Each one's row in the gazetteer, or `NOWHERE`."""
    if not toponyms:
        return []
    (alone, together), found = _weights(model), candidates(toponyms, setting)
    found = with_support(found, chances(found, alone))
    final = chances(found, together)
    leeway = [_LEEWAY if one.confidence and not one.partial else 1 for one in toponyms]
    best, likeliest = [NOWHERE] * len(toponyms), ((1 - np.bincount(found.toponyms, final)) * leeway).tolist()
    for toponym, place, chance in zip(
        found.toponyms.tolist(), found.places.tolist(), final.tolist(), strict=True
    ):
        if chance > likeliest[toponym]:
            best[toponym], likeliest[toponym] = place, chance
    return best
