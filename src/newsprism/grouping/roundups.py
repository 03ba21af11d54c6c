"""Find round-ups: articles made of several unrelated stories, which must not join them or join one of them."""

from collections.abc import Sequence

import numpy as np

from newsprism.grouping.linkage import PairScore
from newsprism.grouping.table import ProfileTable, row_products
from newsprism.profile import Profile
from newsprism.text.bags import shared_weights

_MIN_OVERLAP = 0.15
_MIN_BALANCE = 0.4
_MAX_OVERLAP_BETWEEN_PARTS = 0.3
_MAX_SCORE_BETWEEN_PARTS = -2.5
_MIN_HEADLINE_SHARE = 0.35


def find_roundups(
    profiles: Sequence[Profile], table: ProfileTable, a: np.ndarray, b: np.ndarray, score: PairScore
) -> np.ndarray:
    """Which rows retell both their closest neighbour and another that has nothing to do with it."""
    overlap = row_products(table.words, a, b)
    close = overlap >= _MIN_OVERLAP
    whole, part = np.concatenate([a[close], b[close]]), np.concatenate([b[close], a[close]])
    overlap = np.tile(overlap[close], 2)
    order = np.lexsort((part, -overlap, whole))
    whole, part, overlap = whole[order], part[order], overlap[order]

    # The closest neighbour may be another round-up, so the next two take a turn in its place.
    roundups = np.zeros(table.size, bool)
    for rank in range(3):
        lead = whole.searchsorted(whole) + rank
        rows = np.flatnonzero(np.arange(len(whole)) > lead)
        rows = rows[overlap[rows] >= _MIN_BALANCE * overlap[lead[rows] - rank]]
        between = row_products(table.words, part[rows], part[lead[rows]])
        rows = rows[between <= _MAX_OVERLAP_BETWEEN_PARTS * overlap[rows]]
        for row in rows[score(part[rows], part[lead[rows]]) <= _MAX_SCORE_BETWEEN_PARTS]:
            # Pages of one site share boilerplate, but not what each other's headlines say.
            parts = profiles[part[row]], profiles[part[lead[row]]]
            roundups[whole[row]] |= all(_retells(profiles[whole[row]], other) for other in parts)
    return roundups


def _retells(whole: Profile, part: Profile) -> bool:
    return float((shared_weights(part.headline_grams, whole.grams)[0] ** 2).sum()) >= _MIN_HEADLINE_SHARE
