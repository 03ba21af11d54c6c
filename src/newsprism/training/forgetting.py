"""Make a stream's vectors look as they would to an encoder that had not been trained on its stories.

The encoder puts the partners that it has seen closer than it will any others, and their look-alikes further.
A score fitted on those would trust it too far, and miss the partners in new news.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression

from newsprism.clustering.vectors import gists, headlines, leads, unit_rows
from newsprism.text.profile import Profile
from newsprism.training.stream import Stream

_LEAST_UNSEEN_PAIRS = 200


def as_if_unseen(stream: Stream, profiles: Sequence[Profile]) -> Sequence[Profile]:
    """The stories that were kept from the encoder show how much there is to undo."""
    same, other = (
        np.reshape([(seed.row, row) for seed in stream.seeds for row in getattr(seed, label)], (-1, 2))
        for label in ("same", "other")
    )
    if min((~stream.seen[pairs[:, 0].astype(int)]).sum() for pairs in (same, other)) < _LEAST_UNSEEN_PAIRS:
        return profiles
    wording = gists(profiles)
    moved = (_forgotten(kind(profiles), wording, stream, same, other) for kind in (leads, headlines))
    return [
        profile._replace(vector=lead, headline_vector=headline)
        for profile, lead, headline in zip(profiles, *moved, strict=True)
    ]


def _forgotten(
    vectors: np.ndarray, wording: np.ndarray, stream: Stream, same: np.ndarray, other: np.ndarray
) -> np.ndarray:
    """Each seen story is spread out, and moved towards its look-alikes."""
    stories, seen, everything = stream.stories, stream.seen, np.arange(len(vectors))

    def means(owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shares = 1 / np.bincount(stories[owners])[stories[owners]]
        return (csr_array((shares, (stories[owners], rows)), (len(vectors),) * 2) @ vectors)[stories]

    ways = np.array([vectors - means(everything, everything), means(*other.T)], np.float32) * seen[:, None]

    def moved(steps: np.ndarray) -> np.ndarray:
        return unit_rows(vectors + np.tensordot(steps, ways, 1))

    def flattery(own: np.ndarray, pairs: np.ndarray) -> float:
        """What being seen adds to the cosine of pairs whose wording is equally alike."""
        a, b = pairs.T
        table = np.column_stack([seen[a], np.vecdot(wording[a], wording[b])])
        weights = np.bincount(stories[a])[stories[a]] ** -0.5
        return LinearRegression().fit(table, np.vecdot(own[a], own[b]), weights).coef_[0]

    def left(steps: np.ndarray) -> list[float]:
        own = moved(steps)
        return [flattery(own, pairs) for pairs in (same, other)]

    return moved(least_squares(left, (0.1, 0.1), bounds=(0, 1), xtol=1e-3).x).astype(np.float32)
