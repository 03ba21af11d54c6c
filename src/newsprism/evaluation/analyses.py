"""The paper's error analyses: distributions, concepts, disagreements and the worst errors."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from newsprism.evaluation.ratings import RatingEvaluation

RIGHT_WITHIN = 0.5
WRONG_FROM = 1.0
_RATING_BINS = np.linspace(0.75, 4.25, 8)
_SHOWN = 5


class Histogram(NamedTuple):
    labels: list[str]
    series: dict[str, list[int]]


class Disagreement(NamedTuple):
    right: RatingEvaluation
    wrong: RatingEvaluation
    total: int
    rows: list[int]


def distribution(result: RatingEvaluation) -> Histogram:
    sides = {"gold": result.gold, "predicted": result.predicted}
    counts = {
        name: np.histogram(values.clip(1, 4), _RATING_BINS)[0].tolist() for name, values in sides.items()
    }
    return Histogram([f"{edge + 0.25:g}" for edge in _RATING_BINS[:-1]], counts)


def worst_errors(result: RatingEvaluation) -> list[int]:
    return np.argsort(-np.abs(result.predicted - result.gold), kind="stable")[:_SHOWN].tolist()


def disagreements(results: Sequence[RatingEvaluation]) -> list[Disagreement]:
    """The pairs that the first system gets right and another wrong, and the reverse."""
    found = []
    for right, wrong in (order for other in results[1:] for order in permutations((results[0], other))):
        near, far = (np.abs(result.predicted - result.gold) for result in (right, wrong))
        rows = np.flatnonzero((near <= RIGHT_WITHIN) & (far >= WRONG_FROM))
        found.append(
            Disagreement(
                right, wrong, len(rows), rows[np.argsort(-far[rows], kind="stable")][:_SHOWN].tolist()
            )
        )
    return found


def concept_summary(concepts: Sequence[Sequence[str]]) -> dict[str, Any]:
    sizes = np.array([len(names) for names in concepts])
    step = max(1, -(-int(np.quantile(sizes, 0.98) + 1) // 10))
    counts = np.bincount(np.minimum(sizes // step, 9), minlength=10).tolist()
    return {
        "mean": float(sizes.mean()),
        "most": int(sizes.max()),
        "histogram": Histogram([f"{i * step}{'+' * (i == 9)}" for i in range(10)], {"articles": counts}),
        "commonest": Counter(name for names in concepts for name in names).most_common(25),
    }
