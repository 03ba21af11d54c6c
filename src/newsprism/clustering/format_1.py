"""Read `stories` weights that a user fitted in format 1: a linear model and boosted trees for each head."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from newsprism.weights.trees import Trees

# Profiles no longer have it. Zero is what it was for nearly every pair.
_GONE = "other incident"


class Format1Head:
    def __init__(self, tensors: Mapping[str, np.ndarray], settings: Mapping[str, Any], name: str) -> None:
        self._fitted_on: list[str] = settings["features"][name]
        self.features = [feature for feature in self._fitted_on if feature != _GONE]
        self._linear, self._trees = (
            tensors[f"{name}.linear"].reshape(2, -1),
            Trees.from_tensors(tensors, name),
        )
        self._language_margin: float = settings["language margin"]

    def predict(self, table: np.ndarray) -> np.ndarray:
        """The last feature is whether the languages differ, which picks a half of the linear model."""
        if _GONE in self._fitted_on:
            table = np.insert(table, self._fitted_on.index(_GONE), 0, axis=1)
        differ = table[:, -1]
        slopes = self._linear[differ.astype(int)]
        linear = np.vecdot(table[:, :-1], slopes[:, :-1]) + slopes[:, -1]
        return (linear + self._trees.predict(table)) / 2 - self._language_margin * differ
