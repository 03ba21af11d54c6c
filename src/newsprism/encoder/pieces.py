"""Word pieces: the tokenizer, and what the base model knows of each piece out of context."""

import shutil
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from newsprism.encoder.source import PIECES_FILE, REVISION, WEIGHTS_FILE, model_files
from newsprism.runtime.cache import cached_folder, once

PIECE_COUNT = 250_000


def pieces_folder() -> Path:
    return cached_folder(f"pieces-{REVISION[:12]}", _prepare)


def encoder_ids(piece_ids: np.ndarray) -> np.ndarray:
    """The model's rows for SentencePiece ids: it puts the unknown piece at 3 and shifts the rest by one."""
    return np.where(piece_ids == 0, 3, piece_ids + 1)


def _prepare(folder: Path) -> None:
    from safetensors.numpy import load_file

    files = model_files()
    shutil.copyfile(files[PIECES_FILE], folder / PIECES_FILE)
    pieces, ids = SentencePieceProcessor(model_file=str(folder / PIECES_FILE)), list(range(PIECE_COUNT))
    np.save(folder / "surprisal.npy", -np.array(pieces.get_score(ids), np.float32))
    texts = pieces.id_to_piece(ids)
    np.save(
        folder / "kinds.npy", [[not t[0].isalnum() for t in texts], [any(map(str.isdigit, t)) for t in texts]]
    )
    table = load_file(files[WEIGHTS_FILE])["embeddings.word_embeddings.weight"][encoder_ids(np.array(ids))]
    table -= table.mean(axis=0, dtype=np.float64).astype(np.float32)
    table *= 127 / np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
    np.save(folder / "pieces.npy", np.rint(table, out=table).astype(np.int8))
    np.save(folder / "lengths.npy", np.linalg.norm(table, axis=1))


@once
def tokenizer() -> SentencePieceProcessor:
    """SentencePiece gives the same pieces as the model's `tokenizer.json`, nine times as fast."""
    return SentencePieceProcessor(model_file=str(pieces_folder() / PIECES_FILE))


def split_pieces(text: str) -> np.ndarray:
    return np.array(tokenizer().encode(text), np.int32)


@once
def piece_surprisal() -> np.ndarray:
    """Minus the log probability of each piece in the tokenizer's own multilingual corpus."""
    return np.load(pieces_folder() / "surprisal.npy")


@once
def piece_kinds() -> np.ndarray:
    """Two rows: whether each piece starts a word, and whether it has a digit."""
    return np.load(pieces_folder() / "kinds.npy")


@once
def _piece_table() -> tuple[np.ndarray, np.ndarray]:
    folder = pieces_folder()
    return np.asarray(np.load(folder / "pieces.npy", mmap_mode="r")), 1 / np.load(folder / "lengths.npy")


def base_vectors(ids: np.ndarray) -> np.ndarray:
    """Unit vectors from the base model's embedding table, in which translations lie close together."""
    table, scales = _piece_table()
    rows = table.take(ids, axis=0).astype(np.float32)
    rows *= scales.take(ids)[:, None]
    return rows
