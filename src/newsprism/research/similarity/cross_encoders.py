"""Systems that read both texts of a pair in one pass."""

from collections.abc import Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from newsprism.research.backbones import TextBackbone
from newsprism.research.similarity.base import ArticlePair, PairSystem
from newsprism.research.system import Settings


class SentenceSimilarity(PairSystem):
    """BERT fine-tuned on STS-B, which weighs the edges of the `-ss` sentence graphs."""

    defaults: ClassVar[Settings] = {
        "backbone": "google-bert/bert-base-uncased",
        "max_tokens": 128,
        "train_embeddings": True,
        "epochs": 3,
        "optimiser": "adamw",
        "learning_rate": 5e-5,
        "weight_decay": 0.01,
        "warmup": 0.1,
        "validation_share": 0.05,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.text = TextBackbone(
            settings["backbone"], settings["max_tokens"], True, settings["train_embeddings"]
        )
        self.output = nn.Linear(self.text.width, 1)
        nn.init.normal_(self.output.weight, std=0.005)
        nn.init.constant_(self.output.bias, 0.5)

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[Any]:
        return self.text.tokenize([a.full_text for a, _ in inputs], [b.full_text for _, b in inputs])

    def length(self, item: Any) -> int:
        return len(item)

    def forward(self, items: Sequence[Tensor]) -> Tensor:
        return self.output(self.text.mean_vectors(items))[:, 0]
