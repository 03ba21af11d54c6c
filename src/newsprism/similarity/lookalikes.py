"""Floors under the ratings of pairs that sound alike but cannot be one event.

SemEval's training pairs hold few of these, so the fitted heads are fooled by their wording.
"""

import math
from collections.abc import Mapping

from newsprism.profile import Profile
from newsprism.text.incidents import conflict_certainty, incident_conflict

_OTHER_INCIDENT = {"overall": 3.5, "narrative": 3.3}
_OTHER_COUNTRY = {"overall": 3.0, "geography": 3.4, "entities": 3.0}
# A headline names too few places for their absence to mean anything.
_MIN_LOG_WORDS = math.log(30)


def with_floors(
    ratings: dict[str, float], a: Profile, b: Profile, features: Mapping[str, float]
) -> dict[str, float]:
    other_incident = float(conflict_certainty(incident_conflict(a.incidents, b.incidents)))
    other_country = (
        features["country agreement"] == features["locality agreement"] == -1
        and features["names shared"] == 0
        and features["shorter length"] >= _MIN_LOG_WORDS
    )
    for certainty, floors in ((other_incident, _OTHER_INCIDENT), (float(other_country), _OTHER_COUNTRY)):
        for name in floors.keys() & ratings.keys():
            # Moving most of the way, not all, keeps the order among such pairs.
            ratings[name] += 0.85 * certainty * max(floors[name] - ratings[name], 0)
    return ratings
