"""Word pieces: the tokenizer, and what the base model knows of each piece out of context."""

import numpy as np
from sentencepiece import SentencePieceProcessor

from newsprism.cache import once
from newsprism.encoder.prepare import prepared_folder
from newsprism.encoder.source import PIECES_FILE

PIECE_COUNT = 250_000


@once
def tokenizer() -> SentencePieceProcessor:
    """SentencePiece gives the same pieces as the model's `tokenizer.json`, nine times as fast."""
    return SentencePieceProcessor(model_file=str(prepared_folder() / PIECES_FILE))


def split_pieces(text: str) -> np.ndarray:
    return np.array(tokenizer().encode(text), np.int32)


@once
def piece_surprisal() -> np.ndarray:
    """Minus the log probability of each piece in the tokenizer's own multilingual corpus."""
    return np.load(prepared_folder() / "surprisal.npy")


@once
def _piece_table() -> np.ndarray:
    return np.asarray(np.load(prepared_folder() / "pieces.npy", mmap_mode="r"))


def piece_vectors(ids: np.ndarray) -> np.ndarray:
    """Unit vectors from the embedding table, in which translations lie close together."""
    rows = _piece_table()[ids].astype(np.float32)
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
