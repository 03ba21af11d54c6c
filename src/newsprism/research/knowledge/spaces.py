"""The paper's feature spaces: graph embeddings, LSA, text statistics and SBERT models."""

import re
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import hstack
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from newsprism.article import Article
from newsprism.research.knowledge import EMBEDDINGS
from newsprism.research.knowledge.concepts import ENGLISH, ConceptMatcher, Concepts
from newsprism.research.knowledge.store import Embedding
from newsprism.research.system import Settings
from newsprism.text.language import language_of

_LSA_FEATURES = 5000
_LSA_DIMENSIONS = 512
_LSA_PARTS: dict[str, dict[str, Any]] = {
    "words": {"ngram_range": (1, 2)},
    "characters": {"analyzer": "char", "ngram_range": (2, 3)},
}
_PUNCTUATION = str.maketrans("", "", string.punctuation)


def text_statistics(text: str) -> list[float]:
    """The sixteen counts of Koloski et al. (2021)."""
    words = re.findall(r"\w+|[^\w\s]", text) or [""]
    lengths, capitalised = np.array([len(word) for word in words]), sum(word[:1].isupper() for word in words)
    of_words = [
        lengths.min(),
        lengths.max(),
        capitalised,
        len(words) - capitalised,
        lengths.mean(),
        lengths.std(),
    ]
    kinds = (str.isdigit, str.isalpha, str.isspace, string.punctuation.__contains__)
    counts = [*(sum(map(kind, text)) for kind in kinds), *map(text.count, "aeiou#")]
    return np.array([*of_words, *counts], float).tolist()


def leading_directions(table: Any, count: int) -> np.ndarray:
    """A truncated SVD's components, as columns."""
    return randomized_svd(table, min(count, *table.shape), n_iter=3, random_state=0)[2].T.astype(np.float32)


class Spaces:
    """Turns articles into vectors. What it fits goes into `learned` and `arrays`, which its system saves."""

    def __init__(
        self, settings: Settings, learned: dict[str, Any], arrays: dict[str, np.ndarray], native: bool
    ) -> None:
        self.settings, self.learned, self.arrays, self.native = settings, learned, arrays, native
        self.graph = Path(settings["graph"])

    def concepts(self, articles: Sequence[Article]) -> list[Concepts]:
        matcher = ConceptMatcher(self.graph)
        if not self.native:
            return [matcher.match(article.full_text) for article in articles]
        found = []
        for article in articles:
            concepts = matcher.match(article.full_text, lang := language_of(article.full_text, article.lang))
            if lang != ENGLISH:
                # Many names are spelled alike everywhere, and are recorded only in English.
                names = " , ".join(re.findall(r"[A-Z]\w+(?: [A-Z]\w+)+|\b[A-Z]{3,}\b", article.full_text))
                concepts = concepts.joined(matcher.match(names))
            found.append(concepts)
        return found

    def vectors(
        self, names: Sequence[str], articles: Sequence[Article], device: torch.device
    ) -> list[np.ndarray]:
        """For each space, a unit vector per article, or zeros. The first call fits LSA and the statistics."""
        texts = [article.full_text for article in articles]
        concepts = self.concepts(articles) if set(names) & set(EMBEDDINGS) else []
        tables = []
        for name in names:
            if name in EMBEDDINGS:
                embedding = Embedding(self.graph, name)
                tables.append(np.array([embedding.mean_vector(found.entities) for found in concepts]))
            elif name == "lsa":
                tables.append(self._lsa(texts))
            elif name == "statistics":
                tables.append(self._statistics(texts))
            else:
                from newsprism.research.backbones import TextBackbone

                backbone = TextBackbone(name, self.settings["max_tokens"], trainable=False).to(device)
                tables.append(backbone.encode(texts, self.settings["bfloat16"]).numpy())
        return [normalize(table).astype(np.float32) for table in tables]

    def _statistics(self, texts: Sequence[str]) -> np.ndarray:
        table = np.array([text_statistics(text) for text in texts])
        mean, spread = self.arrays.setdefault(
            "statistics", np.stack([table.mean(axis=0), table.std(axis=0) + 1e-9])
        )
        return (table - mean) / spread

    def _lsa(self, texts: Sequence[str]) -> np.ndarray:
        split = (text.translate(_PUNCTUATION).lower().split() for text in texts)
        plain = [" ".join(word for word in words if word not in ENGLISH_STOP_WORDS) for words in split]
        parts = []
        for part, options in _LSA_PARTS.items():
            counter = CountVectorizer(
                max_features=_LSA_FEATURES, vocabulary=self.learned.get(part), **options
            )
            counts = counter.fit_transform(plain)
            self.learned[part] = counter.get_feature_names_out().tolist()
            rarity = 1 + np.log(
                (1 + len(plain)) / (1 + np.bincount(counts.indices, minlength=counts.shape[1]))
            )
            parts.append(normalize(counts.multiply(self.arrays.setdefault(f"lsa {part}", rarity))))
        table = normalize(hstack(parts, format="csr")).astype(np.float32)
        if "lsa" not in self.arrays:
            self.arrays["lsa"] = leading_directions(table, _LSA_DIMENSIONS)
        return table @ self.arrays["lsa"]
