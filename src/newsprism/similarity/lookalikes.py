"""Floors under the ratings of texts that are set in different countries and share no name.

Real news is full of such look-alikes. SemEval's pairs have almost none, so the heads cannot learn them.
"""

import math
from collections.abc import Mapping

from newsprism.weights import Weights, until_refitted

# A headline names too few places for their absence to mean anything.
_MIN_LOG_WORDS = math.log(30)


def set_elsewhere(features: Mapping[str, float]) -> bool:
    return (
        features["country agreement"] == features["locality agreement"] == -1
        and features["names shared"] == 0
        and features["shorter length"] >= _MIN_LOG_WORDS
    )


@until_refitted
def _fitted(weights: Weights) -> tuple[dict[str, float], float]:
    _, settings = weights.load("floors")
    return settings["floors"], settings["certainty"]


def with_floors(
    ratings: dict[str, float], features: Mapping[str, float], weights: Weights
) -> dict[str, float]:
    if not set_elsewhere(features):
        return ratings
    floors, certainty = _fitted(weights)
    return {name: rating + certainty * max(floors[name] - rating, 0) for name, rating in ratings.items()}
