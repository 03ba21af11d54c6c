"""Profiles side by side as matrices, so that thousands of pairs can be compared in one step."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from newsprism.profile import Profile
from newsprism.text.bags import Bag

# Frequencies are counted as if this many unrelated articles were present, so a small input changes little.
_IMAGINED_ARTICLES = 200
_STORY_GRAMS = 384
_BLOCK = 2048


class ProfileTable:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.size = len(profiles)
        self.leads = np.stack([profile.vector for profile in profiles])
        self.gists = np.stack([profile.gist for profile in profiles])
        self.incidents = np.stack([profile.incidents for profile in profiles])
        self.langs = np.unique([profile.lang for profile in profiles], return_inverse=True)[1]
        self.supported = np.array([profile.supported for profile in profiles])
        self.days = np.array([np.nan if profile.day is None else profile.day for profile in profiles])
        self.lengths = np.array([profile.form[0] for profile in profiles])
        self.words = _distinctive(_matrix([profile.words for profile in profiles]))
        self.grams = _distinctive(_matrix([profile.grams.heaviest(_STORY_GRAMS) for profile in profiles]))
        self.headlines = _distinctive(_matrix([profile.headline_grams for profile in profiles]))
        self.names = _distinctive(_matrix([profile.names for profile in profiles]))
        self.numbers = _distinctive(_matrix([profile.numbers for profile in profiles]))
        self.localities = _matrix([profile.places.localities for profile in profiles])
        self.countries = _matrix([profile.places.countries for profile in profiles])
        self.weekdays = _matrix([profile.times.weekdays for profile in profiles])


def _matrix(bags: Sequence[Bag]) -> csr_array:
    keys = np.concatenate([bag.keys for bag in bags])
    distinct = np.unique(keys)
    columns = distinct.searchsorted(keys).astype(np.int32)
    starts = np.cumsum([0, *(len(bag.keys) for bag in bags)])
    weights = np.concatenate([bag.weights for bag in bags])
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    return csr_array((weights, columns, starts), shape=(len(bags), max(len(distinct), 1)))


def _distinctive(matrix: csr_array) -> csr_array:
    """Play down the terms that the articles at hand have in common, such as "police" in crime news."""
    articles = matrix.shape[0]
    frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
    weights = (
        matrix.data
        * np.log((articles + _IMAGINED_ARTICLES) / (frequency + 2), dtype=np.float32)[matrix.indices]
    )
    result = csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape)
    lengths = np.sqrt(result.power(2).sum(axis=1))
    result.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr))
    return result


def row_products(matrix: csr_array | np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The dot product of row a[i] and row b[i], for each i."""
    products = np.empty(len(a), np.float32)
    for start in range(0, len(a), _BLOCK):
        block = slice(start, start + _BLOCK)
        left, right = matrix[a[block]], matrix[b[block]]
        if isinstance(left, np.ndarray):
            products[block] = np.einsum("ij,ij->i", left.astype(np.float32), right.astype(np.float32))
        else:
            products[block] = left.multiply(right).sum(axis=1)
    return products
