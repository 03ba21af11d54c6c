"""What the systems that label articles share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from newsprism.article import Article
from newsprism.credibility.checker import (
    Judgement,
    Reading,
    across_windows,
    is_too_short,
    make_verdict,
    read,
    softmax,
    windows,
)
from newsprism.credibility.verdict import MIN_WORDS, PARTIAL, TOO_SHORT, WEAK_EVIDENCE, Verdict
from newsprism.errors import InputError
from newsprism.research.system import Settings, System
from newsprism.runtime.progress import progress_bar
from newsprism.training.metrics import macro_f1

_ARTICLES_AT_ONCE = 256


class Example(NamedTuple):
    input: list[str]
    """Its plain sentences."""
    label: str


class Document(NamedTuple):
    """One window of an article: word ids or a vector for each sentence, and maybe edge weights."""

    sentences: Sequence[Tensor]
    edges: Tensor | None = None

    def without(self, left_out: int) -> Document:
        kept = [i for i in range(len(self.sentences)) if i != left_out]
        return Document(
            [self.sentences[i] for i in kept], None if self.edges is None else self.edges[kept][:, kept]
        )


class Classifier(System):
    """Takes lists of sentences, and outputs a logit for each label.

    It trains on an article's first `window` sentences. It judges all of them, a window at a time.
    """

    defaults: ClassVar[Settings] = {"window": 64, "dropout": 0.2, "confidence": 0.8}
    metric_name = "macro F1"

    @property
    def labels(self) -> Sequence[str]:
        return self.learned["labels"]

    @classmethod
    def build_vocabulary(cls, examples: Sequence[Example], settings: Settings) -> dict[str, Any]:
        labels = Counter(example.label for example in examples)
        if len(labels) < 2:
            raise InputError(
                f"Training needs at least two labels, and the data has: {', '.join(labels) or 'none'}"
            )
        # A model trained on short texts may judge short texts.
        short = np.quantile(
            [sum(len(sentence.split()) for sentence in example.input) for example in examples], 0.05
        )
        return {"labels": sorted(labels), "min_words": int(min(MIN_WORDS, short))}

    def length(self, item: Document) -> int:
        return sum(map(len, item.sentences))

    def attention_of(self, items: Sequence[Document]) -> Tensor | None:
        """Batch x heads x attending x attended, for systems that have attention."""
        return None

    def _targets(self, examples: Sequence[Example]) -> Tensor:
        return torch.tensor([self.labels.index(example.label) for example in examples])

    def loss(self, outputs: Tensor, examples: Sequence[Example]) -> Tensor:
        return torch.nn.functional.cross_entropy(outputs, self._targets(examples).to(self.device))

    def metric(self, outputs: Tensor, examples: Sequence[Example]) -> float:
        return macro_f1(self._targets(examples).numpy(), outputs.argmax(1).numpy())

    @torch.no_grad()
    def attention(self, reading: Reading) -> np.ndarray | None:
        self.eval()
        first = windows(len(reading.sentences), self.settings["window"])[0]
        attention = self.attention_of(self.prepare([reading.words[first] or [""]]))
        return None if attention is None else attention[0].mean(dim=0).cpu().numpy()

    def stream(self, articles: Sequence[Article], explain: bool = True) -> Iterator[Verdict]:
        with progress_bar("Checking", len(articles)) as bar:
            for start in range(0, len(articles), _ARTICLES_AT_ONCE):
                chunk = articles[start : start + _ARTICLES_AT_ONCE]
                readings = [read(article) for article in chunk]
                for article, reading, judgement in zip(
                    chunk, readings, self._judge(readings, explain), strict=True
                ):
                    weak = (
                        WEAK_EVIDENCE
                        if softmax(judgement.logits).max() < self.settings["confidence"]
                        else None
                    )
                    reason = TOO_SHORT if is_too_short(reading, self.learned["min_words"]) else weak
                    yield make_verdict(
                        article, reading, self.labels, judgement, PARTIAL if article.partial else reason
                    )
                bar.update(len(chunk))

    def _judge(self, readings: Sequence[Reading], explain: bool) -> list[Judgement]:
        parts = [
            [words[window] or [""] for window in windows(len(words), self.settings["window"])]
            for words in (reading.words for reading in readings)
        ]
        documents = self.prepare([part for article in parts for part in article])
        judged = iter(
            Judgement(logits, self._without_each(document) if explain else np.empty((0, len(logits))))
            for document, logits in zip(documents, self.outputs(documents).numpy(), strict=True)
        )
        return [across_windows([next(judged) for _ in article], list(map(len, article))) for article in parts]

    def _without_each(self, document: Document) -> np.ndarray:
        if len(document.sentences) == 1:
            return np.zeros((1, len(self.labels)))
        return self.outputs([document.without(i) for i in range(len(document.sentences))]).numpy()
