"""Split text into sentences, as offsets into the text exactly as it was given."""

from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

Span = tuple[int, int]

MAX_SENTENCE_CHARACTERS = 400

# A line break ends a sentence, unless the next line goes on in lower case, as hard-wrapped text does.
_BLOCK = regex.compile(r"\S[^\n]*(?:\n\p{Ll}[^\n]*)*")
# Scrapers often join paragraphs without a space.
_RUN_ON = regex.compile(r"(?<=(?:\p{Ll}{3}|\d{2})[.!?])(?=\p{Lu}(?:\p{Ll}| ))")
_GRAPHEME = regex.compile(r"\X")


def sentence_spans(text: str, lang: str) -> list[Span]:
    """Start and end of each sentence. Together they cover every character but white space."""
    spans: list[Span] = []
    for block in _BLOCK.finditer(text):
        offset = block.start()
        starts = {found["start_index"] for found in sentencex.get_sentence_boundaries(lang, block[0])}
        starts.update(found.start() for found in _RUN_ON.finditer(block[0]))
        cuts = sorted(starts | {0, len(block[0])})
        for start, end in pairwise(cuts):
            spans.extend(_within_limit(text, offset + start, offset + end))
    return spans


def _within_limit(text: str, start: int, end: int) -> Iterator[Span]:
    """Thai has no full stops, so an overlong sentence is cut at a space, or else between characters."""
    while start < end:
        cut = end
        if end - start > MAX_SENTENCE_CHARACTERS:
            limit = start + MAX_SENTENCE_CHARACTERS
            cut = text.rfind(" ", start + MAX_SENTENCE_CHARACTERS // 2, limit)
            if cut < 0:
                last = _GRAPHEME.findall(text[start : limit + 1])[-1]
                cut = limit + 1 - len(last) if len(last) <= MAX_SENTENCE_CHARACTERS else limit
        piece = text[start:cut]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut
