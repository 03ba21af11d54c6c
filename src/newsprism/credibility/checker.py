"""What the default and the papers' systems share: from an article to a verdict with measured weights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from newsprism.article import Article
from newsprism.credibility.reading import PlainSentence, plain_language, plain_sentences
from newsprism.credibility.verdict import MIN_WORDS, TOO_SHORT, SentenceWeight, Verdict
from newsprism.text.words import tokens


class Reading(NamedTuple):
    lang: str
    sentences: list[PlainSentence]

    @property
    def words(self) -> list[str]:
        return [sentence.words for sentence in self.sentences]


class Judgement(NamedTuple):
    logits: np.ndarray  # classes
    without_each: np.ndarray  # sentences x classes: the logits with that sentence left out


class Checker(Protocol):
    labels: Sequence[str]

    def stream(self, articles: Sequence[Article], explain: bool = True) -> Iterator[Verdict]: ...

    def attention(self, reading: Reading) -> np.ndarray | None:
        """How much each sentence of the first window attends to each other, where the model has attention."""


def read(article: Article) -> Reading:
    """Only the text is read, or the title of an article that has nothing else."""
    text = article.text if article.text.strip() else article.title
    lang = plain_language(text, article.lang)
    return Reading(lang, plain_sentences(text, lang))


def windows(count: int, size: int) -> list[slice]:
    """Runs of at most `size` sentences, as even as can be. No sentences make one empty run."""
    parts = max(1, -(-count // size))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def across_windows(judgements: Sequence[Judgement], sizes: Sequence[int]) -> Judgement:
    """The mean of the windows' logits, each counting by its number of sentences."""
    if len(judgements) == 1:
        return judgements[0]
    total = np.array(sizes) @ np.stack([judgement.logits for judgement in judgements])
    without_each = [
        total - size * judgement.logits + (size - 1) * judgement.without_each
        for size, judgement in zip(sizes, judgements, strict=True)
    ]
    return Judgement(total / sum(sizes), np.concatenate(without_each) / (sum(sizes) - 1))


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True, initial=-np.inf))
    return odds / odds.sum(axis=-1, keepdims=True)


def is_too_short(reading: Reading, least: int = MIN_WORDS) -> bool:
    return len(tokens(" ".join(reading.words[:least]))) < least


def make_verdict(
    article: Article, reading: Reading, labels: Sequence[str], judgement: Judgement, reason: str | None
) -> Verdict:
    probabilities = softmax(judgement.logits.astype(np.float64))
    best = int(probabilities.argmax())
    effects = probabilities[best] - softmax(judgement.without_each.astype(np.float64))[:, best]
    weighed = zip(reading.sentences if article.text.strip() else [], effects.tolist(), strict=False)
    return Verdict(
        article,
        reading.lang,
        labels[best],
        dict(zip(labels, probabilities.round(6).tolist(), strict=True)),
        reason if reading.sentences else TOO_SHORT,
        tuple(SentenceWeight(s.start, s.end, float(f"{effect:.4g}")) for s, effect in weighed),
    )
