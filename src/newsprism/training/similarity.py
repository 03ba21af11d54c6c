"""Fit the pair scorer to ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GroupKFold

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.similarity.features import pair_features
from newsprism.similarity.heads import Head, radial_basis
from newsprism.similarity.scorer import DIMENSIONS, LEAST_ALIKE, MOST_ALIKE
from newsprism.text.profile import Profile, profile_articles
from newsprism.training.boosting import export_trees
from newsprism.training.data import RatedPair
from newsprism.training.held_out import honest_cosines
from newsprism.training.metrics import pearson

MIN_PAIRS = 50

_CENTRES = 1000
_KERNEL_WIDTH = 0.002**0.5
_RIDGE = 0.2
_FOLDS = 5
# These two change what every other feature means, and the content features carry most of the signal.
_EMPHASIS = {"languages differ": 2.0, "shorter length": 2.5}
_CONTENT_EMPHASIS = 1.5


def profiles_by_content(articles: Sequence[Article], model: Model) -> dict[str, Profile]:
    distinct = {article.fingerprint: article for article in articles}
    return dict(zip(distinct, profile_articles(list(distinct.values()), model), strict=True))


def with_variants(pairs: Sequence[RatedPair]) -> list[RatedPair]:
    """The pairs, and again with one or both bodies removed, so that titles alone are scored well too."""
    variants = []
    for number, pair in enumerate(pairs):
        a, b = pair.a, pair.b
        if a.title.strip() and b.title.strip() and a.text and b.text:
            variants.append(replace(pair, a=replace(a, text=""), b=replace(b, text=""), weight=0.5))
            if number % 3 == 0:
                variants.append(replace(pair, a=replace(a, text=""), weight=0.5))
    return [*pairs, *variants]


def fit_similarity(
    pairs: Sequence[RatedPair], profiles: Mapping[str, Profile], out: Model, floors: bool
) -> None:
    """`floors` suits ratings of whether two articles report one event. Others may mean something else."""
    if len(pairs) < MIN_PAIRS:
        raise InputError(f"Fitting needs at least {MIN_PAIRS} rated pairs, and there are {len(pairs)}.")
    dimensions = [name for name in DIMENSIONS if np.mean([name in pair.ratings for pair in pairs]) >= 0.9]
    features = described(pairs, profiles, out)
    targets = np.array(
        [[pair.ratings.get(name, pair.ratings["Overall"]) for name in dimensions] for pair in pairs]
    )
    importance = np.array([pair.weight for pair in pairs])
    names, table = list(features[0]), np.array([list(row.values()) for row in features])
    tensors = _fit_head(table, names, targets, importance).tensors("head")
    predicted = cross_validated(pairs, table, names, targets)
    whole = np.array([pair.weight == 1 and bool(pair.a.text and pair.b.text) for pair in pairs])
    whole = whole if whole.sum() >= MIN_PAIRS else importance == 1
    correlations = {
        name: round(pearson(predicted[whole, i], targets[whole, i]), 3)
        for i, name in enumerate(dimensions)
        if targets[whole, i].std() > 0
    }
    settings = {
        "dimensions": dimensions,
        "floors": floors,
        "pairs": len(pairs),
        "cross-validated r": correlations,
        "features": names,
    }
    out.save("similarity", tensors, settings)


def described(
    pairs: Sequence[RatedPair], profiles: Mapping[str, Profile], model: Model
) -> list[dict[str, float]]:
    features = [
        pair_features(profiles[pair.a.fingerprint], profiles[pair.b.fingerprint], model.encoder)
        for pair in pairs
    ]
    cosines = honest_cosines(pairs, [row["lead cosine"] for row in features], model)
    return [row | {"lead cosine": cosine} for row, cosine in zip(features, cosines, strict=True)]


def cross_validated(
    pairs: Sequence[RatedPair], table: np.ndarray, names: list[str], targets: np.ndarray
) -> np.ndarray:
    """Each pair's ratings, as predicted by a head fitted on the other folds."""
    predicted, folds = np.empty_like(targets), pair_folds(pairs)
    importance = np.array([pair.weight for pair in pairs])
    for fold in np.unique(folds):
        train = folds != fold
        fitted = _fit_head(table[train], names, targets[train], importance[train])
        predicted[~train] = fitted.predict(table[~train]).clip(MOST_ALIKE, LEAST_ALIKE)
    return predicted


def pair_folds(pairs: Sequence[RatedPair], count: int = _FOLDS) -> np.ndarray:
    """Pairs that share an article share a fold, unless that would leave too little to train on."""
    ends = np.unique([(pair.a.id, pair.b.id) for pair in pairs], return_inverse=True)[1].reshape(-1, 2)
    size = ends.max() + 1
    component = connected_components(
        coo_array((np.ones(len(ends)), ends.T), shape=(size, size)), directed=False
    )[1]
    groups = component[ends[:, 0]]
    if np.bincount(groups).max() > len(pairs) / 2:
        groups = np.unique(ends, axis=0, return_inverse=True)[1]
    folds = np.empty(len(pairs), int)
    for fold, (_, rows) in enumerate(
        GroupKFold(count, shuffle=True, random_state=0).split(ends, groups=groups)
    ):
        folds[rows] = fold
    return folds


def _fit_head(table: np.ndarray, names: list[str], targets: np.ndarray, importance: np.ndarray) -> Head:
    content = names.index("languages differ")
    emphasis = [_EMPHASIS.get(name, _CONTENT_EMPHASIS if i < content else 1) for i, name in enumerate(names)]
    spread = table.std(axis=0)
    offset, scale = (
        table.mean(axis=0),
        _KERNEL_WIDTH * np.array(emphasis) / np.where(spread > 1e-9, spread, np.inf),
    )
    # Few pairs have two dates, and scaling by the spread would put every dated pair far from all others.
    gap = names.index("publication gap")
    scale[gap] = min(scale[gap], _KERNEL_WIDTH)
    points = (table - offset) * scale

    # Kernel ridge regression on a sample of the points (Nyström), which keeps the model small.
    centres = np.random.default_rng(0).permutation(points)[:_CENTRES].astype(np.float32)
    basis, among_centres = (
        radial_basis(rows, centres.astype(float)) for rows in (points, centres.astype(float))
    )
    base = targets.mean(axis=0)
    penalty = _RIDGE * among_centres + 1e-4 * np.eye(len(centres))
    coefficients = np.linalg.solve(
        basis.T * importance @ basis + penalty, basis.T * importance @ (targets - base)
    )

    trees = []
    for target in targets.T:
        booster = HistGradientBoostingRegressor(
            max_depth=4,
            learning_rate=0.05,
            max_iter=180,
            max_features=0.3,
            min_samples_leaf=min(30, len(table) // 10),
            monotonic_cst=[int(name == "publication gap") for name in names],
            early_stopping=False,
            random_state=0,
        )
        trees.append(
            export_trees(booster.fit(table.astype(np.float32), target, sample_weight=importance), table)
        )
    return Head(offset, scale, centres, coefficients, base, trees)
