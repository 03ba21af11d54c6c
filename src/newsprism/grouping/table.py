"""Profiles side by side as matrices, so that thousands of pairs can be compared in one step."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from newsprism.profile import Profile
from newsprism.text.bags import Bag

# Frequencies are counted as if this many unrelated articles were present, so a small input changes little.
_IMAGINED_ARTICLES = 200
_STORY_GRAMS = 384
_COUNT_BITS = 23
_BLOCK = 2048
# Weights are held in sixteen bits, in which this stands for 1.
_ONE = 2**16 - 1

_TERMS: dict[str, Callable[[Profile], Bag]] = {
    "words": lambda profile: profile.words,
    "grams": lambda profile: profile.grams.heaviest(_STORY_GRAMS),
    "headlines": lambda profile: profile.headline_grams,
    "names": lambda profile: profile.names,
    "numbers": lambda profile: profile.numbers,
}
_FACTS: dict[str, Callable[[Profile], Bag]] = {
    "localities": lambda profile: profile.places.localities,
    "countries": lambda profile: profile.places.countries,
    "weekdays": lambda profile: profile.times.weekdays,
}


class TermCounts:
    """In how many of the articles at hand each term occurs. Terms are hashed, so its size is fixed."""

    def __init__(self) -> None:
        self.articles = 0
        self._counts = np.zeros(2**_COUNT_BITS, np.uint32)

    def add(self, profiles: Sequence[Profile]) -> None:
        if profiles:
            self.add_matrices({kind: _matrix(list(map(bag, profiles))) for kind, bag in _TERMS.items()})

    def add_matrices(self, matrices: dict[str, csr_array]) -> None:
        self.articles += matrices["words"].shape[0]
        for kind in _TERMS:
            np.add.at(self._counts, self._slots(kind, matrices[kind].indices), np.uint32(1))

    def of(self, kind: str, keys: np.ndarray) -> np.ndarray:
        return self._counts.take(self._slots(kind, keys))

    def _slots(self, kind: str, keys: np.ndarray) -> np.ndarray:
        multiplier = np.uint32(0x9E3779B1 + 0x0A5C_93E6 * list(_TERMS).index(kind))
        return (keys.astype(np.uint32) * multiplier) >> (32 - _COUNT_BITS)


class ProfileTable:
    """Terms count for less the commoner they are: in `counts`, or else among these profiles."""

    def __init__(self, profiles: Sequence[Profile], counts: TermCounts | None = None) -> None:
        self.size, self.counts = len(profiles), counts or TermCounts()
        columns: dict[str, list[np.ndarray]] = {}
        blocks: dict[str, list[csr_array]] = {kind: [] for kind in _TERMS | _FACTS}
        for start in range(0, self.size, _BLOCK):
            block = profiles[start : start + _BLOCK]
            matrices = {kind: _matrix(list(map(bag, block))) for kind, bag in (_TERMS | _FACTS).items()}
            if counts is None:
                self.counts.add_matrices(matrices)
            for kind, matrix in matrices.items():
                blocks[kind].append(matrix)
            for name in ("vector", "gist", "incidents", "lang", "supported", "day", "form"):
                values = [getattr(profile, name) for profile in block]
                columns.setdefault(name, []).append(np.array(values, float if name == "day" else None))
        self.leads, self.gists, self.incidents, langs, self.supported, self.days, form = (
            np.concatenate(columns.pop(name)) for name in list(columns)
        )
        self.langs, self.lengths = np.unique(langs, return_inverse=True)[1], form[:, 0]
        for kind in _TERMS:
            for matrix in blocks[kind]:
                self._make_distinctive(kind, matrix)
        self.bags = {kind: vstack(blocks.pop(kind), format="csr") for kind in list(blocks)}

    def _make_distinctive(self, kind: str, matrix: csr_array) -> None:
        """Play down the terms that the articles at hand have in common, such as "police" in crime news."""
        frequency = np.minimum(self.counts.of(kind, matrix.indices), self.counts.articles)
        weights = matrix.data * np.log(
            (self.counts.articles + _IMAGINED_ARTICLES) / (frequency + np.float32(2))
        )
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        lengths = np.sqrt(np.bincount(rows, weights**2))
        matrix.data[:] = np.rint(_ONE * weights / np.maximum(lengths, 1e-9)[rows])

    def has(self, kind: str, rows: np.ndarray, least: int = 1) -> np.ndarray:
        starts = self.bags[kind].indptr
        return starts[rows + 1] - starts[rows] >= least

    def cosines(self, kind: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between row a[i] and row b[i] for each i: of "leads", or of one kind of bag."""
        cosines = np.empty(len(a), np.float32)
        for start in range(0, len(a), _BLOCK):
            block = slice(start, start + _BLOCK)
            if kind == "leads":
                left, right = (self.leads[rows[block]].astype(np.float32) for rows in (a, b))
                cosines[block] = np.einsum("ij,ij->i", left, right)
            else:
                ours, theirs = (as_fractions(self.bags[kind][rows[block]]) for rows in (a, b))
                cosines[block] = ours.multiply(theirs).sum(axis=1)
        return cosines


def as_fractions(matrix: csr_array) -> csr_array:
    matrix.data = matrix.data * np.float32(1 / _ONE)
    return matrix


def _matrix(bags: Sequence[Bag]) -> csr_array:
    """A row for each bag. A key is its own column, which costs nothing as long as only rows are taken."""
    keys = np.concatenate([bag.keys for bag in bags]).astype(np.int32)
    weights = np.rint(_ONE * np.concatenate([bag.weights for bag in bags])).astype(np.uint16)
    starts = np.cumsum([0, *(len(bag.keys) for bag in bags)], dtype=np.int32)
    return csr_array((weights, keys, starts), shape=(len(bags), 2**31 - 1))
