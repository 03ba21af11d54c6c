"""Word pieces: the tokenizer, and what is known of each piece out of context."""

import shutil
from pathlib import Path

import numpy as np
import regex
from sentencepiece import SentencePieceProcessor

from newsprism.encoder.source import PIECES_FILE, REVISION, model_files
from newsprism.runtime.cache import cached_folder, once

PIECE_COUNT = 250_000
SHAPES = 13

# A name may begin or end anywhere in these scripts, and after one of Arabic's attached words.
_IN_A_WORD = regex.compile(
    r"(?V1)[[\p{L}\p{M}\p{N}\u200c\u200d]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
)
_PREFIXES = ("▁و", "▁ب", "▁ل", "▁ف")


def pieces_folder() -> Path:
    return cached_folder(f"tokenizer-{REVISION[:12]}", _prepare)


def encoder_ids(piece_ids: np.ndarray) -> np.ndarray:
    """The model's rows for SentencePiece ids: it puts the unknown piece at 3 and shifts the rest by one."""
    return np.where(piece_ids == 0, 3, piece_ids + 1)


def _prepare(folder: Path) -> None:
    files = model_files()
    shutil.copyfile(files[PIECES_FILE], folder / PIECES_FILE)
    pieces, ids = SentencePieceProcessor(model_file=str(folder / PIECES_FILE)), list(range(PIECE_COUNT))
    np.save(folder / "surprisal.npy", -np.array(pieces.get_score(ids), np.float32))
    texts = pieces.id_to_piece(ids)
    kinds = [[not t[0].isalnum() for t in texts], [any(map(str.isdigit, t)) for t in texts]]
    np.save(folder / "kinds.npy", kinds)
    joints = [[bool(_IN_A_WORD.match(t[end])) and t not in _PREFIXES for t in texts] for end in (0, -1)]
    np.save(folder / "joints.npy", joints)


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
def piece_joints() -> np.ndarray:
    """Two rows: whether each piece can go on from the one before, and into the next, within one word."""
    return np.load(pieces_folder() / "joints.npy")


@once
def piece_shapes() -> np.ndarray:
    """For each of the model's rows, one of `SHAPES` numbers: the base model's table hardly shows capitals."""

    def shape(piece: str) -> int:
        letters = piece.lstrip("▁")
        tests = (len(letters) > 1 and letters.isupper(), letters[:1].isupper(), letters[:1].islower())
        tests += (letters[:1].isdigit(), letters[:1].isalpha(), True)  # type: ignore[assignment]
        return 2 * tests.index(True) + (letters != piece)

    own = map(shape, tokenizer().id_to_piece(list(range(3, PIECE_COUNT))))
    return np.array([*[SHAPES - 1] * 4, *own, *[SHAPES - 1] * 36])
