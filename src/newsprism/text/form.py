"""Measures of how a text is laid out and punctuated, which tell a bulletin from a column or a list."""

import numpy as np
import regex

from newsprism.text.words import Words

FORM_MEASURES = ("length", "sentence length", "quotes", "questions", "asides", "capitals", "digits", "rarity")

_SENTENCE_ENDS = regex.compile(r"[.!?。؟।]+(?=\W)|。|\n")
_QUOTES = regex.compile(r"[\"“”„«»「」]")
_QUESTIONS = regex.compile(r"[?!؟]")
_ASIDES = regex.compile(r"[(:;|•–—]")


def form(text: Words) -> np.ndarray:
    """One number for each of `FORM_MEASURES`."""
    count = len(text.words) + 1
    marks = "w".join(text.gaps)
    rates = [len(pattern.findall(marks)) / count for pattern in (_QUOTES, _QUESTIONS, _ASIDES)]
    rates.append(sum(word.capitalised for word in text.words) / count)
    rates.append(sum(word.text[0].isdigit() for word in text.words) / count)
    sentence_length = count / (len(_SENTENCE_ENDS.findall(marks)) + 1)
    rarity = sum(word.rarity for word in text.words) / count
    return np.array([np.log(count), np.log(sentence_length), *np.sqrt(rates), rarity], np.float32)
