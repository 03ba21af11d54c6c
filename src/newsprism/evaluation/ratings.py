"""Measure systems' scores against ratings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from newsprism.similarity.scorer import DIMENSIONS, Scores
from newsprism.training.data import RatedPair
from newsprism.training.metrics import pearson

_RESAMPLES = 1000
_MIN_PAIRS_PER_LANGUAGE = 5


def bootstrap(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Pearson's r on resampled pairs. The draws are fixed, so two systems' results can be subtracted."""
    random = np.random.default_rng(0)
    samples = (random.integers(len(gold), size=len(gold)) for _ in range(_RESAMPLES))
    return np.array([pearson(predicted[rows], gold[rows]) for rows in samples])


def interval(samples: np.ndarray) -> list[float]:
    return np.quantile(samples, (0.025, 0.975)).round(4).tolist()


def correlation(predicted: Sequence[float], gold: Sequence[float]) -> dict[str, Any]:
    x, y = np.array(predicted), np.array(gold)
    return {"r": round(pearson(x, y), 4), "interval": interval(bootstrap(x, y)), "pairs": len(y)}


@dataclass(frozen=True)
class RatingEvaluation:
    """One system's scores for rated pairs, with the languages of each pair."""

    system: str
    pairs: Sequence[RatedPair]
    languages: Sequence[str]
    scores: Sequence[Scores]
    concepts: Sequence[Sequence[str]] | None = None
    baseline: RatingEvaluation | None = None
    """The first system of the run, against which the others are tested."""

    @property
    def predicted(self) -> np.ndarray:
        return np.array([scores.overall for scores in self.scores])

    @property
    def gold(self) -> np.ndarray:
        return np.array([pair.ratings["Overall"] for pair in self.pairs])

    def to_dict(self) -> dict[str, Any]:
        dimensions, by_language = defaultdict(list), defaultdict(list)
        for pair, languages, scores in zip(self.pairs, self.languages, self.scores, strict=True):
            by_language[languages].append((scores.overall, pair.ratings["Overall"]))
            for name in DIMENSIONS:
                if name in pair.ratings and (value := getattr(scores, name.lower())) is not None:
                    dimensions[name].append((value, pair.ratings[name]))
        return {
            "system": self.system,
            "dimensions": {name: correlation(*zip(*rows, strict=True)) for name, rows in dimensions.items()},
            "languages": {
                name: correlation(*zip(*rows, strict=True))
                for name, rows in sorted(by_language.items())
                if len(rows) >= _MIN_PAIRS_PER_LANGUAGE
            },
            "difference": self._difference(),
        }

    def _difference(self) -> dict[str, Any] | None:
        """The gain in r over the baseline, by a paired bootstrap with a two-sided p."""
        if self.baseline is None:
            return None
        ours, theirs, gold = self.predicted, self.baseline.predicted, self.gold
        gains = bootstrap(ours, gold) - bootstrap(theirs, gold)
        rarer_side = min((gains <= 0).sum(), (gains >= 0).sum())
        return {
            "from": self.baseline.system,
            "r": round(pearson(ours, gold) - pearson(theirs, gold), 4),
            "interval": interval(gains),
            "p": round(min(1.0, 2 * (int(rarer_side) + 1) / (_RESAMPLES + 1)), 4),
        }
