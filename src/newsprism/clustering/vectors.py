"""The vectors that articles are compared by."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from newsprism.encoder.protocol import Encoder
from newsprism.text.profile import Profile


class Whitening(NamedTuple):
    """Shrinks the directions in which all news varies, such as language and topic, which leaves the event."""

    mean: np.ndarray
    matrix: np.ndarray

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, np.ndarray], name: str) -> Whitening:
        return cls(*(tensors[f"{name}.{field}"].astype(np.float32) for field in cls._fields))

    def tensors(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": tensor.astype(np.float16) for field, tensor in self._asdict().items()}

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return unit_rows((vectors - self.mean) @ self.matrix) * vectors.any(axis=1, keepdims=True)


class Spaces(NamedTuple):
    """An encoder, with the whitening of its contextual vectors and of its static ones."""

    encoder: Encoder
    lead: Whitening
    gist: Whitening

    def tensors(self) -> dict[str, np.ndarray]:
        return self.lead.tensors("lead") | self.gist.tensors("gist")


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def leads(profiles: Sequence[Profile]) -> np.ndarray:
    return np.array([profile.vector for profile in profiles], np.float32)


def headlines(profiles: Sequence[Profile]) -> np.ndarray:
    return np.array([profile.headline_vector for profile in profiles], np.float32)


def gists(profiles: Sequence[Profile]) -> np.ndarray:
    return np.array([profile.gist for profile in profiles], np.float32)


def headline_gists(profiles: Sequence[Profile], encoder: Encoder) -> np.ndarray:
    bags = [profile.headline_pieces for profile in profiles]
    pieces, columns = np.unique(np.concatenate([bag.keys for bag in bags]), return_inverse=True)
    weights = np.concatenate([bag.weights for bag in bags])
    starts = np.cumsum([0, *(len(bag.keys) for bag in bags)])
    return unit_rows(
        csr_array((weights, columns, starts), (len(bags), len(pieces))) @ encoder.piece_vectors(pieces)
    )


def quantised(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in int8, and the scales that make unit vectors of those."""
    rows = np.rint(vectors * (126 / np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)))
    return rows.astype(np.int8), 1 / np.maximum(np.linalg.norm(rows, axis=1), 1)
