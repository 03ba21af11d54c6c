"""Why two articles are alike or not: the sentences that match, and the facts they share or do not."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.vectors import encode
from newsprism.model import Model
from newsprism.runtime.workers import map_chunks
from newsprism.similarity.scorer import Scores
from newsprism.text.doc import Doc
from newsprism.text.language import SUPPORTED
from newsprism.text.mentions import Term, find_mentions
from newsprism.text.names import name_key
from newsprism.text.sentences import sentence_spans
from newsprism.text.terms import gram_bag
from newsprism.text.words import lexicon

_MIN_MEANING = 0.6
_MIN_WORDING = 0.3
_MIN_CHARACTERS = 8
_HASHED_DIMENSIONS = 2039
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
class Comparison:
    """Two articles' scores, with the evidence for them. The closest sentences come first."""

    a: Article
    b: Article
    languages: tuple[str, str]
    scores: Scores
    matches: tuple[Match, ...]
    names: Overlap
    places: Overlap
    numbers: Overlap

    def to_dict(self) -> dict[str, Any]:
        overlaps = {name: asdict(getattr(self, name)) for name in ("names", "places", "numbers")}
        matches = [asdict(match) for match in self.matches]
        return {**self.scores.to_dict(), "languages": self.languages, "matches": matches, **overlaps}


def explain(a: Doc, b: Doc, scores: Scores, model: Model) -> Comparison:
    in_a, in_b, languages = find_mentions(a), find_mentions(b), (a.lang, b.lang)
    return Comparison(
        a.article,
        b.article,
        languages,
        scores,
        _matches(a.article, b.article, languages, model),
        names=_overlap(in_a.names, in_b.names, _name_keys(a), _name_keys(b)),
        places=_overlap(in_a.places, in_b.places, _keys(in_a.places), _keys(in_b.places)),
        numbers=_overlap(in_a.numbers, in_b.numbers, _keys(in_a.numbers), _keys(in_b.numbers)),
    )


def _keys(terms: list[Term]) -> set[int | str]:
    return {key for term in terms for key in term.keys}


def _name_keys(doc: Doc) -> set[int | str]:
    return {name_key(doc.words.words[i].folded) for i in doc.names}


def _overlap(a: list[Term], b: list[Term], keys_a: set[int | str], keys_b: set[int | str]) -> Overlap:
    """A term is shared if the other text has most of its words, or one of them alone, like a surname."""

    def shared(terms: list[Term], others: list[Term], other_keys: set[int | str]) -> list[Term]:
        single = {key for other in others if len(other.keys) == 1 for key in other.keys}
        return [
            term for term in terms if term.keys & single or 2 * len(term.keys & other_keys) > len(term.keys)
        ]

    from_a, from_b = shared(a, b, keys_b), shared(b, a, keys_a)
    listed = _keys(from_a)
    both = [*from_a, *(term for term in from_b if not term.keys & listed)]
    common = {*from_a, *from_b}
    only_a, only_b = (tuple(term.label for term in terms if term not in common) for terms in (a, b))
    return Overlap(tuple(dict.fromkeys(term.label for term in both)), only_a, only_b)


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
    matches = [
        match for left, right in rounds if left and right for match in _mutual(left, right, languages, model)
    ]
    return tuple(sorted(matches, key=lambda match: -match.similarity))


def _mutual(
    left: list[Passage], right: list[Passage], languages: tuple[str, str], model: Model
) -> list[Match]:
    """Sentences that are each other's closest: in meaning or, where the encoder cannot tell, in wording."""
    if SUPPORTED.issuperset(languages):
        vectors = np.array(
            list(map_chunks(partial(_meaning_vectors, model), left + right, "Comparing", unit="sentences"))
        )
        ours, theirs, floor = vectors[: len(left)], vectors[len(left) :], _MIN_MEANING
    else:
        ours = _wording_vectors(left, languages[0], model)
        theirs, floor = _wording_vectors(right, languages[1], model), _MIN_WORDING
    backward = _closest(theirs, ours)
    return [
        Match(left[i], right[j], round(min(similarity, 1), 3))
        for i, j in enumerate(_closest(ours, theirs))
        if backward[j] == i and (similarity := float(ours[i] @ theirs[j])) >= floor
    ]


def _meaning_vectors(model: Model, passages: Sequence[Passage]) -> list[np.ndarray]:
    return list(encode(model.encoder, [split_pieces(passage.text) for passage in passages]))


def _wording_vectors(passages: list[Passage], lang: str, model: Model) -> np.ndarray:
    vectors = np.zeros((len(passages), _HASHED_DIMENSIONS), np.float32)
    for vector, passage in zip(vectors, passages, strict=True):
        grams = gram_bag(lexicon(lang, model).split(passage.text).words)
        np.add.at(vector, grams.keys % _HASHED_DIMENSIONS, grams.weights)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _closest(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [(ours[i : i + _BLOCK] @ theirs.T).argmax(axis=1) for i in range(0, len(ours), _BLOCK)]
    )
