"""The few pairs worth scoring: nearest vectors, and articles that share rare terms."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from usearch.index import Index

from newsprism.clustering.table import ProfileTable, as_fractions
from newsprism.workers import core_count, in_threads

NEIGHBOURS = 10
TERMS_PER_ARTICLE = 32
_ARTICLES_PER_TERM = 64
_BLOCK = 2048


def candidate_pairs(table: ProfileTable) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs of rows, the lower first. Their number grows in step with the articles."""
    # The index of vectors is built on one core, which leaves the others for the terms.
    with ThreadPoolExecutor(1) as thread:
        sharing = thread.submit(_sharing_terms, table)
        a, b = np.concatenate([_nearest_vectors(table), sharing.result()], axis=1)
    return distinct_pairs(a, b, table.size)


def distinct_pairs(a: np.ndarray, b: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.divmod(distinct(pair_keys(a, b, size)[a != b]), size)


def pair_keys(a: np.ndarray, b: np.ndarray, size: int) -> np.ndarray:
    return np.minimum(a, b).astype(np.int64) * size + np.maximum(a, b)


def distinct(keys: np.ndarray) -> np.ndarray:
    """`np.unique` by sorting. It would hash instead, which on millions of keys is many times slower."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def bearings(leads: np.ndarray, gists: np.ndarray) -> np.ndarray:
    """What nearest neighbours are found by: in int8, the lead's vector or, for want of one, the gist."""
    vectors = np.where(leads.any(axis=-1, keepdims=True), leads, gists).astype(np.float32)
    return np.rint(vectors * (126 / np.abs(vectors).max(axis=-1, keepdims=True, initial=1e-9))).astype(
        np.int8
    )


def _nearest_vectors(table: ProfileTable) -> np.ndarray:
    rows = np.flatnonzero(table.supported)
    if len(rows) < 2:
        return np.empty((2, 0), np.int64)
    blocks = np.array_split(rows, -(-len(rows) // _BLOCK))
    vectors = np.concatenate([bearings(table.leads[block], table.gists[block]) for block in blocks])
    index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8", expansion_add=64, expansion_search=48)
    # On several threads the index, and so the stories, would differ from run to run.
    index.add(rows, vectors, threads=1)
    found = index.search(vectors, min(NEIGHBOURS + 1, len(rows)), threads=core_count())
    filled = np.arange(found.keys.shape[1]) < found.counts[:, None]  # type: ignore[union-attr]
    return np.stack([rows[filled.nonzero()[0]], found.keys[filled].astype(np.int64)])


def _sharing_terms(table: ProfileTable) -> np.ndarray:
    terms = hstack([_heaviest_shared(table, kind) for kind in ("words", "names")], format="csr")
    return best_sharers(terms, terms.T.tocsr())


def best_sharers(terms: csr_array, holders: csr_array) -> np.ndarray:
    """Pairs of a row of `terms` and one of the columns of `holders` with which it shares the most weight."""
    holders = heaviest(holders, _ARTICLES_PER_TERM)

    def block(start: int) -> np.ndarray:
        best = heaviest(terms[start : start + _BLOCK] @ holders, NEIGHBOURS + 1).tocoo()
        return np.stack([best.row + start, best.col])

    return np.concatenate(list(in_threads(block, range(0, terms.shape[0], _BLOCK))), axis=1)


def _heaviest_shared(table: ProfileTable, kind: str) -> csr_array:
    blocks = []
    for start in range(0, table.size, _BLOCK):
        block = as_fractions(table.bags[kind][start : start + _BLOCK])
        block.data *= table.counts.of(kind, block.indices) > 1
        blocks.append(heaviest(block, TERMS_PER_ARTICLE))
    kept = vstack(blocks, format="csr")
    used, columns = np.unique(kept.indices, return_inverse=True)
    return csr_array((kept.data, columns.astype(np.int32), kept.indptr), shape=(table.size, len(used) + 1))


def heaviest(matrix: csr_array, count: int) -> csr_array:
    """The matrix with only the `count` largest entries of each row."""
    result = matrix.copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = result.data[result.indptr[row] : result.indptr[row + 1]]
        values[np.argpartition(values, -count)[:-count]] = 0
    result.eliminate_zeros()
    return result
