"""All that one pass of an encoder says of a text: its vectors, the tags of its pieces, and its classes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from newsprism.encoder.protocol import Encoder
from newsprism.encoder.tags import TAGS
from newsprism.encoder.truncation import positions_read

# A unit vector's numbers are this many times smaller than a state's.
VECTOR_SCALE = 20


class Reading(NamedTuple):
    vector: np.ndarray
    headline_vector: np.ndarray
    positions: np.ndarray
    """Of the pieces that were read."""
    tags: np.ndarray
    """For each of those, each tag's probability."""
    topic: str | None
    kind: str | None


class Heads:
    """The linear layers on an encoder's states. One without them finds no names, topics or kinds."""

    def __init__(self, tensors: Mapping[str, np.ndarray], settings: Mapping[str, Any], width: int) -> None:
        self.topics: list[str] = settings.get("topics", [])
        self.kinds: list[str] = settings.get("kinds", [])
        self._tags = tensors.get("tags.weight", np.zeros((TAGS, width), np.float32)).T.copy()
        self._tag_bias = tensors.get("tags.bias", 50 * np.eye(TAGS, dtype=np.float32)[0])
        self._classes = tensors.get("classes.weight"), tensors.get("classes.bias")

    def tags(self, states: np.ndarray) -> np.ndarray:
        logits = states @ self._tags + self._tag_bias
        chances = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return chances / chances.sum(axis=-1, keepdims=True)

    def classes(self, start: np.ndarray, vector: np.ndarray) -> tuple[str | None, str | None]:
        weights, bias = self._classes
        if weights is None or not self.topics:
            return None, None
        logits = weights @ np.concatenate([start, VECTOR_SCALE * vector]) + bias
        topics, kinds = logits[: len(self.topics)], logits[len(self.topics) :]
        return self.topics[topics.argmax()], self.kinds[kinds.argmax()]


def read_openings(
    encoder: Encoder, heads: Heads, inputs: Sequence[np.ndarray], headlines: Sequence[int], device: str
) -> list[Reading]:
    """The headline's vector is that of the first `headlines[i]` pieces, in the light of the rest."""
    positions, found = list(map(positions_read, inputs)), {}
    for rows, batch in encoder.states([own[at] for own, at in zip(inputs, positions, strict=True)], device):
        states = batch.astype(np.float32, copy=False)
        for row, own, vector, tags in zip(rows, states, states.sum(axis=1), heads.tags(states), strict=True):
            headline = own[1 : 1 + max(int(positions[row].searchsorted(headlines[row])), 1)].sum(axis=0)
            vector /= np.sqrt(vector @ vector)
            headline /= np.sqrt(headline @ headline)
            found[row] = Reading(vector, headline, positions[row], tags[1:-1], *heads.classes(own[0], vector))
    return [found[row] for row in range(len(inputs))]


def tag_windows(
    encoder: Encoder, heads: Heads, windows: Sequence[np.ndarray], device: str
) -> list[np.ndarray]:
    found: dict[int, np.ndarray] = {}
    for rows, states in encoder.states(windows, device):
        found.update(zip(rows, heads.tags(states.astype(np.float32, copy=False))[:, 1:-1], strict=True))
    return [found[row] for row in range(len(windows))]
