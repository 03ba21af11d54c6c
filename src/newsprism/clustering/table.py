"""Profiles side by side as matrices, so that thousands of pairs can be compared in one step."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from newsprism.clustering.term_counts import COUNTED, TermCounts
from newsprism.clustering.vectors import Spaces, gists, headline_gists, headlines, leads, quantised
from newsprism.text.profile import Profile
from newsprism.text.sparse import SparseVector

_COLUMNS = 2**31 - 1
_BLOCK = 2048
# Weights are held in sixteen bits, in which this stands for 1.
_ONE = 2**16 - 1

_BAGS: dict[str, Callable[[Profile], SparseVector]] = COUNTED | {
    "headline words": lambda profile: profile.opening.headline,
    "subject": lambda profile: profile.opening.subject,
    "opening words": lambda profile: profile.opening.words,
    "opening names": lambda profile: profile.opening.names,
    "opening numbers": lambda profile: profile.opening.numbers,
    "phrases": lambda profile: profile.opening.phrases,
    "localities": lambda profile: profile.places.localities,
    "countries": lambda profile: profile.places.countries,
    "weekdays": lambda profile: profile.times.weekdays,
}
PART_OF = {
    "headline words": "words",
    "subject": "words",
    "opening words": "words",
    "opening names": "names",
    "opening numbers": "numbers",
}


class ProfileTable:
    """Terms count for less the commoner they are in `counts`, which takes in all but the `counted` rows."""

    def __init__(
        self,
        profiles: Sequence[Profile],
        spaces: Spaces,
        counts: TermCounts | None = None,
        counted: np.ndarray | None = None,
    ) -> None:
        self.size, counts = len(profiles), counts or TermCounts()
        uncounted = np.ones(self.size, bool) if counted is None else ~counted
        # Growing buffers in place takes half the memory of joining blocks at the end.
        parts: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        langs: dict[str, int] = {}
        for start in range(0, self.size, _BLOCK):
            block = profiles[start : start + _BLOCK]
            bags = {kind: list(map(bag, block)) for kind, bag in _BAGS.items()}
            new = uncounted[start : start + _BLOCK].tolist()
            counts.add_bags({kind: list(compress(bags[kind], new)) for kind in COUNTED})
            for kind, listed in bags.items():
                weights = np.concatenate([bag.weights for bag in listed])
                parts[kind, "weights"] += np.rint(_ONE * weights).astype(np.uint16).tobytes()
                parts[kind, "keys"] += np.concatenate([bag.keys for bag in listed]).tobytes()
                parts[kind, "sizes"] += np.array([len(bag.keys) for bag in listed], np.int32).tobytes()
            for kind, vectors in _vectors(block, spaces).items():
                for part, values in zip(("rows", "scales"), quantised(vectors), strict=True):
                    parts[kind, part] += values.tobytes()
            facts = [(langs.setdefault(p.lang, len(langs)), p.day, p.form[0]) for p in block]
            parts["facts", ""] += np.array(facts, float).tobytes()

        self.langs, self.days, self.lengths = np.frombuffer(parts["facts", ""]).reshape(-1, 3).T
        self._vectors = {
            kind: (
                np.frombuffer(rows, np.int8).reshape(self.size, -1),
                np.frombuffer(parts[kind, "scales"], np.float32),
            )
            for (kind, part), rows in parts.items()
            if part == "rows"
        }
        self._bags = {kind: self._matrix(kind, parts, counts) for kind in _BAGS}

    def _matrix(self, kind: str, parts: dict[tuple[str, str], bytearray], counts: TermCounts) -> csr_array:
        """A row for each bag. A key is its own column, which costs nothing as long as only rows are taken."""
        weights = np.frombuffer(parts[kind, "weights"], np.uint16)
        keys, sizes = (np.frombuffer(parts[kind, part], np.int32) for part in ("keys", "sizes"))
        starts, whole = np.append(0, sizes.cumsum()), PART_OF.get(kind, kind)
        for first in range(0, self.size if whole in COUNTED else 0, _BLOCK):
            block = slice(starts[first], starts[min(first + _BLOCK, self.size)])
            damped = weights[block] * counts.idf(whole, keys[block])
            rows = np.repeat(np.arange(len(own := sizes[first : first + _BLOCK])), own)
            lengths = np.maximum(np.sqrt(np.bincount(rows, damped**2)), 1e-9)
            weights[block] = np.rint(_ONE * damped / lengths[rows])
        starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        return csr_array((weights, keys, starts), shape=(self.size, _COLUMNS))

    def bags(self, kind: str, rows: np.ndarray) -> csr_array:
        """Rows of unit length, or empty."""
        matrix = self._bags[kind][rows]
        matrix.data = matrix.data * np.float32(1 / _ONE)
        return matrix

    def cosines(self, kind: str, a: np.ndarray, b: np.ndarray, kind_of_b: str | None = None) -> np.ndarray:
        """Between the vectors of row a[i] and row b[i], for each i."""
        (ours, our_scales), (theirs, their_scales) = self._vectors[kind], self._vectors[kind_of_b or kind]
        # Products of int8 add up exactly in float32, so the order of a pair cannot matter.
        products = np.vecdot(ours[a].astype(np.float32), theirs[b].astype(np.float32))
        return products * (our_scales[a] * their_scales[b])


def _vectors(profiles: Sequence[Profile], spaces: Spaces) -> dict[str, np.ndarray]:
    return {
        "lead": (vectors := leads(profiles)),
        "whitened lead": spaces.lead(vectors),
        "headline": spaces.lead(headlines(profiles)),
        "gist": spaces.gist(gists(profiles)),
        "headline gist": spaces.gist(headline_gists(profiles, spaces.encoder)),
    }
