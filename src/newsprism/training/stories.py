"""Fit the same-event score to articles with known stories, and to rated pairs."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from newsprism.clustering.candidates import candidate_pairs
from newsprism.clustering.same_event import NEEDS_TRANSFORMER, event_features, linear_terms
from newsprism.clustering.table import ProfileTable
from newsprism.profile import Profile
from newsprism.similarity.scorer import score_pairs
from newsprism.training.boosting import export_trees
from newsprism.training.data import RatedPair
from newsprism.training.held_out import honest_cosines
from newsprism.weights import Weights

# Chosen with `benchmarks/accuracy.py --only thresholds`.
THRESHOLD, SIZE_MARGIN = -1.75, 1.0
# How much more a pair in two languages must score.
LANGUAGE_MARGIN = 0.25

# Known stories give many times more pairs than the ratings do, all on one subject.
_STORY_PAIR_WEIGHT = 0.05
_STRANGER_WEIGHT = 0.3
_NEIGHBOUR_PAIRS, _NEIGHBOUR_WEIGHT = 40_000, 0.3
_RIDGE = 0.1
_PULL_BETWEEN_HALVES = 1.0

Examples = tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]


def fit_stories(
    story_profiles: Sequence[Profile],
    stories: Sequence[str],
    pairs: Sequence[RatedPair],
    profiles: Mapping[str, Profile],
    out: Weights,
) -> None:
    parts = [
        *_story_examples(story_profiles, stories),
        *_rated_examples(pairs, profiles),
        _neighbour_examples(pairs, profiles, out),
    ]
    features = {name: np.concatenate([part[0][name] for part in parts]) for name in parts[0][0]}
    same, importance = (np.concatenate([part[column] for part in parts]) for column in (1, 2))
    names = {"full": list(features), "lexical": [name for name in features if name not in NEEDS_TRANSFORMER]}
    tensors = {}
    for head, head_names in names.items():
        table = np.stack([features[name] for name in head_names], axis=1).astype(np.float32)
        signs = [_sign(name) for name in head_names]
        tensors[f"{head}.linear"] = _fit_linear(table, signs, same, importance)
        booster = HistGradientBoostingClassifier(
            max_depth=3,
            max_iter=120,
            learning_rate=0.12,
            monotonic_cst=signs,
            early_stopping=False,
            random_state=0,
        )
        # A pair that is partly the same event counts once on each side.
        shares = np.concatenate([importance * same, importance * (1 - same)])
        labels = np.repeat([1, 0], len(same))
        booster.fit(
            np.vstack([table, table])[shares > 0], labels[shares > 0], sample_weight=shares[shares > 0]
        )
        tensors |= export_trees(booster, table).tensors(head)
    margins = {"threshold": THRESHOLD, "size margin": SIZE_MARGIN, "language margin": LANGUAGE_MARGIN}
    out.save("stories", tensors, {**margins, "features": names})


def _sign(feature: str) -> int:
    """Which way a feature may move the score. Fixing this keeps the model sane on unfamiliar news."""
    return -1 if feature.startswith("other") else 0 if feature in ("brevity", "languages differ") else 1


def _story_examples(profiles: Sequence[Profile], stories: Sequence[str]) -> list[Examples]:
    """The candidate pairs, with their dates and without."""
    table = ProfileTable(profiles)
    a, b = candidate_pairs(table)
    labels = np.array(stories)
    dated = event_features(table, a, b)
    undated = dated | {"other day": np.zeros(len(a))}
    same = (labels[a] == labels[b]).astype(float)
    return [(features, same, np.full(len(a), _STORY_PAIR_WEIGHT)) for features in (dated, undated)]


def _rated_examples(pairs: Sequence[RatedPair], profiles: Mapping[str, Profile]) -> list[Examples]:
    """Overall 1.5 or less is one event, 3 or more is two. Random pairs show what no relation looks like."""
    rows = {fingerprint: row for row, fingerprint in enumerate(profiles)}
    table = ProfileTable(list(profiles.values()))
    a, b = np.array([(rows[pair.a.fingerprint], rows[pair.b.fingerprint]) for pair in pairs]).T
    same = np.interp([pair.ratings["Overall"] for pair in pairs], (1.5, 3), (1, 0))
    strangers = np.random.default_rng(0).permutation(b)
    rated = event_features(table, a, b)
    rated["lead"] = honest_cosines(pairs, rated["lead"])
    return [
        (rated, same, np.array([pair.weight for pair in pairs])),
        (event_features(table, a, strangers), np.zeros(len(a)), np.full(len(a), _STRANGER_WEIGHT)),
    ]


def _neighbour_examples(
    pairs: Sequence[RatedPair], profiles: Mapping[str, Profile], weights: Weights
) -> Examples:
    """Candidate pairs among the rated articles, as the slower pair scorer rates them.

    Most are strangers that happen to be each other's nearest, which grouping meets and the rated pairs lack.
    """
    whole = sorted({article.fingerprint for pair in pairs if pair.weight == 1 for article in pair.input})
    listed = [profiles[fingerprint] for fingerprint in whole]
    rows, table = {fingerprint: row for row, fingerprint in enumerate(whole)}, ProfileTable(listed)
    rated = {frozenset(rows.get(article.fingerprint) for article in pair.input) for pair in pairs}
    drawn = np.random.default_rng(0).permutation(np.stack(candidate_pairs(table), axis=1))[:_NEIGHBOUR_PAIRS]
    unrated = [(a, b) for a, b in drawn.tolist() if frozenset((a, b)) not in rated]
    packed = [profile.pack() for profile in listed]
    overall = np.array([scores.overall for scores in score_pairs(unrated, whole, packed, weights)])
    a, b = np.array(unrated).T
    return (
        event_features(table, a, b),
        np.interp(overall, (1.5, 3), (1, 0)) ** 2,
        np.full(len(a), _NEIGHBOUR_WEIGHT),
    )


def _fit_linear(table: np.ndarray, signs: list[int], same: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Logistic regression with fixed signs, whose one-language and two-language halves borrow strength."""
    terms = linear_terms(table).astype(np.float64)
    is_slope = np.arange(len(signs)) < len(signs) - 1

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = terms @ flat
        slopes = flat.reshape(2, -1) * is_slope
        pull = _RIDGE * slopes + _PULL_BETWEEN_HALVES * (slopes - slopes[::-1])
        value = importance @ (np.logaddexp(0, logits) - same * logits) + (pull * slopes).sum() / 2
        return value, terms.T @ (importance * (expit(logits) - same)) + pull.ravel()

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs] * 2
    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds).x
