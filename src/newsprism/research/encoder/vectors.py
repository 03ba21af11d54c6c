"""Vectors that training aims at, and losses that several tasks share."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from newsprism.encoder.pieces import encoder_ids, piece_kinds, piece_surprisal
from newsprism.research.encoder.descent import batches
from newsprism.research.encoder.network import Network
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.workers import in_threads

SHARPNESS = 20


def read_vectors(network: Network, texts: Sequence[np.ndarray]) -> torch.Tensor:
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
    with progress_bar("Reading", len(texts), "texts") as bar:

        @torch.no_grad()
        def vectors(batch: slice) -> torch.Tensor:
            bar.update(len(order[batch]))
            return network([texts[row] for row in order[batch]]).vectors.half()

        found = torch.cat(list(in_threads(vectors, batches([len(texts[row]) for row in order]))))
    return found[np.argsort(order)]


def static_vectors(network: Network, texts: Sequence[np.ndarray], tuning: bool = False) -> torch.Tensor:
    """The mean of each text's rows of the table, in which rare pieces count for more."""
    pieces, slots = np.unique(np.concatenate(texts), return_inverse=True)
    rows = functional.normalize(
        network.rows(torch.from_numpy(encoder_ids(pieces)).long(), tuning) - network.centre
    )
    rows = rows * torch.from_numpy(np.clip(piece_surprisal()[pieces] - 6, 0.1, 7))[:, None]
    starts = torch.tensor([0, *map(len, texts[:-1])]).cumsum(0)
    return functional.normalize(functional.embedding_bag(torch.from_numpy(slots), rows, starts))


@torch.no_grad()
def all_static_vectors(network: Network, texts: Sequence[np.ndarray]) -> torch.Tensor:
    blocks = range(0, len(texts), 2048)
    return torch.cat([static_vectors(network, texts[start : start + 2048]).half() for start in blocks])


def distance(found: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    return 1 - (found * wanted).sum(dim=1).mean()


def ranking_loss(cosines: torch.Tensor, right: torch.Tensor, wrong: torch.Tensor) -> torch.Tensor:
    """Each right answer in a row should come before all the wrong ones."""
    rivals = (SHARPNESS * cosines).masked_fill(~wrong, -1e4).logsumexp(dim=1, keepdim=True)
    return functional.softplus(rivals - SHARPNESS * cosines)[right].sum() / right.sum().clamp(min=1)


def short_query(pieces: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One or two of a text's words, likelier the rarer."""
    words = np.cumsum(piece_kinds()[0, pieces])
    rarity = np.zeros(words[-1] + 1)
    np.maximum.at(rarity, words, piece_surprisal()[pieces] * ~piece_kinds()[1, pieces])
    chosen = np.argsort(-rarity - random.gumbel(size=len(rarity)))[: random.integers(1, 3)]
    return pieces[np.isin(words, chosen)][:10]
