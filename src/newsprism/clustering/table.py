"""Profiles side by side as matrices, so that thousands of pairs can be compared in one step."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from newsprism.profile import Profile
from newsprism.text.bags import Bag
from newsprism.workers import in_threads

PairScore = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Frequencies are counted as if this many unrelated articles were present, so a small input changes little.
_IMAGINED_ARTICLES = 200
_STORY_GRAMS = 384
_COUNT_BITS = 23
_COLUMNS = 2**31 - 1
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
        # Growing buffers in place takes half the memory of joining blocks at the end.
        parts: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        langs: dict[str, int] = {}
        for start in range(0, self.size, _BLOCK):
            block = profiles[start : start + _BLOCK]
            matrices = {kind: _matrix(list(map(bag, block))) for kind, bag in (_TERMS | _FACTS).items()}
            if counts is None:
                self.counts.add_matrices(matrices)
            for kind, matrix in matrices.items():
                parts[kind, "weights"] += matrix.data.tobytes()
                parts[kind, "keys"] += matrix.indices.astype(np.int32, copy=False).tobytes()
                parts[kind, "sizes"] += np.diff(matrix.indptr).astype(np.int32).tobytes()
            for name in ("vector", "gist", "incidents"):
                parts[name, ""] += b"".join(getattr(profile, name).tobytes() for profile in block)
            facts = [(langs.setdefault(p.lang, len(langs)), p.supported, p.day, p.form[0]) for p in block]
            parts["facts", ""] += np.array(facts, float).tobytes()

        def rows(name: str, dtype: type) -> np.ndarray:
            return np.frombuffer(parts[name, ""], dtype).reshape(self.size, -1)

        self.leads, self.gists = rows("vector", np.float16), rows("gist", np.float16)
        self.incidents = rows("incidents", np.float32)
        self.langs, supported, self.days, self.lengths = rows("facts", float).T
        self.supported, self.bags = supported > 0, {}
        for kind in _TERMS | _FACTS:
            weights, keys = (
                np.frombuffer(parts[kind, "weights"], np.uint16),
                np.frombuffer(parts[kind, "keys"], np.int32),
            )
            starts = np.append(0, np.frombuffer(parts[kind, "sizes"], np.int32).cumsum())
            for first in range(0, self.size if kind in _TERMS else 0, _BLOCK):
                ends = starts[first : first + _BLOCK + 1]
                self._make_distinctive(
                    kind, keys[ends[0] : ends[-1]], weights[ends[0] : ends[-1]], np.diff(ends)
                )
            starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
            self.bags[kind] = csr_array((weights, keys, starts), shape=(self.size, _COLUMNS))

    def _make_distinctive(self, kind: str, keys: np.ndarray, weights: np.ndarray, sizes: np.ndarray) -> None:
        """Play down the terms that the articles at hand have in common, such as "police" in crime news."""
        frequency = np.minimum(self.counts.of(kind, keys), self.counts.articles)
        damped = weights * np.log((self.counts.articles + _IMAGINED_ARTICLES) / (frequency + np.float32(2)))
        rows = np.repeat(np.arange(len(sizes)), sizes)
        weights[:] = np.rint(_ONE * damped / np.maximum(np.sqrt(np.bincount(rows, damped**2)), 1e-9)[rows])

    def has(self, kind: str, rows: np.ndarray, least: int = 1) -> np.ndarray:
        starts = self.bags[kind].indptr
        return starts[rows + 1] - starts[rows] >= least

    def cosines(self, kind: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between row a[i] and row b[i] for each i: of "leads", or of one kind of bag."""

        def block(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            if kind == "leads":
                return np.einsum("ij,ij->i", *(self.leads[rows].astype(np.float32) for rows in (a, b)))
            return as_fractions(self.bags[kind][a]).multiply(as_fractions(self.bags[kind][b])).sum(axis=1)

        return in_blocks(block, a, b)


def in_blocks(measure: PairScore, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A measure of any number of pairs, on all cores and in little memory."""
    blocks = in_threads(lambda i: measure(a[i : i + _BLOCK], b[i : i + _BLOCK]), range(0, len(a), _BLOCK))
    return np.concatenate([np.empty(0, np.float32), *blocks])


def as_fractions(matrix: csr_array) -> csr_array:
    matrix.data = matrix.data * np.float32(1 / _ONE)
    return matrix


def _matrix(bags: Sequence[Bag]) -> csr_array:
    """A row for each bag. A key is its own column, which costs nothing as long as only rows are taken."""
    keys = np.concatenate([bag.keys for bag in bags]).astype(np.int32)
    weights = np.rint(_ONE * np.concatenate([bag.weights for bag in bags])).astype(np.uint16)
    starts = np.cumsum([0, *(len(bag.keys) for bag in bags)], dtype=np.int32)
    return csr_array((weights, keys, starts), shape=(len(bags), _COLUMNS))
