"""An encoder that is only a table, with a vector for each word piece."""

from collections.abc import Iterator, Sequence

import numpy as np

from newsprism.encoder.protocol import Load


class StaticEncoder:
    def __init__(self, version: str, load: Load) -> None:
        table = load()[0]["table"].astype(np.float32)
        self._table = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
        self.version, self.width = version, table.shape[1]

    def prepare(self, device: str | None = None) -> None:
        pass

    def piece_vectors(self, pieces: np.ndarray) -> np.ndarray:
        return self._table[pieces]

    def states(self, inputs: Sequence[np.ndarray], device: str) -> Iterator[tuple[list[int], np.ndarray]]:
        # The tokenizer's pieces 1 and 2 are its start and end marks.
        return (([row], self._table[None, [1, *pieces, 2]]) for row, pieces in enumerate(inputs))
