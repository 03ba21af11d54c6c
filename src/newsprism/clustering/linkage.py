"""Average linkage that scores only the pairs it needs.

Two groups can merge only if a candidate pair above the threshold connects them. Their closeness is the
mean score between their first few members, so a large story costs no more to compare than a small one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from newsprism.clustering.pairs import distinct, distinct_pairs, pair_keys

PairScore = Callable[[np.ndarray, np.ndarray], np.ndarray]

REPRESENTATIVES = 8
_BLOCK = 2**19


class Threshold(NamedTuple):
    """The mean score that two groups must reach to merge."""

    base: float
    ease: float = 0
    """Its fall with the log of the larger group's size. A mean of many scores is surer than one score."""
    allowance: float = 0
    """Its fall for a lone item, of which a group of n gets an nth, and two lone items half."""

    def between(self, sizes: np.ndarray, other_sizes: np.ndarray) -> np.ndarray:
        smaller, larger = np.minimum(sizes, other_sizes), np.maximum(sizes, other_sizes)
        return self.base - self.ease * np.log(larger) - self.allowance / np.where(larger == 1, 2, smaller)

    @property
    def lowest(self) -> float:
        return self.base - self.ease * np.log(REPRESENTATIVES) - max(self.allowance, 0)


class RememberedScores:
    """A pair score that computes each pair once."""

    def __init__(self, score: PairScore, size: int) -> None:
        self._score, self._size = score, size
        self._keys = np.array([size * size], np.int64)
        self._values = np.zeros(1, np.float32)

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        keys = pair_keys(a, b, self._size)
        new = distinct(keys[self._keys[self._keys.searchsorted(keys)] != keys])
        if len(new):
            slots = self._keys.searchsorted(new)
            self._values = np.insert(self._values, slots, self._score(*np.divmod(new, self._size)))
            self._keys = np.insert(self._keys, slots, new)
        return self._values[self._keys.searchsorted(keys)]


def link(
    groups: np.ndarray, a: np.ndarray, b: np.ndarray, score: PairScore, threshold: Threshold
) -> np.ndarray:
    """Merge the groups that items start in, given candidate pairs. The items' order should be arbitrary."""
    a, b = distinct_pairs(groups[a], groups[b], size := len(groups))
    while True:
        members = representatives(groups)
        closeness = mean_scores(members, a, b, score)
        # Under average linkage, groups that are too far apart can only meet through a closer third.
        within_reach = closeness >= threshold.lowest
        a, b, closeness = a[within_reach], b[within_reach], closeness[within_reach]
        sizes = (members >= 0).sum(axis=1)
        close = closeness >= threshold.between(sizes[a], sizes[b])
        if not close.any():
            return groups
        merged = _merge_best(a[close], b[close], closeness[close], full=sizes == REPRESENTATIVES)
        groups = merged[groups]
        a, b = distinct_pairs(merged[a], merged[b], size)


def representatives(groups: np.ndarray) -> np.ndarray:
    """The first members of each group, padded with -1."""
    order = np.argsort(groups, kind="stable")
    rank = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    members = np.full((groups.max() + 1, REPRESENTATIVES), -1)
    first = rank < REPRESENTATIVES
    members[groups[order][first], rank[first]] = order[first]
    return members


def mean_scores(members: np.ndarray, a: np.ndarray, b: np.ndarray, score: PairScore) -> np.ndarray:
    """For each i, the mean score between the members of group a[i] and those of b[i]."""
    means = [np.empty(0)]
    for start in range(0, len(a), _BLOCK):
        ours, theirs = members[a[start : start + _BLOCK]], members[b[start : start + _BLOCK]]
        row, i, j = ((ours >= 0)[:, :, None] & (theirs >= 0)[:, None, :]).nonzero()
        means.append(np.bincount(row, score(ours[row, i], theirs[row, j])) / np.bincount(row))
    return np.concatenate(means)


def _merge_best(a: np.ndarray, b: np.ndarray, closeness: np.ndarray, full: np.ndarray) -> np.ndarray:
    """New group numbers, after merging the groups that are each other's closest."""
    order = np.argsort(-closeness, kind="stable")
    ends, others = (
        np.stack([a[order], b[order]], axis=1).ravel(),
        np.stack([b[order], a[order]], axis=1).ravel(),
    )
    choosers, first = np.unique(ends, return_index=True)
    choice = np.full(len(full), -1)
    choice[choosers] = others[first]
    # A large group takes all its small suitors at once, or it would need a round for each.
    mutual = choice[choice[choosers]] == choosers
    joining = choosers[mutual | (full[choice[choosers]] & ~full[choosers])]
    graph = coo_array((np.ones(len(joining)), (joining, choice[joining])), shape=(len(full), len(full)))
    return connected_components(graph, directed=False)[1]
