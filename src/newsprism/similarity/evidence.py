"""Why two articles are alike or not: the sentences that match, and the facts they share or do not."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.vectors import encode
from newsprism.model import Model
from newsprism.runtime.results import Tabular, brief
from newsprism.runtime.workers import map_chunks
from newsprism.similarity.scorer import Scores
from newsprism.text.doc import Doc
from newsprism.text.mentions import Term, entity_terms, number_terms
from newsprism.text.names import sound_of
from newsprism.text.sentences import sentence_spans
from newsprism.text.times import find_times

_MIN_MEANING = 0.6
_MIN_CHARACTERS = 8
_BLOCK = 1024


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence: `text` is the article's `field`, sliced from `start` to `end`."""

    field: Literal["title", "text"]
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Match:
    a: Passage
    b: Passage
    similarity: float


@dataclass(frozen=True, slots=True)
class Overlap:
    shared: tuple[str, ...]
    only_a: tuple[str, ...]
    only_b: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Comparison(Tabular):
    """Two articles' scores, with the evidence for them. The closest sentences come first."""

    a: Article
    b: Article
    languages: tuple[str, str]
    scores: Scores
    matches: tuple[Match, ...]
    names: Overlap
    places: Overlap
    numbers: Overlap

    def __repr__(self) -> str:
        return brief(self, "a", "b", "scores")

    def to_dict(self) -> dict[str, Any]:
        overlaps = {name: asdict(getattr(self, name)) for name in ("names", "places", "numbers")}
        matches = [asdict(match) for match in self.matches]
        return {**self.scores.to_dict(), "languages": self.languages, "matches": matches, **overlaps}


def explain(a: Doc, b: Doc, scores: Scores, model: Model) -> Comparison:
    """Both have been tagged whole. A score that one of them gives nothing to go by is left out."""
    languages, terms = (a.lang, b.lang), (entity_terms(a), entity_terms(b))
    names, places = (
        [[one for one in own if (one.type == "place") == wanted] for own in terms] for wanted in (False, True)
    )
    names = [[*names[0], *_untagged(names[1], names[0], a)], [*names[1], *_untagged(names[0], names[1], b)]]
    dated = all(
        doc.article.published or any(len(bag.keys) for bag in find_times(doc.words, doc.numbers, doc.lang))
        for doc in (a, b)
    )
    founded = {"time": dated, "geography": all(places), "entities": all(terms)}
    return Comparison(
        a.article,
        b.article,
        languages,
        replace(scores, **{name: None for name, given in founded.items() if not given}),  # type: ignore[arg-type]
        _matches(a.article, b.article, languages, model),
        *(_overlap(ours, theirs, languages) for ours, theirs in (names, places, map(number_terms, (a, b)))),
    )


def _untagged(theirs: list[Term], own: list[Term], doc: Doc) -> list[Term]:
    """The other text's names that this one has too, though the tagger missed them here."""
    sounds = (
        sound_of(word.text, doc.lang) * (word.capitalised or not word.cased) for word in doc.words.words
    )
    text, known = f"-{'-'.join(sounds)}-", {term.key for term in own}
    return [term for term in theirs if term.key not in known and f"-{term.key.partition(':')[2]}-" in text]


def _overlap(a: list[Term], b: list[Term], languages: tuple[str, str]) -> Overlap:
    """A name is shared even if the tagger gave it another type."""
    ours, theirs = (
        {term.key.rpartition(":")[2]: term.label(lang) for term in terms}
        for terms, lang in zip((a, b), languages, strict=True)
    )
    shared = (
        max(name, theirs[key], key=lambda one: " " in one) for key, name in ours.items() if key in theirs
    )
    only_a, only_b = (
        [name for key, name in own.items() if key not in other]
        for own, other in ((ours, theirs), (theirs, ours))
    )
    return Overlap(*(tuple(dict.fromkeys(names)) for names in (shared, only_a, only_b)))


def _passages(article: Article, lang: str) -> tuple[list[Passage], list[Passage]]:
    """The title, if there is one, and the sentences of the text."""
    title = [Passage("title", 0, len(article.title), article.title)] if article.title.strip() else []
    spans = sentence_spans(article.text, lang)
    return title, [Passage("text", i, j, article.text[i:j]) for i, j in spans if j - i >= _MIN_CHARACTERS]


def _matches(a: Article, b: Article, languages: tuple[str, str], model: Model) -> tuple[Match, ...]:
    (title_a, text_a), (title_b, text_b) = _passages(a, languages[0]), _passages(b, languages[1])
    # Titles meet only each other, or each would take the partner of its own first sentence.
    rounds = (
        [(title_a, title_b), (text_a, text_b)]
        if text_a and text_b
        else [(title_a + text_a, title_b + text_b)]
    )
    matches = [match for left, right in rounds if left and right for match in _mutual(left, right, model)]
    return tuple(sorted(matches, key=lambda match: -match.similarity))


def _mutual(left: list[Passage], right: list[Passage], model: Model) -> list[Match]:
    """Sentences that are each other's closest in meaning."""
    vectors = np.array(
        list(map_chunks(partial(_meaning_vectors, model), left + right, "Comparing", unit="sentences"))
    )
    ours, theirs = vectors[: len(left)], vectors[len(left) :]
    backward = _closest(theirs, ours)
    return [
        Match(left[i], right[j], round(min(similarity, 1), 3))
        for i, j in enumerate(_closest(ours, theirs))
        if backward[j] == i and (similarity := float(ours[i] @ theirs[j])) >= _MIN_MEANING
    ]


def _meaning_vectors(model: Model, passages: Sequence[Passage]) -> list[np.ndarray]:
    return list(encode(model.encoder, [split_pieces(passage.text) for passage in passages]))


def _closest(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [(ours[i : i + _BLOCK] @ theirs.T).argmax(axis=1) for i in range(0, len(ours), _BLOCK)]
    )
