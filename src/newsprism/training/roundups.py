"""Fit the classifier of round-ups."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from newsprism.article import Article
from newsprism.clustering.roundups import measures, paragraph_likeness, roundup_features
from newsprism.model import Model
from newsprism.text.profile import Profile, profile_articles
from newsprism.text.sentences import sentence_spans
from newsprism.training.boosting import export_trees
from newsprism.training.labels import added_labels
from newsprism.training.stream import Stream
from newsprism.weights.trees import Trees

_PRECISION = 0.7
# The stream has too little news in brief for a precision, so its wrong flags are counted instead.
_ARTICLES_PER_WRONG_BRIEF = 7000
_SHARE_SUSPECTED, _SHARE_FITTED_ON = 0.005, 0.02
_FOLDS = 10
_STITCHED = 2000
_VECTOR_SCALE, _ROUNDUP_WEIGHT, _STRENGTH = 4, 5, 0.05


def fit_roundups(stream: Stream, profiles: Sequence[Profile], others: Sequence[Article], out: Model) -> None:
    """Those of `others` that have a label add to the stream's few round-ups.

    An article of the stream without a label counts as ordinary, since the likely ones were all labelled.
    """
    labels = {added["id"]: added["roundup"] == "1" for added in added_labels("roundups")}
    labels |= {stream.articles[seed.row].id: seed.roundup for seed in stream.seeds}
    others = [article for article in others if article.id in labels]
    articles = [*stream.articles, *others]
    table = roundup_features([*profiles, *profile_articles(others, out)], out.encoder)
    roundup = np.array([labels.get(article.id, False) for article in articles])
    gold = roundup[: len(profiles)]
    stitched = list(_stitched(stream, profiles, gold))
    briefs = roundup_features(profile_articles(stitched, out), out.encoder)

    plain = measures(out.encoder)
    scores, of_stitched = np.empty((2, len(table))), np.empty(len(briefs))
    # The editions of one digest open their headlines alike, and must share a fold.
    series = [article.title_or_opening[:8].lower() for article in articles]
    for fold, (train, test) in enumerate(GroupKFold(_FOLDS).split(table, groups=series)):
        slopes, constant = _fit_linear(table[train], roundup[train], plain)
        scores[0, test] = table[test] @ slopes + constant
        held_out = np.arange(len(briefs)) % _FOLDS == fold
        trees = _fit_trees(table[train, plain], roundup[train], briefs[~held_out, plain])
        scores[1, test], of_stitched[held_out] = (
            trees.predict(x[:, plain]) for x in (table[test], briefs[held_out])
        )
    linear, suspicion = scores[:, : len(gold)]
    for_briefs, found = _confirm([*stream.articles, *stitched], np.append(suspicion, of_stitched), gold, out)
    confirmed = found[: len(gold)]
    threshold = _lowest_threshold(np.where(confirmed, linear.max(), linear), gold)
    flagged = (linear >= threshold) | confirmed

    def figures(rows: Sequence[int]) -> dict[str, int]:
        kinds = {"round-ups": gold, "flagged": flagged, "right": gold & flagged}
        return {name: int(kind[rows].sum()) for name, kind in kinds.items()}

    measured = {"seeds": figures([seed.row for seed in stream.seeds]), "all": figures(range(len(gold)))}
    measured["stitched"] = {"round-ups": len(stitched), "flagged": int(found[len(gold) :].sum())}
    slopes, constant = _fit_linear(table, roundup, plain)
    settings = {
        "threshold": threshold - constant,
        "briefs": for_briefs,
        "cross-validated": measured,
    }
    out.save(
        "roundups",
        {"slopes": slopes} | _fit_trees(table[:, plain], roundup, briefs[:, plain]).tensors("briefs"),
        settings,
    )


def _confirm(
    articles: Sequence[Article], suspicion: np.ndarray, gold: np.ndarray, model: Model
) -> tuple[dict[str, float], np.ndarray]:
    """How to confirm suspects, and which that flags. The real articles, which have `gold`, come first."""
    least, fitted_on = np.quantile(suspicion[: len(gold)], (1 - _SHARE_SUSPECTED, 1 - _SHARE_FITTED_ON))
    rows = np.flatnonzero(suspicion >= fitted_on)
    table = np.array(
        [(suspicion[row], paragraph_likeness(articles[row], model.encoder)) for row in rows.tolist()]
    )
    rows, table = rows[~np.isnan(table[:, 1])], table[~np.isnan(table[:, 1])]
    roundup = np.append(gold, np.ones(len(articles) - len(gold), bool))
    own, likeness = LogisticRegression(alpha=0.01, class_weight="balanced").fit(table, roundup[rows]).coef_[0]
    scores = np.full(len(articles), -np.inf)
    scores[rows] = table @ (1, slope := likeness / own)
    scores[suspicion < least] = -np.inf
    ordinary = np.sort(scores[: len(gold)][~gold])[::-1]
    threshold = max(np.nextafter(ordinary[len(gold) // _ARTICLES_PER_WRONG_BRIEF], np.inf), least + slope)
    return {"suspects": least, "slope": slope, "threshold": threshold}, scores >= threshold


def _lowest_threshold(scores: np.ndarray, gold: np.ndarray) -> float:
    """The one at which enough of the flags are still right."""
    order = np.argsort(-scores)
    precise = gold[order] & (gold[order].cumsum() >= _PRECISION * np.arange(1, len(order) + 1))
    return float(scores[order][precise].min(initial=scores.max() + 1))


def _stitched(stream: Stream, profiles: Sequence[Profile], roundup: np.ndarray) -> Iterator[Article]:
    """News in brief: openings of one outlet's articles, under the first one's headline or a digest's."""
    draw, articles = np.random.default_rng(0), stream.articles
    usable = np.flatnonzero(~roundup & [len(article.text) > 400 for article in articles])
    outlets = [
        rows for one in np.unique(stream.outlets) if len(rows := usable[stream.outlets[usable] == one]) > 6
    ]
    for number in range(_STITCHED):
        rows = draw.choice(outlets[draw.integers(len(outlets))], draw.integers(2, 7), replace=False)
        sentences, items = draw.integers(1, 4), []
        for row in rows:
            _, end = sentence_spans(articles[row].text[:1500], profiles[row].lang)[:sentences][-1]
            items.append(" ".join(articles[row].text[:end].split()))
        title = (
            articles[draw.choice(np.flatnonzero(roundup))].title[:40]
            if number % 2
            else articles[rows[0]].title
        )
        yield Article(title=title, text="\n".join(items))


def _fit_linear(table: np.ndarray, roundup: np.ndarray, plain: slice) -> tuple[np.ndarray, float]:
    scale = np.full(table.shape[1], _VECTOR_SCALE, np.float32)
    scale[plain] = 1 / (table[:, plain].std(axis=0) + 1e-3)
    mean, weights = table.mean(axis=0), np.where(roundup, _ROUNDUP_WEIGHT, 1)
    model = LogisticRegression(alpha=1 / _STRENGTH, max_iter=500).fit(
        (table - mean) * scale, roundup, weights
    )
    slopes = model.coef_[0] * scale
    return slopes, float(model.intercept_[0] - mean @ slopes)


def _fit_trees(table: np.ndarray, roundup: np.ndarray, briefs: np.ndarray) -> Trees:
    both = np.vstack([table, briefs])
    booster = HistGradientBoostingClassifier(max_depth=5, max_iter=200, early_stopping=False, random_state=0)
    return export_trees(booster.fit(both, np.append(roundup, np.ones(len(briefs), bool))), both)
