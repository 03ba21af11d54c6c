"""The regressor that turns pair features into ratings: the mean of a kernel machine and boosted trees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from newsprism.weights.trees import Trees

_ARRAYS = ("offset", "scale", "centres", "coefficients", "base")


def radial_basis(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squared = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * points @ centres.T
    return np.exp(-np.maximum(squared, 0))


@dataclass(frozen=True)
class Head:
    offset: np.ndarray  # features
    scale: np.ndarray  # features
    centres: np.ndarray  # centres x features
    coefficients: np.ndarray  # centres x ratings
    base: np.ndarray  # ratings
    trees: list[Trees]  # ratings

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, np.ndarray], name: str) -> Head:
        arrays = {field: tensors[f"{name}.{field}"] for field in _ARRAYS}
        return cls(
            **arrays, trees=[Trees.from_tensors(tensors, f"{name}.{i}") for i in range(len(arrays["base"]))]
        )

    def tensors(self, name: str) -> dict[str, np.ndarray]:
        tensors = {f"{name}.{field}": getattr(self, field) for field in _ARRAYS}
        for i, trees in enumerate(self.trees):
            tensors |= trees.tensors(f"{name}.{i}")
        return tensors

    def predict(self, table: np.ndarray) -> np.ndarray:
        points = (table.astype(np.float64) - self.offset) * self.scale
        smooth = self.base + radial_basis(points, self.centres.astype(np.float64)) @ self.coefficients
        return (smooth + np.stack([trees.predict(table) for trees in self.trees], axis=1)) / 2
