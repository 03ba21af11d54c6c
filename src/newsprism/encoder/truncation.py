"""Choose which pieces of a text the transformer reads."""

import numpy as np

from newsprism.encoder.pieces import piece_kinds, piece_surprisal

MAX_PIECES = 94
_COMMON_SURPRISAL = 9.5


def pieces_read(pieces: np.ndarray) -> np.ndarray:
    return pieces[positions_read(pieces)]


def positions_read(pieces: np.ndarray) -> np.ndarray:
    """A short text whole. Of a long one the opening, which reaches a third further without little words."""
    if len(pieces) <= MAX_PIECES:
        return np.arange(len(pieces))
    return telling(pieces[: 3 * MAX_PIECES])[:MAX_PIECES]


def telling(pieces: np.ndarray) -> np.ndarray:
    starts, digits = piece_kinds()[:, pieces]
    whole_words = starts & np.append(starts[1:], True)
    positions = np.flatnonzero(~whole_words | digits | (piece_surprisal()[pieces] >= _COMMON_SURPRISAL))
    return positions if len(positions) else np.arange(len(pieces))
