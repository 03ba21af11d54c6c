"""A network of one hidden layer beside a linear model, as plain arrays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Network(NamedTuple):
    hidden: np.ndarray  # features x units
    biases: np.ndarray  # units
    output: np.ndarray  # units
    linear: np.ndarray  # features
    constant: np.ndarray  # one

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, np.ndarray], name: str) -> Network:
        return cls(*(tensors[f"{name}.{field}"] for field in cls._fields))

    def tensors(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": tensor for field, tensor in self._asdict().items()}

    def predict(self, table: np.ndarray) -> np.ndarray:
        return np.tanh(table @ self.hidden + self.biases) @ self.output + table @ self.linear + self.constant
