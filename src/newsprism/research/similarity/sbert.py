"""The cosine of two sentence-transformer vectors: the paper's 1a to 1d."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor

from newsprism.article import Article
from newsprism.research.backbones import TextBackbone
from newsprism.research.similarity.base import FINE_TUNING, ArticlePair, PairSystem, distinct_articles
from newsprism.research.similarity.translated import Translating
from newsprism.research.system import Settings

_ENGLISH = {"backbone": "sentence-transformers/all-mpnet-base-v2", "max_tokens": 384}


def title_and_text(article: Article) -> str:
    return f"{article.title} {article.text}".strip()


class Sbert(PairSystem):
    defaults: ClassVar[Settings] = {
        "backbone": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
        "max_tokens": 128,
    }
    tuned = False

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.text = TextBackbone(
            settings["backbone"], settings["max_tokens"], self.tuned, settings.get("train_embeddings", False)
        )

    def _texts(self, pairs: Sequence[ArticlePair]) -> tuple[list[str], Any]:
        articles, rows = distinct_articles(pairs)
        return [title_and_text(article) for article in self.readable(articles)], rows

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[tuple[Tensor, Tensor]]:
        texts, rows = self._texts(inputs)
        tokens = self.text.tokenize(texts)
        return [(tokens[a], tokens[b]) for a, b in rows]

    def length(self, item: tuple[Tensor, Tensor]) -> int:
        return max(map(len, item))

    def forward(self, items: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        vectors = self.text.mean_vectors([side for item in items for side in item]).float()
        return torch.cosine_similarity(vectors[0::2], vectors[1::2])

    def predict(self, pairs: Sequence[ArticlePair]) -> Tensor:
        """Outside training, an article in many pairs is encoded once."""
        texts, rows = self._texts(pairs)
        vectors = self.text.encode(texts, self.settings["bfloat16"])
        return torch.cosine_similarity(vectors[rows[:, 0]], vectors[rows[:, 1]])


class SbertTranslated(Translating, Sbert):
    defaults: ClassVar[Settings] = _ENGLISH


class SbertTuned(Sbert):
    """The paper used the library's defaults, which these are."""

    defaults: ClassVar[Settings] = FINE_TUNING | {"epochs": 1, "learning_rate": 2e-5, "warmup": 0.1}
    tuned = True


class SbertTranslatedTuned(Translating, SbertTuned):
    defaults: ClassVar[Settings] = _ENGLISH
