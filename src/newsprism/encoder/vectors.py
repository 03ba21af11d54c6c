"""Contextual vectors from the int8 transformer."""

from collections import defaultdict
from collections.abc import Sequence

import ctranslate2
import numpy as np

from newsprism.cache import once
from newsprism.encoder.prepare import DIMENSIONS, encoder_ids, prepared_folder
from newsprism.workers import core_count

# The model was trained on 128 tokens, two of them markers, and its vectors decay beyond that.
MAX_PIECES = 126
_START, _END = 0, 2
# Larger batches fall out of the processor's cache and run slower.
_BATCH_TOKENS = 384


@once
def transformer() -> ctranslate2.Encoder:
    return ctranslate2.Encoder(
        str(prepared_folder()), compute_type="int8", inter_threads=core_count(), intra_threads=1
    )


def encode(inputs: Sequence[np.ndarray]) -> np.ndarray:
    """A unit vector for the first `MAX_PIECES` pieces of each input, whatever else is in the batch."""
    # Padding changes int8 results, so only inputs of equal length share a batch.
    by_length = defaultdict(list)
    for row, pieces in enumerate(inputs):
        by_length[min(len(pieces), MAX_PIECES)].append(row)
    vectors = np.empty((len(inputs), DIMENSIONS), np.float32)
    for length, rows in by_length.items():
        size = _BATCH_TOKENS // (length + 2)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            ids = [[_START, *encoder_ids(inputs[row][:length]).tolist(), _END] for row in batch]
            vectors[batch] = np.asarray(transformer().forward_batch(ids).last_hidden_state).mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
