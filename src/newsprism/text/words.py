"""Split text of any script into words, and say how rare each is in its language."""

import unicodedata
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex
from anyascii import anyascii

from newsprism.encoder.pieces import piece_surprisal, tokenizer
from newsprism.model import Model, until_refitted
from newsprism.text.sparse import term_key

MAX_RARITY = 7.0
RARITY_STEPS = 32

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = r"\p{L}\p{M}\p{N}\u200c\u200d"
# Naming the commonest letters first saves a third of the time.
_SPACED = rf"[a-zA-Z[[{_LETTER}]--[{UNSPACED}]]]"
_TOKEN = regex.compile(rf"(?V1)([^{_LETTER}]*+)(?:([{UNSPACED}]+)|({_SPACED}{{1,60}})|\Z)")
_NOT_ALPHANUMERIC = regex.compile("[^a-z0-9]")


class Word(NamedTuple):
    text: str
    folded: str
    key: int
    rarity: float
    capitalised: bool
    cased: bool
    proper: bool
    """Capitalised, and not just a common word at the start of a sentence or in a headline."""


class Span[Value](NamedTuple):
    """A name, a number or a place, which `words[start:end]` spell."""

    value: Value
    start: int
    end: int


class Words(NamedTuple):
    words: list[Word]
    gaps: list[str]
    """What stands in front of each word: spaces and punctuation."""

    def ends(self, count: int | None = None) -> list[int]:
        """Where each word ends in the text, or each of the first `count`."""
        both = zip(self.words[:count], self.gaps, strict=False)
        return list(accumulate([len(word.text) + len(gap) for word, gap in both]))

    def phrase(self, start: int, end: int) -> str:
        rest = (self.gaps[i] + self.words[i].text for i in range(start + 1, end))
        return self.words[start].text + "".join(rest)


def fold(word: str) -> str:
    """Lower-case ASCII, so that spellings can meet across accents and scripts."""
    if word.isascii() and word.isalnum():
        return word.lower()
    return _NOT_ALPHANUMERIC.sub("", anyascii(word.replace("ç", "s")).lower())


def tokens(text: str) -> list[tuple[str, str]]:
    """Each word with the gap before it. In scripts without spaces, the encoder's pieces serve as words."""
    found = []
    for gap, unspaced, word in _TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if word:
            found.append((gap, word))
        elif unspaced:
            for piece in tokenizer().encode(unspaced, out_type=str):
                if piece := piece.lstrip("▁"):
                    found.append((gap, piece))
                    gap = ""
    return found


class Lexicon:
    """The rarity of pieces and words in one language: minus the log of the share of articles using them."""

    def __init__(self, piece_rarity: np.ndarray) -> None:
        self.piece_rarity = piece_rarity

    def split(self, text: str) -> Words:
        found = tokens(text)
        return Words([_describe(self, word) for _, word in found], [gap for gap, _ in found])

    def rarity(self, word: str) -> float:
        return sum(map(self.piece_rarity.item, tokenizer().encode(word)))


@lru_cache(maxsize=2**17)
def _describe(lexicon: Lexicon, text: str) -> Word:
    folded, lower = fold(text), text.replace("İ", "i").lower()
    rarity = lower_rarity = lexicon.rarity(lower)
    capitalised = text[0].isupper()
    if capitalised:
        rarity = min(lower_rarity, *map(lexicon.rarity, {text, text.capitalize()}))
    proper = (
        capitalised and len(text) > 1 and (rarity < lower_rarity or rarity >= MAX_RARITY) and rarity > 1.5
    )
    cased = capitalised or text[0].islower()
    # Seven letters drop most endings. Transliteration would merge the many homophones of Chinese.
    key = term_key(folded[:7] if cased or folded.isdigit() else text[:7])
    return Word(text, folded, key, min(rarity, MAX_RARITY), capitalised, cased, proper)


@until_refitted
def lexicon(lang: str, model: Model) -> Lexicon:
    tensors, settings = _tables(model)
    if lang not in settings["languages"]:
        return _general_lexicon(model)
    rarity = np.full(len(piece_surprisal()), MAX_RARITY, np.float32)
    rarity[tensors[f"{lang}.pieces"]] = tensors[f"{lang}.rarity"] / RARITY_STEPS
    return Lexicon(rarity)


@until_refitted
def _general_lexicon(model: Model) -> Lexicon:
    """For languages with no training text, rarity is estimated from the tokenizer's own frequencies."""
    slope, intercept = _tables(model)[1]["from_surprisal"]
    return Lexicon(np.clip(slope * piece_surprisal() + intercept, 0.05, MAX_RARITY).astype(np.float32))


@until_refitted
def _tables(model: Model) -> tuple[dict[str, np.ndarray], dict]:
    return model.load("rarity")
