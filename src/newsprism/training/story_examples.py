"""Pairs for the same-event score to learn from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from newsprism.clustering.candidates import candidate_pairs, index_entries
from newsprism.clustering.features import NEEDS_TRANSFORMER, event_features, gap_features
from newsprism.clustering.table import ProfileTable
from newsprism.clustering.vectors import Spaces
from newsprism.model import Model
from newsprism.text.profile import Profile
from newsprism.training.data import RatedPair
from newsprism.training.held_out import honest_cosines
from newsprism.training.similarity import pair_folds

FOLDS = 4

_BLOCK = 8192


class Examples(NamedTuple):
    features: dict[str, np.ndarray]
    same: np.ndarray
    """From 0 to 1."""
    weights: np.ndarray
    folds: np.ndarray

    def weighing(self, factor: float) -> Examples:
        return self._replace(weights=self.weights * factor)

    def partly_undated(self, share: float) -> Examples:
        undated = np.random.default_rng(0).random(len(self.same)) < share
        unknown = gap_features(np.array(np.nan))
        gaps = {name: np.where(undated, value, self.features[name]) for name, value in unknown.items()}
        return self._replace(features=self.features | gaps)


def joined(parts: Sequence[Examples]) -> Examples:
    features, *columns = zip(*parts, strict=True)
    return Examples(_joined_features(features), *map(np.concatenate, columns))


def _joined_features(parts: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([part[name] for part in parts], dtype=np.float32) for name in parts[0]}


def described(table: ProfileTable, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    starts = range(0, max(len(a), 1), _BLOCK)
    return _joined_features([event_features(table, a[i : i + _BLOCK], b[i : i + _BLOCK]) for i in starts])


def fold_of(stories: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The pairs within a story share a fold."""
    return np.minimum(stories[a], stories[b]) % FOLDS


def candidates_among(profiles: Sequence[Profile]) -> tuple[np.ndarray, np.ndarray]:
    return candidate_pairs(index_entries(profiles), np.ones(len(profiles), bool))


def story_examples(profiles: Sequence[Profile], stories: np.ndarray, spaces: Spaces) -> Examples:
    """The candidate pairs among articles whose stories are all known."""
    a, b = candidates_among(profiles)
    features = described(ProfileTable(profiles, spaces), a, b)
    return Examples(
        features, (stories[a] == stories[b]).astype(float), np.ones(len(a)), fold_of(stories, a, b)
    )


def rated_examples(
    pairs: Sequence[RatedPair], profiles: Mapping[str, Profile], spaces: Spaces, model: Model
) -> Examples:
    """Overall 1.5 or less is one event, and 3 or more is two."""
    rows = {fingerprint: row for row, fingerprint in enumerate(profiles)}
    a, b = np.array([(rows[pair.a.fingerprint], rows[pair.b.fingerprint]) for pair in pairs]).T
    features = described(ProfileTable(list(profiles.values()), spaces), a, b)
    flattery = features["lead"] - honest_cosines(pairs, features["lead"], model)
    features |= {name: features[name] - flattery for name in NEEDS_TRANSFORMER}
    same = np.interp([pair.ratings["Overall"] for pair in pairs], (1.5, 3), (1, 0))
    return Examples(features, same, np.array([pair.weight for pair in pairs]), pair_folds(pairs) % FOLDS)
