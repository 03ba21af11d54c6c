"""Fit the floors for texts that are set in different countries, or report different kinds of incident."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from newsprism.model import Model
from newsprism.similarity.features import pair_features
from newsprism.similarity.lookalikes import other_incident, set_elsewhere
from newsprism.similarity.scorer import DIMENSIONS, MOST_ALIKE
from newsprism.text.incidents import incident_directions
from newsprism.text.profile import Profile
from newsprism.training.data import RatedPair
from newsprism.training.stream import Stream


def fit_floors(
    stream: Stream,
    whole: Sequence[Profile],
    pairs: Sequence[RatedPair],
    rated: Mapping[str, Profile],
    out: Model,
) -> None:
    """The rated pairs that show a sign give its floors. The stream says how often it means two events."""

    def fitted(
        shows: Callable[[Profile, Profile], bool], dimensions: Sequence[str], floor: Callable[[list], float]
    ) -> dict[str, object]:
        ratings = [p.ratings for p in pairs if shows(rated[p.a.fingerprint], rated[p.b.fingerprint])]
        other = [
            row in seed.other
            for seed in stream.seeds
            for row in seed.same + seed.related + seed.other
            if shows(whole[seed.row], whole[row])
        ]
        return {
            "floors": {
                name.lower(): round(float(floor([own.get(name, MOST_ALIKE) for own in ratings] or [0])), 2)
                for name in dimensions
            },
            "certainty": round(sum(other) / (len(other) + 1), 3),
            "rated pairs": len(ratings),
            "pairs of the stream": len(other),
        }

    directions = incident_directions(out.encoder)
    settings = {
        # A sign of place says little about most dimensions, so its floors are what nine in ten pairs reach.
        "elsewhere": fitted(
            lambda a, b: set_elsewhere(pair_features(a, b, out.encoder)),
            DIMENSIONS,
            partial(np.quantile, q=0.1),
        ),
        "incident": fitted(
            partial(other_incident, directions=directions, model=out), ("Overall", "Narrative"), np.mean
        ),
    }
    out.save("floors", {"incidents": directions}, dict(settings))
