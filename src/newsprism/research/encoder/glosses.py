"""Stand-ins for the languages that have no training text."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from newsprism.encoder.pieces import PIECE_COUNT, tokenizer
from newsprism.encoder.protocol import Encoder

_GLOSSED_PIECES = 24_000
_PIECES_PER_GLOSSARY = 12_000
_MIN_SCRIPT_PIECES = 1200
_MIN_GLOSS_COSINE = 0.28


class Glosser:
    """Rewrites a text piece by piece in another script or language, by nearness in the embedding table."""

    def __init__(self, texts: Sequence[np.ndarray], encoder: Encoder) -> None:
        counts = np.bincount(np.concatenate(texts))
        sources = np.argsort(-counts, kind="stable")[:_GLOSSED_PIECES]
        vectors = torch.from_numpy(encoder.piece_vectors(sources))
        self.glossaries = []
        for targets in _vocabularies():
            table = torch.from_numpy(encoder.piece_vectors(targets))
            best = [(block @ table.T).max(dim=1) for block in vectors.split(512)]
            cosines, nearest = (torch.cat(parts).numpy() for parts in zip(*best, strict=True))
            glossary = np.arange(PIECE_COUNT, dtype=np.int32)
            glossary[sources] = np.where(cosines >= _MIN_GLOSS_COSINE, targets[nearest], sources)
            self.glossaries.append(glossary)

    def __call__(self, pieces: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
        """The text glossed, `share` of the time."""
        if random.random() >= share:
            return pieces
        return self.glossaries[random.integers(len(self.glossaries))][pieces]


def _vocabularies() -> list[np.ndarray]:
    """The pieces of each script. A large script is dealt into several, which stand in for its languages."""
    scripts = defaultdict(list)
    for piece, text in enumerate(tokenizer().id_to_piece(list(range(PIECE_COUNT)))):
        if text[-1].isalpha():
            scripts[unicodedata.name(text[-1], "?").split()[0]].append(piece)
    unknown = ("BENGALI", "TAMIL", "TELUGU", "KANNADA", "MALAYALAM", "SINHALA", "ETHIOPIC", "ORIYA", "LAO")
    return [
        np.array(pieces[start::parts])
        for script, pieces in scripts.items()
        if len(pieces) >= _MIN_SCRIPT_PIECES and script not in (*unknown, "KHMER", "GURMUKHI")
        for parts in [max(1, round(len(pieces) / _PIECES_PER_GLOSSARY))]
        for start in range(parts)
    ]
