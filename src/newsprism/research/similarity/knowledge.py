"""Systems over knowledge-graph, LSA and SBERT spaces: the paper's 3a and 3b, and one without translation."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from sklearn.tree import DecisionTreeRegressor
from torch import Tensor, nn

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.research.knowledge import EMBEDDINGS
from newsprism.research.knowledge.spaces import Spaces, leading_directions
from newsprism.research.similarity.base import ArticlePair, PairSystem, distinct_articles, similarities
from newsprism.research.similarity.translated import Translating
from newsprism.research.system import Settings
from newsprism.runtime.progress import log
from newsprism.training.data import RatedPair

_DISTILBERT = "sentence-transformers/distilbert-base-nli-mean-tokens"
_XLM_R = "sentence-transformers/xlm-r-bert-base-nli-stsb-mean-tokens"
_ROBERTA = "sentence-transformers/roberta-large-nli-stsb-mean-tokens"
_MOST_SPACES = 16
_SUBSETS_AT_ONCE = 512


def joint_cosines(products: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """The cosine of concatenated spaces, for each pair and subset, from each space's a·b, a·a and b·b."""
    ab, aa, bb = products @ subsets.T
    return ab / np.sqrt(np.maximum(aa * bb, 1e-12))


def best_subset(products: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Which spaces, together, correlate best with `gold`. Every combination is tried."""
    count = products.shape[2]
    subsets = (np.arange(1, 2**count)[:, None] >> np.arange(count) & 1).astype(np.float32)
    metrics = []
    for start in range(0, len(subsets), _SUBSETS_AT_ONCE):
        cosines = joint_cosines(products, subsets[start : start + _SUBSETS_AT_ONCE])
        metrics.append((gold - gold.mean()) @ cosines / np.maximum(cosines.std(axis=0), 1e-6))
    return subsets[np.concatenate(metrics).argmax()].astype(bool)


class SpaceSystem(PairSystem):
    defaults: ClassVar[Settings] = {"graph": "", "max_tokens": 128}
    native = False

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.spaces = Spaces(settings, learned, self.arrays, self.native)

    @classmethod
    def configure(cls, overrides: Mapping[str, Any]) -> Settings:
        settings = super().configure(overrides)
        if not 0 < len(settings["spaces"]) <= _MOST_SPACES:
            raise InputError(f"spaces must list from 1 to {_MOST_SPACES} spaces")
        if set(settings["spaces"]) & set(EMBEDDINGS) and not Path(settings["graph"]).is_absolute():
            raise InputError("This system needs a folder made by `newsprism graph`: add --set graph=FOLDER.")
        return settings

    def concepts(self, articles: Sequence[Article]) -> list[list[str]] | None:
        return (
            [found.names() for found in self.spaces.concepts(self.readable(articles))]
            if self.settings["graph"]
            else None
        )

    def _tables(
        self, names: Sequence[str], pairs: Sequence[ArticlePair]
    ) -> tuple[list[np.ndarray], np.ndarray]:
        articles, rows = distinct_articles(pairs)
        return self.spaces.vectors(names, self.readable(articles), self.device), rows


class SpaceSimilarity(SpaceSystem):
    """The cosine in the best combination of spaces, cut at fitted thresholds."""

    defaults: ClassVar[Settings] = {"levels": 8, "validation_share": 0.0}

    def _products(self, names: Sequence[str], pairs: Sequence[ArticlePair]) -> np.ndarray:
        tables, rows = self._tables(names, pairs)
        sides = ((0, 1), (0, 0), (1, 1))
        return np.stack(
            [[(table[rows[:, i]] * table[rows[:, j]]).sum(axis=1) for i, j in sides] for table in tables],
            axis=2,
        )

    def learn(self, examples: Sequence[RatedPair]) -> None:
        products = self._products(self.settings["spaces"], [example.input for example in examples])
        gold = similarities(examples).numpy()
        chosen = best_subset(products, gold)
        self.learned["chosen"] = [
            name for name, kept in zip(self.settings["spaces"], chosen, strict=True) if kept
        ]
        log.info("The best spaces: %s", ", ".join(self.learned["chosen"]))
        cosines = joint_cosines(products, chosen[None].astype(np.float32))
        steps = DecisionTreeRegressor(max_leaf_nodes=max(self.settings["levels"], 2), monotonic_cst=[1]).fit(
            cosines, gold
        )
        cuts = np.sort(steps.tree_.threshold[steps.tree_.feature == 0])
        inside = (np.r_[-1, cuts] + np.r_[cuts, 1]) / 2
        self.learned |= {"thresholds": cuts.tolist(), "levels": steps.predict(inside[:, None]).tolist()}

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[float]:
        chosen = self.learned["chosen"]
        all_of_them = np.ones((1, len(chosen)), np.float32)
        return joint_cosines(self._products(chosen, inputs), all_of_them)[:, 0].tolist()

    def forward(self, items: Sequence[float]) -> Tensor:
        return torch.tensor(self.learned["levels"])[np.searchsorted(self.learned["thresholds"], items)]


class KgSimilarity(Translating, SpaceSimilarity):
    defaults: ClassVar[Settings] = {"spaces": [*EMBEDDINGS, "lsa", _DISTILBERT, _XLM_R, _ROBERTA]}


class KgNative(SpaceSimilarity):
    """Links concepts in each article's own language. Entities have no language, so nothing is translated."""

    defaults: ClassVar[Settings] = {
        "spaces": [*EMBEDDINGS, "lsa", "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"]
    }
    native = True


class KgRegression(Translating, SpaceSystem):
    """An SVD of all the spaces, then a feed-forward network on the pair."""

    defaults: ClassVar[Settings] = {
        "spaces": [*EMBEDDINGS, "lsa", _DISTILBERT],
        "latent": 256,
        "hidden": 128,
        "dropout": 0.3,
        "epochs": 20,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.network = nn.Sequential(
            nn.Linear(2 * settings["latent"], settings["hidden"]),
            nn.SELU(),
            nn.Dropout(settings["dropout"]),
            nn.Linear(settings["hidden"], 1),
        )

    def prepare(self, inputs: Sequence[ArticlePair]) -> list[Tensor]:
        """The first call, which training makes, also fits the SVD."""
        tables, rows = self._tables(self.settings["spaces"], inputs)
        joined, latent = np.hstack(tables), self.settings["latent"]
        if "directions" not in self.arrays:
            self.arrays["centre"] = joined.mean(axis=0)
            directions = leading_directions(joined - self.arrays["centre"], latent)
            self.arrays["directions"] = np.pad(directions, ((0, 0), (0, latent - directions.shape[1])))
        points = nn.functional.normalize(
            torch.from_numpy((joined - self.arrays["centre"]) @ self.arrays["directions"])
        )
        a, b = points[rows[:, 0]], points[rows[:, 1]]
        return list(torch.cat([(a - b).abs(), latent**0.5 * a * b], dim=1))

    def forward(self, items: Sequence[Tensor]) -> Tensor:
        return self.network(torch.stack(list(items)).to(self.device))[:, 0]
