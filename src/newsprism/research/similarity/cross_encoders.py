"""Regression on both texts read in one pass, on both images, or on all: the paper's 4a to 4c, and STS."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from newsprism.article import Article
from newsprism.research.backbones import TextBackbone
from newsprism.research.images import IMAGE_SETTINGS, ImageBackbone, find_images
from newsprism.research.similarity.base import FINE_TUNING, ArticlePair, PairSystem, distinct_articles
from newsprism.research.system import Settings

CLIP = "openai/clip-vit-base-patch32"
VIT = "google/vit-large-patch32-384"
WITH_IMAGES = IMAGE_SETTINGS | {"train_images": True}


class _Item(NamedTuple):
    tokens: Any
    images: Any


def with_metadata(article: Article) -> str:
    """The metadata goes first, where the limit on length does not cut it, and is kept short."""
    parts = (article.title, ", ".join(article.keywords)[:200], ", ".join(article.topics)[:200], article.text)
    return "\n".join(filter(None, parts))


class Regression(PairSystem):
    """A linear layer on whichever of the two backbones the variant has. A missing image is white."""

    defaults: ClassVar[Settings] = FINE_TUNING | {"epochs": 2, "learning_rate": 1e-5}

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.text, self.images = None, None
        if "backbone" in settings:
            self.text = TextBackbone(
                settings["backbone"], settings["max_tokens"], True, settings["train_embeddings"]
            )
        if "image_backbone" in settings:
            self.images = ImageBackbone(settings["image_backbone"], settings["train_images"])
        self.output = nn.Linear(
            (self.text.width if self.text else 0) + (2 * self.images.width if self.images else 0), 1
        )
        nn.init.normal_(self.output.weight, std=0.005)
        nn.init.constant_(self.output.bias, 0.5)

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[_Item]:
        tokens: list = [()] * len(inputs)
        images: list = [()] * len(inputs)
        if self.text:
            tokens = self.text.tokenize(
                [with_metadata(a) for a, _ in inputs], [with_metadata(b) for _, b in inputs]
            )
        if self.images:
            articles, rows = distinct_articles(inputs)
            prepared = self.images.prepare(find_images(articles, self.settings))
            images = [(prepared[a], prepared[b]) for a, b in rows]
        return list(map(_Item, tokens, images, strict=True))

    def length(self, item: _Item) -> int:
        return len(item.tokens)

    def forward(self, items: Sequence[_Item]) -> Tensor:
        parts = [self.text.mean_vectors([item.tokens for item in items])] if self.text else []
        if self.images:
            vectors = self.images([image for item in items for image in item.images])
            parts.append(nn.functional.normalize(vectors).reshape(len(items), -1))
        return self.output(torch.cat(parts, dim=1))[:, 0]


class CrossEncoder(Regression):
    defaults: ClassVar[Settings] = {"backbone": "FacebookAI/xlm-roberta-large", "max_tokens": 512}


class CrossEncoderClip(CrossEncoder):
    defaults: ClassVar[Settings] = WITH_IMAGES | {
        "backbone": "FacebookAI/xlm-roberta-base",
        "image_backbone": CLIP,
    }


class CrossEncoderVit(CrossEncoder):
    defaults: ClassVar[Settings] = WITH_IMAGES | {"image_backbone": VIT}


class SentenceSimilarity(Regression):
    """BERT fine-tuned on STS-B, which weighs the edges of the `-ss` sentence graphs."""

    defaults: ClassVar[Settings] = {
        "backbone": "google-bert/bert-base-uncased",
        "max_tokens": 128,
        "epochs": 3,
        "batch_size": 32,
        "learning_rate": 5e-5,
        "warmup": 0.1,
    }
