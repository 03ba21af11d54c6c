"""A cheap score of whether two articles report the same event."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from newsprism.grouping.table import ProfileTable, row_products
from newsprism.text.incidents import incident_conflict
from newsprism.trees import Trees
from newsprism.weights import Weights

# The training sets hold almost no look-alikes of these kinds, so their penalties are set, not fitted.
_OTHER_INCIDENT_PENALTY = 8.0
_OTHER_SEASON_PENALTY = 6.0
_INCIDENT_ABROAD_PENALTY = 3.0
_SEASON_DAYS = (45, 150)
_FEW_AND_MANY = (10, 200)
_BLOCK = 1024

NEEDS_TRANSFORMER = ("lead", "other incident")


def event_features(table: ProfileTable, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Features of the pairs of rows a[i] and b[i]. Those named "other" speak against one event."""

    def disagreement(matrix: csr_array) -> np.ndarray:
        counts = np.diff(matrix.indptr)
        return (np.minimum(counts[a], counts[b]) > 0) * (1 - np.sqrt(row_products(matrix, a, b)))

    gap = np.abs(table.days[a] - table.days[b])
    return {
        "lead": row_products(table.leads, a, b),
        "words": np.sqrt(row_products(table.words, a, b)),
        "grams": np.sqrt(row_products(table.grams, a, b)),
        "headlines": np.sqrt(row_products(table.headlines, a, b)),
        "names": np.sqrt(row_products(table.names, a, b)),
        "numbers": np.sqrt(row_products(table.numbers, a, b)),
        "other numbers": disagreement(table.numbers),
        "other localities": disagreement(table.localities),
        "other countries": disagreement(table.countries),
        "other weekdays": disagreement(table.weekdays),
        "other incident": incident_conflict(table.incidents[a], table.incidents[b]),
        "other day": np.nan_to_num(np.log((1 + np.minimum(gap, 365)) / 3)),
        "brevity": np.maximum(5 - np.minimum(table.lengths[a], table.lengths[b]), 0),
        "languages differ": (table.langs[a] != table.langs[b]).astype(np.float32),
    }


def linear_terms(features: np.ndarray) -> np.ndarray:
    """Each feature once for pairs in one language and once for pairs in two. The last feature says which."""
    differ = features[:, -1:]
    with_constant = np.hstack([features[:, :-1], np.ones_like(differ)])
    return np.hstack([with_constant * (1 - differ), with_constant * differ])


class SameEvent:
    """The log odds of one event: the mean of a linear model and boosted trees, less penalties."""

    def __init__(self, weights: Weights) -> None:
        tensors, settings = weights.load("stories")
        self._threshold: float = settings["threshold"]
        self.language_margin: float = settings["language margin"]
        self._heads = {
            name: (features, tensors[f"{name}.linear"], Trees.from_tensors(tensors, name))
            for name, features in settings["features"].items()
        }

    def threshold(self, articles: int) -> float:
        """In a small input, stock phrases look as rare as telling ones, so merging takes even odds."""
        return float(np.interp(np.log(articles), np.log(_FEW_AND_MANY), (0, self._threshold)))

    def __call__(self, table: ProfileTable, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        blocks = [self._score(table, a[i : i + _BLOCK], b[i : i + _BLOCK]) for i in range(0, len(a), _BLOCK)]
        return np.concatenate([np.empty(0), *blocks])

    def _score(self, table: ProfileTable, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        features = event_features(table, a, b)
        supported = table.supported[a] & table.supported[b]
        scores = np.empty(len(a))
        for head, rows in (("full", supported), ("lexical", ~supported)):
            names, linear, trees = self._heads[head]
            values = np.stack([features[name][rows] for name in names], axis=1)
            scores[rows] = ((linear_terms(values) * linear).sum(axis=1) + trees.predict(values)) / 2
        gap = np.nan_to_num(np.abs(table.days[a] - table.days[b]))
        other_season = np.interp(gap, _SEASON_DAYS, (0, _OTHER_SEASON_PENALTY))
        scores -= self.language_margin * features["languages differ"]
        incident = np.minimum(table.incidents[a].sum(axis=1), table.incidents[b].sum(axis=1))
        scores -= _INCIDENT_ABROAD_PENALTY * incident * (features["other countries"] == 1)
        return scores - other_season - _OTHER_INCIDENT_PENALTY * features["other incident"]


same_event = cache(SameEvent)
