"""Fit the floors for texts that are set in different countries."""

from collections.abc import Mapping, Sequence

import numpy as np

from newsprism.profile import Profile
from newsprism.similarity.features import pair_features
from newsprism.similarity.lookalikes import set_elsewhere
from newsprism.similarity.scorer import DIMENSIONS, MOST_ALIKE
from newsprism.training.data import RatedPair
from newsprism.training.stream import Stream
from newsprism.weights import Weights


def fit_floors(
    stream: Stream,
    whole: Sequence[Profile],
    pairs: Sequence[RatedPair],
    rated: Mapping[str, Profile],
    out: Weights,
) -> None:
    """A floor is what nine in ten such rated pairs reach. The stream says how often they are other events."""
    apart = [p for p in pairs if set_elsewhere(pair_features(rated[p.a.fingerprint], rated[p.b.fingerprint]))]
    floors = {
        name.lower(): round(
            float(np.quantile([p.ratings.get(name, MOST_ALIKE) for p in apart] or [0], 0.1)), 2
        )
        for name in DIMENSIONS
    }
    other = [
        row in seed.other
        for seed in stream.seeds
        for row in seed.same + seed.related + seed.other
        if set_elsewhere(pair_features(whole[seed.row], whole[row]))
    ]
    counts = {"rated pairs": len(apart), "pairs of the stream": len(other)}
    out.save("floors", {}, {"floors": floors, "certainty": round(sum(other) / (len(other) + 1), 3), **counts})
