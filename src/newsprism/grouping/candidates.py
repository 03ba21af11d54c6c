"""The few pairs worth scoring: nearest vectors, and articles that share rare terms."""

import numpy as np
from scipy.sparse import csr_array, hstack
from usearch.index import Index

from newsprism.grouping.table import ProfileTable
from newsprism.workers import core_count

_NEIGHBOURS = 10
_TERMS_PER_ARTICLE = 32
_ARTICLES_PER_TERM = 64
_BLOCK = 2048


def candidate_pairs(table: ProfileTable) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs of rows, the lower first. Their number grows in step with the articles."""
    a, b = np.concatenate([_nearest_vectors(table), _sharing_terms(table)], axis=1)
    return distinct_pairs(a, b, table.size)


def distinct_pairs(a: np.ndarray, b: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    keys = np.unique((np.minimum(a, b).astype(np.int64) * size + np.maximum(a, b))[a != b])
    return np.divmod(keys, size)


def _nearest_vectors(table: ProfileTable) -> np.ndarray:
    rows = np.flatnonzero(table.supported)
    if len(rows) < 2:
        return np.empty((2, 0), np.int64)
    vectors = table.leads[rows] + table.gists[rows]
    vectors = np.rint(vectors * (126 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8", expansion_add=64, expansion_search=48)
    # On several threads the index, and so the stories, would differ from run to run.
    index.add(rows, vectors, threads=1)
    found = index.search(vectors, min(_NEIGHBOURS + 1, len(rows)), threads=core_count())
    filled = np.arange(found.keys.shape[1]) < found.counts[:, None]  # type: ignore[union-attr]
    return np.stack([rows[filled.nonzero()[0]], found.keys[filled].astype(np.int64)])


def _sharing_terms(table: ProfileTable) -> np.ndarray:
    terms = hstack([_heaviest_shared(table.words), _heaviest_shared(table.names)], format="csr")
    holders = _heaviest(terms.T.tocsr(), _ARTICLES_PER_TERM)
    found = []
    for start in range(0, table.size, _BLOCK):
        best = _heaviest(terms[start : start + _BLOCK] @ holders, _NEIGHBOURS + 1).tocoo()
        found.append(np.stack([best.row + start, best.col]))
    return np.concatenate(found, axis=1)


def _heaviest_shared(matrix: csr_array) -> csr_array:
    shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
    kept = csr_array(
        (matrix.data * shared[matrix.indices], matrix.indices, matrix.indptr), shape=matrix.shape
    )
    return _heaviest(kept, _TERMS_PER_ARTICLE)


def _heaviest(matrix: csr_array, count: int) -> csr_array:
    """The matrix with only the `count` largest entries of each row."""
    result = matrix.copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = result.data[result.indptr[row] : result.indptr[row + 1]]
        values[np.argpartition(values, -count)[:-count]] = 0
    result.eliminate_zeros()
    return result
