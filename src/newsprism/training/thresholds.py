"""Choose the thresholds for merging, by grouping whole inputs with scores that were not fitted on them."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.clustering.linkage import RememberedScores, Threshold, link
from newsprism.clustering.pipeline import Context, Texts
from newsprism.clustering.same_event import SameEvent, partnered, partnered_share
from newsprism.model import Model
from newsprism.runtime.records import picked
from newsprism.text.profile import Profile
from newsprism.training.story_examples import fold_of

_EASES = (0, 0.15, 0.3, 0.45)
_STEP = 0.25
_STEPS = range(-20, 21)
# A measure moves in jumps, as whole stories merge, so each threshold is judged with its neighbours.
_SMOOTHING = {-2: 1, -1: 2, 0: 3, 1: 2, 2: 1}


class Corpus(NamedTuple):
    articles: Sequence[Article]
    profiles: Sequence[Profile]
    stories: np.ndarray


class Trial:
    """Some rows of a corpus, ready to be grouped at any threshold. There is a model for each fold."""

    def __init__(self, corpus: Corpus, rows: np.ndarray, models: Sequence[SameEvent], model: Model) -> None:
        self.rows = rows = rows[np.argsort([corpus.profiles[row].fingerprint for row in rows], kind="stable")]
        self.stories = corpus.stories[rows]
        articles, profiles = picked(corpus.articles, rows), picked(corpus.profiles, rows)
        self._texts = texts = Texts(articles, profiles, Context.empty(len(rows)), models[0].spaces, model)

        def score(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            folds, scores = fold_of(self.stories[texts.rows], a, b), np.empty(len(a))
            for fold in np.unique(folds):
                scores[folds == fold] = models[fold](texts.table, a[folds == fold], b[folds == fold])
            return scores

        self._score = RememberedScores(score, size := len(texts.rows))
        self.share = partnered_share(
            partnered(size, texts.a, texts.b, self._score(texts.a, texts.b)).sum(), size
        )

    def groups(self, threshold: Threshold) -> np.ndarray:
        texts = self._texts
        return link(np.arange(len(texts.rows)), texts.a, texts.b, self._score, threshold)[texts.slots]


class Setting(NamedTuple):
    """One kind of input, and how good a grouping of each of its trials is."""

    trials: Sequence[Trial]
    measure: Callable[[list[np.ndarray]], float]

    @property
    def share(self) -> float:
        return round(float(np.mean([trial.share for trial in self.trials])), 2)


def choose_thresholds(
    ordinary: Setting, others: Sequence[Setting]
) -> tuple[Threshold, list[tuple[float, float]]]:
    """The best threshold for one setting; and each one's share of texts with a partner, and allowance."""
    bases = {ease: _best(ordinary, partial(Threshold, ease=ease)) for ease in _EASES}
    ease = max(bases, key=lambda ease: bases[ease][1])
    base = bases[ease][0]
    allowances = [(setting.share, _best(setting, partial(Threshold, base, ease))[0]) for setting in others]
    return Threshold(base, ease), sorted([(ordinary.share, 0), *allowances])


def _best(setting: Setting, threshold: Callable[[float], Threshold]) -> tuple[float, float]:
    """The value for which the threshold does best, found by climbing from 0, and its measure."""

    @cache
    def measured(step: int) -> float:
        return setting.measure([trial.groups(threshold(step * _STEP)) for trial in setting.trials])

    def smoothed(step: int) -> float:
        return float(np.average([measured(step + i) for i in _SMOOTHING], weights=list(_SMOOTHING.values())))

    step = 0
    while (better := max((s for s in (step, step - 1, step + 1) if s in _STEPS), key=smoothed)) != step:
        step = better
    return step * _STEP, smoothed(step)
