"""What a text says first and last. Look-alikes differ in the opening, and an outlet's articles end alike."""

from typing import NamedTuple

import numpy as np

from newsprism.text.names import name_bag
from newsprism.text.numbers import Number, number_bag
from newsprism.text.sparse import SparseVector, count_bag, weighted_bag
from newsprism.text.terms import word_bag
from newsprism.text.words import Word, Words

_OPENING_WORDS = 50
_ENDING_WORDS = 30


class Opening(NamedTuple):
    headline: SparseVector
    subject: SparseVector
    """The words of the headline that the text takes up again."""
    words: SparseVector
    names: SparseVector
    numbers: SparseVector
    phrases: SparseVector
    """Pairs of words, which only a reprint or a template has many of in common."""


def opening(text: Words, headline_words: int, names: list[int], numbers: list[Number]) -> Opening:
    end = headline_words + _OPENING_WORDS
    headline, in_body = text.words[:headline_words], {word.key for word in text.words[headline_words:]}
    return Opening(
        headline=word_bag(headline),
        subject=weighted_bag({word.key: word.rarity for word in headline if word.key in in_body}),
        words=word_bag(text.words[:end]),
        names=name_bag(text, [position for position in names if position < end]),
        numbers=number_bag([number for number in numbers if number.start < end], end),
        phrases=_word_pairs(text.words[: end + _OPENING_WORDS]),
    )


def ending(text: Words, headline_words: int) -> SparseVector:
    """The last pairs of words of the body."""
    return _word_pairs(text.words[headline_words:][-_ENDING_WORDS:])


def _word_pairs(words: list[Word]) -> SparseVector:
    keys = np.array([word.key for word in words], np.uint32)
    pairs = (keys[:-1] * np.uint32(0x9E3779B1) + keys[1:]) >> 1
    return count_bag(pairs, np.ones(len(pairs)), np.ones(len(pairs)))
