"""Vectors of texts, from any encoder's states."""

from collections.abc import Sequence

import numpy as np

from newsprism.encoder.protocol import Encoder
from newsprism.encoder.truncation import pieces_read


def encode(encoder: Encoder, inputs: Sequence[np.ndarray], device: str = "cpu") -> np.ndarray:
    """A unit vector for the opening of each input, whatever else is in the batch."""
    vectors = np.empty((len(inputs), encoder.width), np.float32)
    for rows, states in encoder.states(list(map(pieces_read, inputs)), device):
        vectors[rows] = states.mean(axis=1, dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
