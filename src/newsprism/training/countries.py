"""Fit the decision on an article's main countries."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from newsprism.model import Model
from newsprism.text.countries import chosen, country_features, meanings
from newsprism.text.gazetteer import gazetteer
from newsprism.text.profile import Profile, profile_articles
from newsprism.training.boosting import export_trees
from newsprism.training.stream import Stream

_OUTLET_SHARE = 0.4


def micro_f1(found: Sequence[Sequence[str]], wanted: Sequence[Sequence[str]]) -> float:
    right = sum(len({*ours} & {*theirs}) for ours, theirs in zip(found, wanted, strict=True))
    return 2 * right / max(sum(map(len, [*found, *wanted])), 1)


def fit_countries(
    stream: Stream | None, whole: Sequence[Profile], others: Sequence[Profile], out: Model
) -> None:
    """`whole` are the stream's profiles. Without labelled seeds, only the hints are fitted."""
    slopes = _hints(whole, stream.outlets if stream else np.empty(0, int), others)
    seeds = [seed for seed in stream.seeds if seed.countries is not None] if stream else []
    if not (stream and seeds):
        tensors, settings = Model().load("countries")
        out.save("countries", tensors | {"slopes": slopes}, {"threshold": settings["threshold"]})
        return
    profiles = [whole[seed.row] for seed in seeds] + profile_articles(
        [stream.with_address(s.row) for s in seeds], out
    )
    wanted = [seed.countries or [] for seed in seeds] * 2
    candidates, tables = zip(
        *map(country_features, profiles, meanings(profiles) @ slopes, strict=True), strict=True
    )
    codes, sizes, table = gazetteer().countries, list(map(len, tables)), np.vstack(tables).astype(np.float32)
    right = np.array(
        [codes[one] in own for some, own in zip(candidates, wanted, strict=True) for one in some]
    )
    booster = HistGradientBoostingClassifier(
        max_depth=4,
        learning_rate=0.06,
        max_iter=200,
        max_features=0.4,
        min_samples_leaf=40,
        early_stopping=False,
        random_state=0,
    )
    stories = np.repeat(np.tile(stream.stories[[seed.row for seed in seeds]], 2), sizes)
    unseen = cross_val_predict(
        booster, table, right, groups=stories, cv=GroupKFold(4), method="decision_function"
    )
    scores = np.split(unseen, np.cumsum(sizes)[:-1])

    def f1(threshold: float, part: slice = slice(None)) -> float:
        found = [chosen(*both, threshold) for both in zip(candidates[part], scores[part], strict=True)]
        return micro_f1(found, wanted[part])

    threshold = max((-1, -0.8, -0.6, -0.4, -0.2, 0), key=f1)
    halves = {"by content": slice(len(seeds)), "with the address": slice(len(seeds), None)}
    figures = {name: round(f1(threshold, part), 3) for name, part in halves.items()}
    trees = export_trees(booster.fit(table, right), table).tensors("trees")
    out.save("countries", trees | {"slopes": slopes}, {"threshold": threshold, "cross-validated F1": figures})


def _hints(stream: Sequence[Profile], outlets: np.ndarray, others: Sequence[Profile]) -> np.ndarray:
    """From what a text is about to the countries that such texts and their outlets name, without labels."""
    named = np.zeros((len(profiles := [*stream, *others]), len(gazetteer().countries)), np.float32)
    for row, profile in zip(named, profiles, strict=True):
        row[profile.places.countries.keys] = profile.places.countries.weights**2
    for rows in (np.flatnonzero(outlets == outlet) for outlet in np.unique(outlets)):
        named[rows] += _OUTLET_SHARE * (named[rows].mean(axis=0) - named[rows])
    return Ridge(1, fit_intercept=False).fit(meanings(profiles), named).coef_.T.astype(np.float16)
