"""Systems that look at the articles' images: the paper's 2a to 2d, and one that learns when to trust them."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from newsprism.catalogue.selection import Running, rate, rater_for
from newsprism.research.images import IMAGE_SETTINGS, ImageBackbone, find_images
from newsprism.research.similarity.base import ArticlePair, PairSystem, distinct_articles
from newsprism.research.similarity.cross_encoders import CLIP, VIT, WITH_IMAGES, Regression
from newsprism.research.system import Settings


class ImageCosine(PairSystem):
    defaults: ClassVar[Settings] = IMAGE_SETTINGS | {"image_backbone": CLIP}

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.images = ImageBackbone(settings["image_backbone"], trainable=False)

    def image_vectors(self, pairs: Sequence[ArticlePair]) -> tuple[Tensor, Tensor]:
        """For each pair and side, a vector, and whether there is an image behind it."""
        articles, rows = distinct_articles(pairs)
        paths = find_images(articles, self.settings)
        present, sides = torch.tensor([bool(path) for path in paths]), torch.from_numpy(rows)
        return self.images.encode(paths)[sides], present[sides]

    def forward(self, items: Sequence[Tensor]) -> Tensor:
        return torch.stack(list(items))


class Clip(ImageCosine):
    """The cosine of the two images, or 0.5 if one is missing."""

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[Tensor]:
        vectors, present = self.image_vectors(inputs)
        return list(
            torch.where(present.all(dim=1), torch.cosine_similarity(vectors[:, 0], vectors[:, 1]), 0.5)
        )


class ClipCross(ImageCosine):
    """The mean of the cosines between one article's text and image and the other's, as far as they exist."""

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[Tensor]:
        articles, rows = distinct_articles(inputs)
        texts = self.images.encode_texts([article.full_text for article in articles])[torch.from_numpy(rows)]
        images, present = self.image_vectors(inputs)
        views = nn.functional.normalize(torch.stack([texts, images], dim=2), dim=3)
        exists = torch.stack([torch.ones_like(present), present], dim=2)
        counted = exists[:, 0, :, None] & exists[:, 1, None, :]
        return list((views[:, 0] @ views[:, 1].mT * counted).sum(dim=(1, 2)) / counted.sum(dim=(1, 2)))


class ClipRegression(Regression):
    defaults: ClassVar[Settings] = WITH_IMAGES | {"image_backbone": CLIP}


class VitRegression(Regression):
    defaults: ClassVar[Settings] = WITH_IMAGES | {"image_backbone": VIT}


class AdaptiveImages(ImageCosine):
    """Mixes a text system's score with the images' cosine, by a gate that a missing image shuts."""

    defaults: ClassVar[Settings] = {
        "text": "default",
        "epochs": 40,
        "learning_rate": 0.02,
        "validation_share": 0.2,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.gate = nn.Linear(3, 1)
        self.image_score = nn.Linear(1, 1)
        # Training starts from the text alone.
        for parameter, value in zip(
            (*self.gate.parameters(), *self.image_score.parameters()), (0, -3, 4, -2), strict=True
        ):
            nn.init.constant_(parameter, value)

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[Tensor]:
        scores = rate(rater_for(self.settings["text"], Running(str(self.device))), inputs)
        vectors, present = self.image_vectors(inputs)
        text = torch.tensor([each.similarity for each in scores])
        return list(
            torch.stack(
                [text, torch.cosine_similarity(vectors[:, 0], vectors[:, 1]), present.all(dim=1)], dim=1
            )
        )

    def forward(self, items: Sequence[Tensor]) -> Tensor:
        text, cosine, both = torch.stack(list(items)).to(self.device).T
        doubt = 4 * text * (1 - text)
        trust = both * self.gate(torch.stack([cosine, cosine**2, doubt], dim=1))[:, 0].sigmoid()
        return (1 - trust) * text + trust * self.image_score(cosine[:, None])[:, 0].sigmoid()
