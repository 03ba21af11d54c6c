"""Cut a text into marked and unmarked pieces."""

from collections.abc import Iterable
from typing import Any

from newsprism.credibility.verdict import Verdict


def segments(text: str, marks: Iterable[tuple[int, int, Any]]) -> list[tuple[str, Any]]:
    """All of `text` in pieces, each with the value of the span that marks it, or None."""
    pieces, position = [], 0
    for start, end, value in sorted(marks, key=lambda mark: mark[:2]):
        pieces += [(text[position:start], None), (text[start:end], value)]
        position = end
    return [piece for piece in (*pieces, (text[position:], None)) if piece[0]]


def heatmap(verdict: Verdict) -> list[tuple[str, float | None]]:
    """Each piece's support for the verdict, from 0 to 1. An unsure verdict has nothing to support."""
    supporting = [] if verdict.reason else [sentence for sentence in verdict.sentences if sentence.weight > 0]
    peak = max((sentence.weight for sentence in supporting), default=0)
    return segments(verdict.article.text, [(s.start, s.end, s.weight / peak) for s in supporting])


def most_suspect_first(verdicts: Iterable[Verdict]) -> list[Verdict]:
    def rank(verdict: Verdict) -> tuple[int, float]:
        return 1 if verdict.reason else 0 if verdict.flagged else 2, verdict.probabilities.get("trusted", 0)

    return sorted(verdicts, key=rank)
