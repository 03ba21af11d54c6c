"""Vectors of texts, from any encoder's states."""

from collections.abc import Sequence

import numpy as np

from newsprism.encoder.protocol import Encoder
from newsprism.encoder.truncation import pieces_read, positions_read


def encode(encoder: Encoder, inputs: Sequence[np.ndarray], device: str = "cpu") -> np.ndarray:
    """A unit vector for the opening of each input, whatever else is in the batch."""
    vectors = np.empty((len(inputs), encoder.width), np.float32)
    for rows, states in encoder.states(list(map(pieces_read, inputs)), device):
        vectors[rows] = states.mean(axis=1, dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode_with_headlines(
    encoder: Encoder, inputs: Sequence[np.ndarray], headlines: Sequence[int], device: str
) -> np.ndarray:
    """From one pass of each input: what `encode` gives, and a vector of its first `headlines[i]` pieces."""
    vectors = np.empty((len(inputs), 2, encoder.width), np.float32)
    for rows, states in encoder.states(list(map(pieces_read, inputs)), device):
        vectors[rows, 0] = states.mean(axis=1, dtype=np.float32)
        for row, own in zip(rows, states, strict=True):
            read = np.count_nonzero(positions_read(inputs[row]) < headlines[row]) or 1
            vectors[row, 1] = own[1 : 1 + read].mean(axis=0, dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)
