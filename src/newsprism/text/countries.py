"""The countries that an article is mainly about or set in: up to three, or none."""

from collections.abc import Sequence

import numpy as np

from newsprism.model import Model, until_refitted
from newsprism.text.gazetteer import gazetteer
from newsprism.text.geocoding import speakers
from newsprism.text.places import SIGNS
from newsprism.text.profile import Profile
from newsprism.weights.trees import Trees

MAX_COUNTRIES = 3

_PLACELESS_TOPICS = (
    "sport",
    "technology",
    "lifestyle",
    "culture",
    "science",
    "health",
    "politics",
    "economy",
)


def meanings(profiles: Sequence[Profile]) -> np.ndarray:
    return np.array([np.concatenate([one.vector, one.gist, [1]]) for one in profiles], np.float32)


def country_features(profile: Profile, hints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The candidates, and a row for each. `hints` has, for each country, how much the text reads like it."""
    given, spoken = profile.places.signs.reshape(-1, len(SIGNS)), speakers(profile.lang)
    named = given[:, 0].astype(int)
    countries = np.setdiff1d([*named, *np.argsort(-hints)[:2], spoken.argmax()], [0])
    signs, shares = np.zeros((len(hints), len(SIGNS) - 1), np.float32), np.zeros(len(hints), np.float32)
    signs[named], shares[profile.places.countries.keys] = given[:, 1:], profile.places.countries.weights
    totals = [
        *signs.sum(axis=0)[:3],
        len(named),
        shares.max(),
        hints.max(),
        profile.form[0],
        profile.kind == "news",
    ]
    totals += [profile.topic == topic for topic in _PLACELESS_TOPICS]
    own = [
        shares,
        shares - shares.max(),
        hints,
        hints - hints.max(),
        spoken,
        np.full(len(hints), shares @ spoken),
    ]
    return countries, np.hstack(
        [signs[countries], np.array(own).T[countries], np.tile(totals, (len(countries), 1))]
    )


def chosen(countries: np.ndarray, scores: np.ndarray, threshold: float) -> list[str]:
    """The likeliest first."""
    best = np.argsort(-scores)[:MAX_COUNTRIES]
    return [gazetteer().countries[number] for number in countries[best[scores[best] >= threshold]]]


def main_countries(profiles: Sequence[Profile], model: Model) -> list[list[str]]:
    """Their ISO codes, for each article."""
    if not profiles:
        return []
    slopes, trees, threshold = _fitted(model)
    candidates, tables = zip(
        *map(country_features, profiles, meanings(profiles) @ slopes, strict=True), strict=True
    )
    scores = np.split(trees.predict(np.vstack(tables)), np.cumsum(list(map(len, tables)))[:-1])
    return [chosen(*both, threshold) for both in zip(candidates, scores, strict=True)]


@until_refitted
def _fitted(model: Model) -> tuple[np.ndarray, Trees, float]:
    tensors, settings = model.load("countries")
    return tensors["slopes"].astype(np.float32), Trees.from_tensors(tensors, "trees"), settings["threshold"]
