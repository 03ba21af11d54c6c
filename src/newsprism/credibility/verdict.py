"""The result of checking an article."""

import json
from dataclasses import asdict, astuple, dataclass
from typing import Any

from newsprism.article import Article
from newsprism.runtime.results import brief

TRUSTED, UNSURE = "trusted", "unsure"
LABELS = (TRUSTED, "satire", "hoax", "propaganda")
MIN_WORDS = 50
ROW_COLUMNS = ("id", "label", "probabilities", "verdict", "reason", "lang", "title", "sentences")

TOO_SHORT = "the text is too short"
PARTIAL = "only a teaser or summary was available"
WEAK_EVIDENCE = "the evidence is weak"
UNTESTED_LANGUAGE = "the model has not been shown to work in this language"


@dataclass(frozen=True, slots=True)
class SentenceWeight:
    """The sentence is `text[start:end]`. Without it, the label's probability is lower by `weight`."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """How an article reads. It says nothing of whether the article is true."""

    article: Article
    lang: str
    label: str
    """The likeliest class. Act on `verdict` instead."""
    probabilities: dict[str, float]
    reason: str | None
    """Why the verdict is unsure."""
    sentences: tuple[SentenceWeight, ...]

    @property
    def verdict(self) -> str:
        return UNSURE if self.reason else self.label

    @property
    def flagged(self) -> bool:
        return self.verdict not in (TRUSTED, UNSURE)

    def __repr__(self) -> str:
        return brief(self, "article", "verdict")

    def to_dict(self) -> dict[str, Any]:
        findings = (self.label, self.probabilities, self.verdict, self.reason, self.lang)
        sentences = [asdict(sentence) for sentence in self.sentences]
        return dict(
            zip(ROW_COLUMNS, (self.article.id, *findings, self.article.title, sentences), strict=True)
        )

    def pack(self) -> bytes:
        """Everything but the article."""
        sentences = list(map(astuple, self.sentences))
        return json.dumps([self.lang, self.label, self.probabilities, self.reason, sentences]).encode()

    @classmethod
    def unpack(cls, packed: bytes, article: Article) -> Verdict:
        lang, label, probabilities, reason, sentences = json.loads(packed)
        return cls(article, lang, label, probabilities, reason, tuple(SentenceWeight(*s) for s in sentences))
