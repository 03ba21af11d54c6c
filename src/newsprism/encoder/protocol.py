"""What an encoder must do. Its inputs are arrays of word pieces, from the one tokenizer that all share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

Load = Callable[[], tuple[dict[str, np.ndarray], dict[str, Any]]]
"""Gives an encoder its tensors and settings."""


class Encoder(Protocol):
    width: int
    version: str

    def prepare(self, device: str | None = None) -> None:
        """Download and build what first use needs. Given a device, also load it there."""

    def piece_vectors(self, pieces: np.ndarray) -> np.ndarray:
        """A unit vector for each piece out of context."""

    def states(self, inputs: Sequence[np.ndarray], device: str) -> Iterator[tuple[list[int], np.ndarray]]:
        """Batches of rows of `inputs`, each with the states of a start mark, the pieces and an end mark."""
