"""Contextual vectors from the int8 transformer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import ctranslate2
import numpy as np

from newsprism.encoder.pieces import encoder_ids, pieces_folder
from newsprism.encoder.prepare import WIDTH, prepared_folder
from newsprism.encoder.truncation import pieces_read, positions_read
from newsprism.errors import ModelError
from newsprism.runtime.cache import once
from newsprism.runtime.workers import core_count

START, END = 0, 2
# On a processor, larger batches fall out of its cache and run slower.
_BATCH_TOKENS = {"cpu": 384, "cuda": 32_768}


def prepare_encoder() -> None:
    pieces_folder()
    prepared_folder()


@once
def transformer(device: str) -> ctranslate2.Encoder:
    folder = str(prepared_folder())
    if device == "cpu":
        return ctranslate2.Encoder(folder, compute_type="int8", inter_threads=core_count(), intra_threads=1)
    if device != "cuda":
        raise ModelError(f"The default system runs on cpu or cuda, not {device!r}.")
    if not ctranslate2.get_cuda_device_count():
        raise ModelError("No CUDA GPU was found. Leave out --device to use the processor.")
    return ctranslate2.Encoder(folder, "cuda", compute_type="float16")


def encode(inputs: Sequence[np.ndarray], device: str = "cpu") -> np.ndarray:
    """A unit vector for the opening of each input, whatever else is in the batch."""
    vectors = np.empty((len(inputs), WIDTH), np.float32)
    for rows, states in _states(inputs, device):
        vectors[rows] = states.mean(axis=1, dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode_with_headlines(inputs: Sequence[np.ndarray], headlines: Sequence[int], device: str) -> np.ndarray:
    """From one pass of each input: what `encode` gives, and a vector of its first `headlines[i]` pieces."""
    vectors = np.empty((len(inputs), 2, WIDTH), np.float32)
    for rows, states in _states(inputs, device):
        vectors[rows, 0] = states.mean(axis=1, dtype=np.float32)
        for row, own in zip(rows, states, strict=True):
            read = np.count_nonzero(positions_read(inputs[row]) < headlines[row]) or 1
            vectors[row, 1] = own[1 : 1 + read].mean(axis=0, dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def _states(inputs: Sequence[np.ndarray], device: str) -> Iterator[tuple[list[int], np.ndarray]]:
    """Batches of rows, each with the last layer's state for each token."""
    model = transformer(device)
    ids = [[START, *encoder_ids(pieces_read(pieces)).tolist(), END] for pieces in inputs]
    # Padding changes int8 results, so only inputs of equal length share a batch.
    by_length = defaultdict(list)
    for row, tokens in enumerate(ids):
        by_length[len(tokens)].append(row)
    for length, rows in by_length.items():
        size = _BATCH_TOKENS[device] // length
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            states = model.forward_batch([ids[row] for row in batch]).last_hidden_state
            yield batch, np.asarray(states if device == "cpu" else states.to_device(ctranslate2.Device.cpu))
