"""Boosted trees as plain arrays, so that predicting needs only NumPy."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Trees(NamedTuple):
    """Complete trees of one depth. The children of node i are 2i + 1 and 2i + 2."""

    features: np.ndarray  # trees x inner nodes
    thresholds: np.ndarray  # trees x inner nodes
    leaves: np.ndarray  # trees x leaves

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, np.ndarray], name: str) -> Trees:
        return cls(*(tensors[f"{name}.{field}"] for field in cls._fields))

    def tensors(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": tensor for field, tensor in self._asdict().items()}

    def predict(self, table: np.ndarray) -> np.ndarray:
        trees, inner = self.features.shape
        values = table.astype(np.float32).ravel()
        row_starts = np.arange(0, table.size, table.shape[1])[:, None]
        tree = np.arange(trees)
        node = np.zeros((len(table), trees), np.intp)
        for _ in range(inner.bit_length()):
            at = node + tree * inner
            node = (
                2 * node + 1 + (values.take(row_starts + self.features.take(at)) > self.thresholds.take(at))
            )
        return self.leaves.take(node - inner + tree * (inner + 1)).sum(axis=1, dtype=np.float64)
