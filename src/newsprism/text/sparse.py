"""Weighted sets of terms, the form in which a profile holds most of what it knows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest


class SparseVector(NamedTuple):
    """Sorted keys, and weights of unit length."""

    keys: np.ndarray
    weights: np.ndarray

    def heaviest(self, count: int) -> SparseVector:
        """Of equal weights, the lowest keys stay."""
        if len(self.keys) <= count:
            return self
        least = np.partition(self.weights, -count)[-count]
        kept = self.weights > least
        kept[np.flatnonzero(self.weights == least)[: count - np.count_nonzero(kept)]] = True
        return _unit(self.keys[kept], self.weights[kept])


def term_key(term: str) -> int:
    """31 bits, so that a key can be the column of a sparse matrix."""
    return xxh32_intdigest(term.encode()) % (2**31 - 1)


def count_bag(keys: np.ndarray, prominence: np.ndarray, rarity: np.ndarray) -> SparseVector:
    """TF-IDF from one entry per occurrence: damped total prominence, times mean rarity."""
    distinct, slots, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return _unit(distinct, np.log1p(np.bincount(slots, prominence)) * np.bincount(slots, rarity) / counts)


def weighted_bag(weights: Mapping[int, float]) -> SparseVector:
    keys = sorted(weights)
    return _unit(np.array(keys), np.array([weights[key] for key in keys]))


def _unit(keys: np.ndarray, weights: np.ndarray) -> SparseVector:
    length = float(np.sqrt(np.square(weights, dtype=np.float64).sum())) or 1.0
    return SparseVector(keys.astype(np.uint32), (weights / length).astype(np.float32))


def look_up(sorted_keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each wanted key is, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(wanted), int), np.zeros(len(wanted), bool)
    slots = np.minimum(sorted_keys.searchsorted(wanted), len(sorted_keys) - 1)
    return slots, sorted_keys[slots] == wanted


def shared_weights(a: SparseVector, b: SparseVector) -> tuple[np.ndarray, np.ndarray]:
    """Each bag's weights for the keys that both have."""
    slots, shared = look_up(b.keys, a.keys)
    return a.weights[shared], b.weights[slots[shared]]


def cosine(a: SparseVector, b: SparseVector) -> float:
    in_a, in_b = shared_weights(a, b)
    return float((in_a * in_b).sum())
