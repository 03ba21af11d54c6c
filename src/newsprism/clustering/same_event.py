"""A cheap score of whether two articles report the same event."""

import numpy as np

from newsprism.clustering.linkage import Threshold
from newsprism.clustering.table import ProfileTable, in_blocks
from newsprism.text.incidents import conflict_certainty, incident_conflict
from newsprism.trees import Trees
from newsprism.weights import Weights, until_refitted

# The training sets hold almost no look-alikes of these kinds, so their penalties are set, not fitted.
_OTHER_INCIDENT_PENALTY = 8.0
_OTHER_SEASON_PENALTY = 6.0
_INCIDENT_ABROAD_PENALTY = 3.0
_TEMPLATE_PENALTY = 5.0
# The lexical head is fitted on pairs that the encoder brought together, and so expects too much.
_WORDING_ONLY_PENALTY = 0.75
_SEASON_DAYS = (45, 150)
_FEW_AND_MANY = (10, 200)

NEEDS_TRANSFORMER = ("lead", "other incident")


def event_features(table: ProfileTable, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Features of the pairs of rows a[i] and b[i]. Those named "other" speak against one event."""

    shared = {kind: np.sqrt(table.cosines(kind, a, b)) for kind in table.bags}

    def disagreement(kind: str) -> np.ndarray:
        return (table.has(kind, a) & table.has(kind, b)) * (1 - shared[kind])

    gap = np.abs(table.days[a] - table.days[b])
    return {
        "lead": table.cosines("leads", a, b),
        **{kind: shared[kind] for kind in ("words", "grams", "headlines", "names", "numbers")},
        **{
            f"other {kind}": disagreement(kind) for kind in ("numbers", "localities", "countries", "weekdays")
        },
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
        self._size_margin: float = settings["size margin"]
        self.language_margin: float = settings["language margin"]
        self._heads = {
            name: (features, tensors[f"{name}.linear"], Trees.from_tensors(tensors, name))
            for name, features in settings["features"].items()
        }

    def threshold(self, articles: int, breadth: float = 0) -> Threshold:
        """In a small input, stock phrases look as rare as telling ones, so merging takes even odds."""
        caution = float(np.interp(np.log(articles), np.log(_FEW_AND_MANY), (-self._threshold, 0)))
        return Threshold(self._threshold - breadth, self._size_margin, caution)

    def __call__(self, table: ProfileTable, a: np.ndarray, b: np.ndarray, leads: bool = True) -> np.ndarray:
        """Without `leads`, only the whole texts' wording and the dates count."""
        return in_blocks(lambda a, b: self._score(table, a, b, leads), a, b)

    def _score(self, table: ProfileTable, a: np.ndarray, b: np.ndarray, leads: bool) -> np.ndarray:
        features = event_features(table, a, b)
        supported = table.supported[a] & table.supported[b] & leads
        scores = np.empty(len(a))
        for head, rows in (("full", supported), ("lexical", ~supported)):
            names, linear, trees = self._heads[head]
            values = np.stack([features[name][rows] for name in names], axis=1)
            scores[rows] = ((linear_terms(values) * linear).sum(axis=1) + trees.predict(values)) / 2
        gap = np.nan_to_num(np.abs(table.days[a] - table.days[b]))
        other_season = np.interp(gap, _SEASON_DAYS, (0, _OTHER_SEASON_PENALTY))
        scores -= self.language_margin * features["languages differ"]
        if leads:
            incident = np.minimum(table.incidents[a].sum(axis=1), table.incidents[b].sum(axis=1))
            scores -= _INCIDENT_ABROAD_PENALTY * incident * (features["other countries"] == 1)
            scores -= _OTHER_INCIDENT_PENALTY * conflict_certainty(features["other incident"])
        # Reports written to one template agree in everything but their names and facts.
        other_names = table.has("names", a, 3) & table.has("names", b, 3) & (features["names"] == 0)
        other_facts = np.maximum(features["other numbers"], features["other localities"]) == 1
        scores -= _TEMPLATE_PENALTY * (other_names & other_facts & (features["languages differ"] == 0))
        return scores - other_season - _WORDING_ONLY_PENALTY * ~supported


same_event = until_refitted(SameEvent)
