"""The shipped checker: the sentence graph, joined in English by the phrase model."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_hexdigest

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
from newsprism.credibility.graph import WINDOW, SentenceGraph
from newsprism.credibility.phrases import PHRASE_LANGUAGE, PhraseModel
from newsprism.credibility.vectors import sentence_vectors
from newsprism.credibility.verdict import (
    LABELS,
    PARTIAL,
    TOO_SHORT,
    UNTESTED_LANGUAGE,
    WEAK_EVIDENCE,
    Verdict,
)
from newsprism.model import Model, until_refitted
from newsprism.runtime.jobs import Job
from newsprism.runtime.workers import Compute


def joined(graph_logits: np.ndarray, phrase_logits: np.ndarray) -> np.ndarray:
    """The two models' logits side by side, each centred."""
    parts = [logits - logits.mean(axis=-1, keepdims=True) for logits in (graph_logits, phrase_logits)]
    return np.concatenate(parts, axis=-1)


def suspicion(logits: np.ndarray) -> np.ndarray:
    """The probability of any class but trusted."""
    return 1 - softmax(logits)[..., 0]


class DefaultChecker:
    labels: Sequence[str] = LABELS

    def __init__(self, model: Model, compute: Compute = Compute()) -> None:
        self.model, self.compute = model, compute
        self.tensors, settings = model.load("credibility")
        self.graph, self.phrases = SentenceGraph(self.tensors), PhraseModel(self.tensors)
        self.thresholds: Mapping[str, Mapping[str, float]] = settings["thresholds"]

    def stream(self, articles: Sequence[Article], explain: bool = True) -> Iterator[Verdict]:
        work, version = partial(_check_chunk, self.model, explain), partial(verdict_version, self.model)
        description = "Checking" if explain else "Labelling"
        job = Job(description, work, version, partial(Model.prepare, self.model), self.compute, 150)
        with job.results(articles) as records:
            for row, article in enumerate(articles):
                yield Verdict.unpack(records[row], article)

    def attention(self, reading: Reading) -> np.ndarray:
        words = reading.words[windows(len(reading.sentences), WINDOW)[0]]
        [vectors], whole = sentence_vectors(self.model.encoder, [words]), np.arange(len(words))[None]
        _, [attention] = self.graph.forward(vectors, words, whole)
        return attention.mean(axis=0)

    def verdict(
        self, article: Article, reading: Reading, vectors: np.ndarray, explain: bool = True
    ) -> Verdict:
        judgement = self._judge(reading, vectors, explain)
        reason = None
        if is_too_short(reading):
            reason = TOO_SHORT
        elif article.partial:
            reason = PARTIAL
        elif not (thresholds := self.thresholds.get(reading.lang)):
            reason = UNTESTED_LANGUAGE
        elif thresholds["trust below"] < suspicion(judgement.logits) < thresholds["flag above"]:
            reason = WEAK_EVIDENCE
        return make_verdict(article, reading, self.labels, judgement, reason)

    def _judge(self, reading: Reading, vectors: np.ndarray, explain: bool) -> Judgement:
        if not (words := reading.words):
            return Judgement(np.zeros(len(LABELS)), np.empty((0, len(LABELS))))
        parts = windows(len(words), WINDOW)
        judged = [self.graph.judge(vectors[part], words[part], explain) for part in parts]
        graph = across_windows(judged, [part.stop - part.start for part in parts])
        if reading.lang != PHRASE_LANGUAGE:
            return graph
        phrases = self.phrases.judge(words)
        both = (
            joined(graph.logits, phrases.logits),
            joined(graph.without_each, phrases.without_each[: len(graph.without_each)]),
        )
        return Judgement(
            *(logits @ self.tensors["join.weights"] + self.tensors["join.bias"] for logits in both)
        )


default_checker = until_refitted(DefaultChecker)


@until_refitted
def verdict_version(model: Model) -> str:
    """A verdict is cheap to make again, so any change to the code behind it counts."""
    package = Path(__file__).parents[1]
    code = [
        file for part in ("credibility", "encoder", "text") for file in sorted(package.glob(f"{part}/*.py"))
    ]
    digest = xxh3_64_hexdigest(b"".join(map(Path.read_bytes, code)))
    return f"{model.digest('encoder', 'credibility')}-{digest}"


def _check_chunk(model: Model, explain: bool, articles: Sequence[Article], device: str) -> list[bytes]:
    checker, readings = default_checker(model, Compute()), [read(article) for article in articles]
    vectors = sentence_vectors(model.encoder, [reading.words for reading in readings], device)
    return [
        checker.verdict(*parts, explain).pack() for parts in zip(articles, readings, vectors, strict=True)
    ]
