"""The few pairs worth scoring: nearest vectors, and articles that share rare terms."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from newsprism.clustering.pairs import distinct_pairs
from newsprism.clustering.vectors import leads, quantised
from newsprism.runtime.workers import core_count, in_threads
from newsprism.text.profile import Profile
from newsprism.text.sparse import look_up

_NEIGHBOURS = 10
_WORDS, _NAMES = 32, 16
# Reports of one event are very seldom further apart.
_MIN_COSINE = 0.45
_ARTICLES_PER_TERM = 64
# For more queries than this, building an index is quicker than comparing each with everything.
_QUERIES_SCANNED = 40_000
_FILTER_BITS = 22
_BLOCK = 512


@cache
def entry_type(width: int) -> np.dtype:
    """What an article is found by: a quantised vector of its lead, and its main terms."""
    terms = _WORDS + _NAMES
    return np.dtype(
        [("vector", "i1", width), ("scale", "<f4"), ("terms", "<u4", terms), ("weights", "u1", terms)]
    )


def index_entries(profiles: Sequence[Profile]) -> np.ndarray:
    entries = np.zeros(len(profiles), entry_type(len(profiles[0].vector) if profiles else 1))
    for first in range(0, len(profiles), _BLOCK):
        block, own = profiles[first : first + _BLOCK], entries[first : first + _BLOCK]
        own["vector"], own["scale"] = quantised(leads(block))
        for terms, weights, profile in zip(own["terms"], own["weights"], block, strict=True):
            for start, bag in ((0, profile.words.heaviest(_WORDS)), (_WORDS, profile.names.heaviest(_NAMES))):
                terms[start : start + len(bag.keys)] = bag.keys
                weights[start : start + len(bag.keys)] = np.ceil(255 * np.minimum(bag.weights, 1))
    return entries


def cosines(queries: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """A row for each query, and a column for each entry."""
    wanted, found = queries["vector"].astype(np.float32), np.empty((len(queries), len(entries)), np.float32)
    for start in range(0, len(entries), _BLOCK):
        block = entries[start : start + _BLOCK]
        scales = queries["scale"][:, None] * block["scale"]
        found[:, start : start + len(block)] = wanted @ block["vector"].astype(np.float32).T * scales
    return found


def candidate_pairs(entries: np.ndarray, eligible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs of eligible entries that are neighbours, the lower position first."""
    # One more than is needed, since each finds itself.
    a, b = neighbours(entries, entries, eligible, _NEIGHBOURS + 1)
    return distinct_pairs(a[eligible[a]], b[eligible[a]], len(entries))


def neighbours(queries: np.ndarray, entries: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    """Two rows: positions among the queries, and among the eligible entries. Each way finds `count`."""
    if not (len(queries) and eligible.any()):
        return np.empty((2, 0), int)
    asked = queries, entries, eligible, count
    return np.hstack([nearest(*asked, _MIN_COSINE), _sharing_terms(*asked)])


def nearest(
    queries: np.ndarray, entries: np.ndarray, eligible: np.ndarray, count: int, least: float
) -> np.ndarray:
    """Like `neighbours`, by vectors alone, down to the cosine `least`."""
    find = _nearest_by_scan if len(queries) <= _QUERIES_SCANNED else _nearest_by_index
    return find(queries, entries, eligible, count, least)


def _nearest_by_scan(
    queries: np.ndarray, entries: np.ndarray, eligible: np.ndarray, count: int, least: float
) -> np.ndarray:
    size = int(np.clip(2**24 // len(entries), 64, _BLOCK))

    def block(start: int) -> np.ndarray:
        closeness = cosines(queries[start : start + size], entries)
        close = np.flatnonzero((closeness >= least) & eligible)
        rows, columns = np.divmod(close, len(entries))
        starts = rows.searchsorted(np.arange(len(closeness) + 1))
        return _best_pairs(csr_array((closeness.take(close), columns, starts), closeness.shape), start, count)

    return np.hstack(list(in_threads(block, range(0, len(queries), size))))


def _nearest_by_index(
    queries: np.ndarray, entries: np.ndarray, eligible: np.ndarray, count: int, least: float
) -> np.ndarray:
    from usearch.index import Index

    index = Index(
        ndim=entries["vector"].shape[1], metric="cos", dtype="i8", expansion_add=64, expansion_search=48
    )
    # On several threads the index, and so the stories, would differ from run to run.
    index.add(np.flatnonzero(eligible), entries["vector"][eligible], threads=1)
    found = index.search(queries["vector"].copy(), count, threads=core_count())
    filled = np.arange(count) < found.counts[:, None]  # type: ignore[union-attr]
    close = filled & (found.distances <= 1 - least)
    return np.stack([close.nonzero()[0], found.keys[close].astype(np.int64)])


def _sharing_terms(queries: np.ndarray, entries: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    asking, slot = queries["weights"].nonzero()
    wanted, columns = np.unique(queries["terms"][asking, slot], return_inverse=True)
    if not len(wanted):
        return np.empty((2, 0), int)
    weights = queries["weights"][asking, slot].astype(np.float32)
    terms = csr_array((weights, (asking, columns)), (len(queries), len(wanted)))
    holders = _heaviest(_holders(wanted, entries, eligible), _ARTICLES_PER_TERM)

    def block(start: int) -> np.ndarray:
        return _best_pairs(terms[start : start + _BLOCK] @ holders, start, count)

    return np.hstack(list(in_threads(block, range(0, len(queries), _BLOCK))))


def _holders(wanted: np.ndarray, entries: np.ndarray, eligible: np.ndarray) -> csr_array:
    """For each wanted term, its weight in each entry. Terms that many entries have weigh less."""
    # Most terms are not wanted, and a table of hashes says so faster than a search.
    sieve = np.zeros(2**_FILTER_BITS, bool)
    sieve[wanted % len(sieve)] = True
    holder, slot = np.divmod(np.flatnonzero(sieve.take(entries["terms"] & (len(sieve) - 1))), _WORDS + _NAMES)
    term, shared = look_up(wanted, entries["terms"][holder, slot])
    kept = shared & eligible[holder]
    holder, slot, term = holder[kept], slot[kept], term[kept]
    idf = np.log((len(entries) + 200) / (np.bincount(term) + 2)).astype(np.float32)[term]
    return csr_array((entries["weights"][holder, slot] * idf**2, (term, holder)), (len(wanted), len(entries)))


def _best_pairs(closeness: csr_array, first_row: int, count: int) -> np.ndarray:
    best = _heaviest(closeness, count).tocoo()
    return np.stack([best.row + first_row, best.col])


def _heaviest(matrix: csr_array, count: int) -> csr_array:
    """Keep only the `count` largest entries of each row."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argpartition(values, -count)[:-count]] = 0
    matrix.eliminate_zeros()
    return matrix
