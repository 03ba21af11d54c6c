"""What the systems that rate pairs share."""

from collections.abc import Sequence

import torch
from torch import Tensor

from newsprism.article import Article
from newsprism.fitting.data import RatedPair
from newsprism.fitting.metrics import pearson
from newsprism.research.system import System
from newsprism.similarity.scorer import LEAST_ALIKE, MOST_ALIKE

ArticlePair = tuple[Article, Article]


def similarities(examples: Sequence[RatedPair]) -> Tensor:
    """Overall on the scale that systems output: 0 for unrelated, 1 for the same."""
    overall = torch.tensor([example.ratings["Overall"] for example in examples])
    return (LEAST_ALIKE - overall) / (LEAST_ALIKE - MOST_ALIKE)


class PairSystem(System):
    """Takes pairs of articles, and outputs one similarity for each."""

    def loss(self, outputs: Tensor, examples: Sequence[RatedPair]) -> Tensor:
        return torch.nn.functional.mse_loss(outputs, similarities(examples).to(outputs.device))

    def merit(self, outputs: Tensor, examples: Sequence[RatedPair]) -> float:
        return pearson(outputs.numpy(), similarities(examples).numpy())

    def similarity(self, pairs: Sequence[ArticlePair]) -> Tensor:
        return self.outputs(self.prepare(pairs)).clamp(0, 1) if pairs else torch.empty(0)

    def overall(self, pairs: Sequence[ArticlePair]) -> list[float]:
        """Overall for each pair, whichever of its articles comes first."""
        ordered = [(a, b) if a.fingerprint <= b.fingerprint else (b, a) for a, b in pairs]
        ratings = LEAST_ALIKE - (LEAST_ALIKE - MOST_ALIKE) * self.similarity(ordered)
        return [round(rating, 4) for rating in ratings.tolist()]
