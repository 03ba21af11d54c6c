"""How alike each two sentences of an article are: the edge weights of the `-ss` systems."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from newsprism.article import Article
from newsprism.credibility.vectors import sentence_vectors
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.research.similarity.base import PairSystem
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.workers import map_chunks

COSINE = "cosine"


def check_edge_source(given: str) -> None:
    if given != COSINE and not (given and Path(given).is_dir()):
        raise InputError(
            "This system weighs edges with a trained sentence-similarity system: add --set edges=ITS_FOLDER. "
            f"That reads every pair of sentences; --set edges={COSINE} is far cheaper."
        )


def edge_weights(documents: Sequence[list[str]], source: str, device: torch.device) -> list[Tensor]:
    if source == COSINE:
        matrices = (
            vectors.astype(np.float32)
            for vectors in map_chunks(partial(sentence_vectors, Model().encoder), documents, "Encoding")
        )
        return [torch.from_numpy(vectors @ vectors.T) for vectors in matrices]
    rater, weights = _rater(source).to(device), []
    with progress_bar("Weighing edges", len(documents)) as bar:
        for sentences in documents:
            a, b = torch.triu_indices(len(sentences), len(sentences), 1)
            pairs = [
                (Article(text=sentences[i]), Article(text=sentences[j])) for i, j in zip(a, b, strict=True)
            ]
            matrix = torch.ones(len(sentences), len(sentences))
            matrix[a, b] = matrix[b, a] = rater.similarity(pairs)
            weights.append(matrix)
            bar.update()
    return weights


@cache
def _rater(folder: str) -> PairSystem:
    return PairSystem.load(Path(folder))
