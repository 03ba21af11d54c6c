"""What finds an article's neighbours among the stored ones: a small signpost for each, held in memory."""

import threading
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np
from scipy.sparse import csr_array

from newsprism.clustering.candidates import NEIGHBOURS, bearings, best_sharers
from newsprism.collection.database import column
from newsprism.encoder.prepare import DIMENSIONS
from newsprism.profile import Profile
from newsprism.text.bags import look_up

_WORDS, _NAMES = 32, 16
_BLOCK = 2048
_FILTER_BITS = 22
# This keeps the cost of adding an article level, however large the collection grows.
LATEST_COMPARED = 200_000
# Reports of one event are very seldom further apart, and each neighbour costs a read from the file.
_MIN_COSINE = 0.45

_SIGNPOST = np.dtype(
    [
        ("bearing", "i1", DIMENSIONS),
        ("scale", "<f4"),
        ("terms", "<u4", _WORDS + _NAMES),
        ("weights", "u1", _WORDS + _NAMES),
    ]
)
_ENTRY = np.dtype([("row", "i8"), ("independent", "?"), ("signpost", _SIGNPOST)], align=True)


def signposts(profiles: Sequence[Profile]) -> np.ndarray:
    posts = np.zeros(len(profiles), _SIGNPOST)
    for post, profile in zip(posts, profiles, strict=True):
        post["bearing"] = bearings(profile.vector, profile.gist)
        for start, bag in ((0, profile.words.heaviest(_WORDS)), (_WORDS, profile.names.heaviest(_NAMES))):
            post["terms"][start : start + len(bag.keys)] = bag.keys
            post["weights"][start : start + len(bag.keys)] = np.ceil(255 * np.minimum(bag.weights, 1))
    posts["scale"] = 1 / np.maximum(np.linalg.norm(posts["bearing"], axis=1), 1)
    return posts


def invalidate(connection: Connection) -> None:
    connection.execute("UPDATE generation SET number = number + 1")


class Index:
    def __init__(self) -> None:
        self._entries, self._size, self._generation = np.zeros(0, _ENTRY), 0, -1
        self._lock = threading.Lock()

    def entries(self, connection: Connection) -> np.ndarray:
        """An entry for each stored article, by row. Call it before a transaction's first change."""
        with self._lock:
            [generation] = column(connection, "SELECT number FROM generation")
            if generation > self._generation:
                self._entries, self._size, self._generation = np.zeros(0, _ENTRY), 0, generation
            last = int(self._entries["row"][self._size - 1]) if self._size else 0
            found = connection.execute(
                "SELECT row, original IS NULL, signpost FROM signposts JOIN articles USING (row)"
                " WHERE row > ? ORDER BY row",
                [last],
            )
            while generation == self._generation and (batch := found.fetchmany(_BLOCK)):
                self._append(*zip(*batch, strict=True))
            return self._entries[: self._size]

    def _append(self, rows: Sequence[int], independent: Sequence[bool], posts: Sequence[bytes]) -> None:
        end = self._size + len(rows)
        if end > len(self._entries):
            larger = np.zeros(2 * end, _ENTRY)
            larger[: self._size].view(np.uint8)[:] = self._entries[: self._size].view(np.uint8)
            self._entries = larger
        new = self._entries[self._size : end]
        new["row"], new["independent"], new["signpost"] = (
            rows,
            independent,
            np.frombuffer(b"".join(posts), _SIGNPOST),
        )
        self._size = end


def cosines(entries: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """A row for each of `posts`, and a column for each entry."""
    wanted, stored = posts["bearing"] * posts["scale"][:, None], entries["signpost"]
    found = np.empty((len(posts), len(entries)), np.float32)
    for start in range(0, len(entries), _BLOCK // 4):
        block = stored[start : start + _BLOCK // 4]
        found[:, start : start + len(block)] = wanted @ block["bearing"].astype(np.float32).T * block["scale"]
    return found


def neighbours(entries: np.ndarray, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Candidate pairs: positions in `posts`, and rows of stored articles that are no copies."""
    entries = entries[-LATEST_COMPARED:]
    if not len(entries):
        return np.empty(0, int), np.empty(0, int)
    new, stored = np.concatenate([_nearest(entries, posts), _sharing_terms(entries, posts)], axis=1)
    return new, entries["row"][stored]


def _nearest(entries: np.ndarray, posts: np.ndarray) -> np.ndarray:
    pairs, independent = [], entries["independent"].copy()
    for start in range(0, len(posts), 128):
        for position, closeness in enumerate(cosines(entries, posts[start : start + 128]), start):
            close = np.flatnonzero((closeness >= _MIN_COSINE) & independent)
            if len(close) > NEIGHBOURS:
                close = close[np.argpartition(closeness[close], -NEIGHBOURS)[-NEIGHBOURS:]]
            pairs.append(np.stack([np.full(len(close), position), close]))
    return np.concatenate(pairs, axis=1)


def _sharing_terms(entries: np.ndarray, posts: np.ndarray) -> np.ndarray:
    stored, wanted = entries["signpost"], np.unique(posts["terms"][posts["weights"] > 0])
    if not len(wanted):
        return np.empty((2, 0), int)
    # Most stored terms are not wanted, and a table of hashes says so faster than a search.
    sieve = np.zeros(2**_FILTER_BITS, bool)
    sieve[wanted % len(sieve)] = True
    holder, slot = np.divmod(np.flatnonzero(sieve.take(stored["terms"] & (len(sieve) - 1))), _WORDS + _NAMES)
    term, shared = look_up(wanted, stored["terms"][holder, slot])
    kept = shared & entries["independent"][holder]
    holder, slot, term = holder[kept], slot[kept], term[kept]
    rarity = np.log((len(entries) + 200) / (np.bincount(term) + 2))[term]
    holders = csr_array(
        (stored["weights"][holder, slot] * rarity**2, (term, holder)), (len(wanted), len(entries))
    )
    new, slot = posts["weights"].nonzero()
    own = (posts["weights"][new, slot].astype(float), (new, wanted.searchsorted(posts["terms"][new, slot])))
    return best_sharers(csr_array(own, (len(posts), len(wanted))), holders)
