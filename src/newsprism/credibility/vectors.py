"""Sentence vectors. With NEWSPRISM_VECTORS set to a folder, they are kept there for later runs."""

import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.protocol import Encoder
from newsprism.encoder.vectors import encode
from newsprism.runtime.cache import once
from newsprism.runtime.settings import settings


class _Store:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self.folder, self.encoder = folder, encoder
        self.known: dict[int, np.ndarray] = {}
        folder.mkdir(parents=True, exist_ok=True)
        for shard in folder.glob("*.npz"):
            with np.load(shard, allow_pickle=False) as stored:
                self.known.update(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def vectors(self, sentences: Sequence[str], device: str) -> np.ndarray:
        keys = [xxh3_64_intdigest(sentence.encode()) for sentence in sentences]
        if new := {
            key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in self.known
        }:
            vectors = _encode(self.encoder, list(new.values()), device)
            draft = self.folder / f"{uuid.uuid4().hex}.partial"
            with draft.open("wb") as stream:
                np.savez(stream, keys=np.array(list(new), np.uint64), vectors=vectors)
            draft.rename(draft.with_suffix(".npz"))
            self.known.update(zip(new, vectors, strict=True))
        return np.array([self.known[key] for key in keys], np.float16).reshape(-1, self.encoder.width)


_store = once(_Store)


def _encode(encoder: Encoder, sentences: Sequence[str], device: str) -> np.ndarray:
    rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(sentences))}
    vectors = encode(encoder, [split_pieces(sentence) for sentence in rows], device).astype(np.float16)
    return vectors[[rows[sentence] for sentence in sentences]]


def sentence_vectors(
    encoder: Encoder, documents: Sequence[Sequence[str]], device: str = "cpu"
) -> list[np.ndarray]:
    """A half-precision matrix for each list of sentences. Many documents at once make fuller batches."""
    sentences = [sentence for document in documents for sentence in document]
    if folder := settings().vectors:
        store = _store(folder / f"encoder-{encoder.version}", encoder)
        vectors = store.vectors(sentences, device)
    else:
        vectors = _encode(encoder, sentences, device)
    return np.split(vectors, np.cumsum([len(document) for document in documents]))[:-1]
