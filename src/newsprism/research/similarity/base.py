"""What the systems that rate pairs share."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from newsprism.article import Article
from newsprism.research.system import Settings, System
from newsprism.similarity.scorer import LEAST_ALIKE, MOST_ALIKE, Scores
from newsprism.training.data import RatedPair
from newsprism.training.metrics import pearson

ArticlePair = tuple[Article, Article]

FINE_TUNING: Settings = {
    "optimiser": "adamw",
    "weight_decay": 0.01,
    "batch_size": 16,
    "validation_share": 0.05,
    "train_embeddings": True,
}


def distinct_articles(pairs: Sequence[ArticlePair]) -> tuple[list[Article], np.ndarray]:
    """Each article once, and for each pair the numbers of its two."""
    numbers: dict[Article, int] = {}
    rows = [[numbers.setdefault(article, len(numbers)) for article in pair] for pair in pairs]
    return list(numbers), np.array(rows)


def similarities(examples: Sequence[RatedPair]) -> Tensor:
    """Overall on the scale that systems output: 0 for unrelated, 1 for the same."""
    overall = torch.tensor([example.ratings["Overall"] for example in examples])
    return (LEAST_ALIKE - overall) / (LEAST_ALIKE - MOST_ALIKE)


class PairSystem(System):
    """Takes pairs of articles, and outputs one similarity for each."""

    metric_name = "r"

    def loss(self, outputs: Tensor, examples: Sequence[RatedPair]) -> Tensor:
        return torch.nn.functional.mse_loss(outputs, similarities(examples).to(outputs.device))

    def metric(self, outputs: Tensor, examples: Sequence[RatedPair]) -> float:
        return pearson(outputs.numpy(), similarities(examples).numpy())

    def readable(self, articles: Sequence[Article]) -> Sequence[Article]:
        """The articles as the system wants them, such as translated."""
        return articles

    def concepts(self, articles: Sequence[Article]) -> list[list[str]] | None:
        return None

    def predict(self, pairs: Sequence[ArticlePair]) -> Tensor:
        return self.outputs(self.prepare(pairs))

    def similarity(self, pairs: Sequence[ArticlePair]) -> Tensor:
        return self.predict(pairs).clamp(0, 1) if pairs else torch.empty(0)

    def rate_rows(self, pairs: Sequence[tuple[int, int]], articles: Sequence[Article]) -> list[Scores]:
        return self.rate([(articles[a], articles[b]) for a, b in pairs])

    def rate(self, pairs: Sequence[ArticlePair]) -> list[Scores]:
        """Overall for each pair, whichever of its articles comes first. The other dimensions stay empty."""
        ordered = [(a, b) if (a.fingerprint, a.id) <= (b.fingerprint, b.id) else (b, a) for a, b in pairs]
        ratings = LEAST_ALIKE - (LEAST_ALIKE - MOST_ALIKE) * self.similarity(ordered)
        return [
            Scores(a.id, b.id, round(rating, 4))
            for (a, b), rating in zip(pairs, ratings.tolist(), strict=True)
        ]
