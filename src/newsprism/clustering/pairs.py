"""Unordered pairs of rows, as two arrays or as one of keys."""

import numpy as np


def distinct_pairs(a: np.ndarray, b: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of two different rows once, the lower row first."""
    return np.divmod(distinct(pair_keys(a, b, size)[a != b]), size)


def pair_keys(a: np.ndarray, b: np.ndarray, size: int) -> np.ndarray:
    return np.minimum(a, b).astype(np.int64) * size + np.maximum(a, b)


def distinct(keys: np.ndarray) -> np.ndarray:
    """`np.unique` by sorting. It would hash instead, which on millions of keys is many times slower."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]
