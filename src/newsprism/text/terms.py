"""Bags of words, word pieces and character 4-grams, weighted by rarity and towards the top of the text."""

from collections.abc import Sequence

import numpy as np

from newsprism.text.sparse import SparseVector, count_bag
from newsprism.text.words import Lexicon, Word

_LEAD_WORDS = 60


def prominence(count: int, lead: float = _LEAD_WORDS) -> np.ndarray:
    """What an occurrence counts for at each position: news puts what matters first."""
    return 1 + 2 * np.exp(-np.arange(count) / lead)


def word_bag(words: Sequence[Word]) -> SparseVector:
    keys = np.array([word.key for word in words], np.uint32)
    return count_bag(keys, prominence(len(words)), np.array([word.rarity for word in words]))


def piece_bag(pieces: np.ndarray, lexicon: Lexicon) -> SparseVector:
    return count_bag(pieces, prominence(len(pieces), 1.6 * _LEAD_WORDS), lexicon.piece_rarity[pieces])


def gram_bag(words: Sequence[Word]) -> SparseVector:
    """4-grams of the transliterated words, which survive inflection and often translation."""
    letters = np.frombuffer("".join(f" {word.folded} " for word in words).encode(), np.uint8).astype(
        np.uint32
    )
    owner = np.repeat(np.arange(len(words)), [len(word.folded) + 2 for word in words])
    inside = owner[:-3] == owner[3:]
    keys = (letters[:-3] << 24 | letters[1:-2] << 16 | letters[2:-1] << 8 | letters[3:])[inside]
    owner = owner[:-3][inside]
    # A long word has more 4-grams, and should not count for that much more.
    rarity = np.array([word.rarity / max(len(word.folded), 4) ** 0.25 for word in words])
    return count_bag(keys, prominence(len(words))[owner], rarity[owner])


def shingles(words: Sequence[Word]) -> np.ndarray:
    """Sorted hashes of each run of three words, or of the whole where it is shorter."""
    keys = np.array([word.key for word in words] + [0] * (3 - len(words)), np.uint32)
    return np.unique(keys[:-2] * np.uint32(0x9E3779B1) + keys[1:-1] * np.uint32(0x85EBCA77) + keys[2:])
