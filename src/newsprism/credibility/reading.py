"""The sentences of a text as the credibility models see them: without case, punctuation or attribution.

Scrapers leave each publisher's punctuation in its own state, and a model that can see this learns the
scraper. So the marks go before the text is split, and they cannot move a sentence boundary either.
"""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from newsprism.encoder.pieces import piece_surprisal, split_pieces
from newsprism.text.language import language_of
from newsprism.text.outlets import attribution_spans, without_attribution
from newsprism.text.sentences import sentence_spans

_MARKS = "'\"`´ʼ‘’‚‛“”„‟«»‹›′″＂＇「」『』,，،、"
_MARK_CODES = np.array([ord(mark) for mark in _MARKS], np.uint32)
_SPARE_SPACE = regex.compile(r"(?<=\s|\A)[^\S\n]+|[^\S\n](?=\s{0,9}?[.!?:;\n])")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# "don t" is what some scrapers make of "don't".
_LOOSE_ENDING = regex.compile(r"(?<=\p{L}) (?=(?:s|t|re|ve|ll|d|m)\b)")
_ELISION_COST = 2.0
_ELISIONS = {
    "fr": regex.compile(r"(?:(?:jus|lors|puis)?qu|aujourd|[ldnsjc])(?=[aeiouyhàâéèêî])"),
    "it": regex.compile(r"(?:[dn]ell|[sd]?[au]ll|un|[ld])(?=[aeiouh])"),
}


@dataclass(frozen=True, slots=True)
class PlainSentence:
    start: int
    end: int
    words: str


def plain_sentences(text: str, lang: str) -> list[PlainSentence]:
    """The sentences that have words, each with its offsets in `text`."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    kept = np.flatnonzero(~np.isin(codes, _MARK_CODES))

    def remaining() -> str:
        return codes[kept].tobytes().decode("utf-32-le")

    # Twice, since a reprint puts its own dateline in front of the original's.
    for find in (_spare_spaces, attribution_spans, attribution_spans, _spare_spaces):
        keep = np.ones(len(kept), bool)
        for start, end in find(remaining()):
            keep[start:end] = False
        kept = kept[keep]

    bare = remaining()
    sentences: list[PlainSentence] = []
    for start, end in sentence_spans(bare, lang):
        if words := _plain_words(bare[start:end], lang):
            first, last = int(kept[start]), int(kept[end - 1]) + 1
            while first > (sentences[-1].end if sentences else 0) and text[first - 1] in _MARKS:
                first -= 1
            while last < len(text) and text[last] in _MARKS and text[last] not in "“‘„「『":
                last += 1
            sentences.append(PlainSentence(first, last, words))
    return sentences


def plain_language(text: str, declared: str | None) -> str:
    """The language, detected without the marks and attribution that must not sway a verdict."""
    opening = without_attribution(text[:3000].translate(dict.fromkeys(_MARK_CODES.tolist())))
    return language_of(" ".join(opening.split()), declared)


def _spare_spaces(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _SPARE_SPACE.finditer(text)]


def _plain_words(sentence: str, lang: str) -> str:
    words = " ".join(_WORD.findall(unicodedata.normalize("NFKC", sentence).replace("İ", "i").lower()))
    if lang in _ELISIONS:
        return " ".join(_with_elision(word, lang) for word in words.split())
    return _LOOSE_ENDING.sub("", words) if lang == "en" else words


@lru_cache(maxsize=2**16)
def _with_elision(word: str, lang: str) -> str:
    """Put back the apostrophe of "lhomme" from the vocabulary alone, since the encoder needs it."""
    found = _ELISIONS[lang].match(word)
    if found and _surprisal(word[found.end() :]) + _ELISION_COST < _surprisal(word):
        return f"{found[0]}'{word[found.end() :]}"
    return word


def _surprisal(word: str) -> float:
    return float(piece_surprisal()[split_pieces(word)].sum())
