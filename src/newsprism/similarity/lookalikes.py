"""Floors under the ratings of texts that are set in different countries or report different incidents.

Real news is full of such look-alikes. SemEval's pairs have almost none, so the heads cannot learn them.
"""

import math
from collections.abc import Mapping

import numpy as np

from newsprism.model import Model, until_refitted
from newsprism.text.incidents import incident_conflict
from newsprism.text.profile import Profile

# A headline names too few places for their absence to mean anything.
_MIN_LOG_WORDS = math.log(30)
# A slighter conflict is only one lead read less surely than the other.
_CLEAR_CONFLICT = 0.4


def set_elsewhere(features: Mapping[str, float]) -> bool:
    return (
        features["country agreement"] == features["locality agreement"] == -1
        and features["names shared"] == 0
        and features["shorter length"] >= _MIN_LOG_WORDS
    )


def other_incident(a: Profile, b: Profile, directions: np.ndarray, model: Model) -> bool:
    """One event can be both a crash and a fire, so the same-event score must agree that these are two."""
    if incident_conflict(a.vector, b.vector, directions) < _CLEAR_CONFLICT:
        return False
    # Few pairs get this far, and SciPy takes a tenth of a second to load.
    from newsprism.clustering.same_event import same_event
    from newsprism.clustering.table import ProfileTable

    event = same_event(model)
    table = ProfileTable([a, b], event.spaces, counted=np.ones(2, bool))
    return bool(event(table, np.array([0]), np.array([1]))[0] < 0)


@until_refitted
def _fitted(model: Model) -> tuple[np.ndarray, dict]:
    tensors, settings = model.load("floors")
    return tensors["incidents"], settings


def with_floors(
    ratings: dict[str, float], pair: tuple[Profile, Profile], features: Mapping[str, float], model: Model
) -> dict[str, float]:
    directions, fitted = _fitted(model)
    signs = {"elsewhere": set_elsewhere(features), "incident": other_incident(*pair, directions, model)}
    for kind in filter(signs.get, signs):
        floors, certainty = fitted[kind]["floors"], fitted[kind]["certainty"]
        ratings = {name: own + certainty * max(floors.get(name, 0) - own, 0) for name, own in ratings.items()}
    return ratings
