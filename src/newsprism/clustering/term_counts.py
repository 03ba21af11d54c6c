"""In how many of the articles at hand each term occurs, so that their stock phrases count for less."""

from collections.abc import Callable, Sequence

import numpy as np

from newsprism.text.profile import Profile
from newsprism.text.sparse import SparseVector

# Frequencies are counted as if this many unrelated articles were present, so a small input changes little.
_IMAGINED_ARTICLES = 200
_GRAMS = 384
_BITS = 23

COUNTED: dict[str, Callable[[Profile], SparseVector]] = {
    "words": lambda profile: profile.words,
    "grams": lambda profile: profile.grams.heaviest(_GRAMS),
    "headlines": lambda profile: profile.headline_grams,
    "names": lambda profile: profile.names,
    "numbers": lambda profile: profile.numbers,
    "ending": lambda profile: profile.ending,
}


class TermCounts:
    """Terms are hashed, so its size is fixed."""

    def __init__(self) -> None:
        self.articles = 0
        self._counts = np.zeros(2**_BITS, np.uint32)

    def add(self, profiles: Sequence[Profile]) -> None:
        self.add_bags({kind: list(map(bag, profiles)) for kind, bag in COUNTED.items()})

    def add_bags(self, bags: dict[str, list[SparseVector]]) -> None:
        self.articles += len(bags["words"])
        for kind in COUNTED if bags["words"] else ():
            keys = np.concatenate([bag.keys for bag in bags[kind]])
            np.add.at(self._counts, self._slots(kind, keys), np.uint32(1))

    def idf(self, kind: str, keys: np.ndarray) -> np.ndarray:
        frequency = np.clip(self._counts.take(self._slots(kind, keys)), 1, max(self.articles, 1))
        return np.log(np.float32(self.articles + _IMAGINED_ARTICLES) / (frequency.astype(np.float32) + 2))

    def _slots(self, kind: str, keys: np.ndarray) -> np.ndarray:
        multiplier = np.uint32(0x9E3779B1 + 0x0A5C_93E6 * list(COUNTED).index(kind))
        return (keys.astype(np.uint32) * multiplier) >> (32 - _BITS)
