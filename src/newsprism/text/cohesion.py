"""Measures of whether a text keeps to one subject, which tell a report from a digest."""

from itertools import pairwise

import numpy as np

from newsprism.text.words import Words

_RECURRENCE = ("spread", "local", "density", "span", "top span", "lead", "headline span", "headline share")
COHESION_MEASURES = (
    *("length", "brevity", "lines", "numbered lines", "subheadings"),
    *("halves", "quarters", "eighths", "adjacent eighths", "distant eighths"),
    *(f"{kind} {measure}" for kind in ("words", "names") for measure in _RECURRENCE),
)

_RARE = 4
_PARTS = 8
_HEADING_WORDS = range(3, 20)


def cohesion(
    text: Words,
    headline_words: int,
    names: list[int],
    vectors: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """One number for each of `COHESION_MEASURES`. The body's pieces are `vectors[slots]`, with `weights`."""
    keys = np.array([word.key for word in text.words], np.uint32)
    rarity = np.array([word.rarity for word in text.words])
    length = np.log(max(len(keys) - headline_words, 0) + 5)
    measures = [length, max(4.5 - length, 0), *_layout(text), *_likeness_of_parts(vectors, slots, weights)]
    for positions in (np.flatnonzero(rarity > _RARE), np.array(names, int)):
        measures += _recurrence(keys, rarity, positions[positions >= headline_words], headline_words)
    return np.array(measures, np.float32)


def _layout(text: Words) -> list[float]:
    words, gaps = text
    starts = [i for i, gap in enumerate(gaps) if "\n" in gap]
    numbered = sum(
        words[i].text.isdecimal() and gaps[i + 1][:1] in (".", ")") for i in starts if i + 1 < len(gaps)
    )
    headings = sum(
        end - start in _HEADING_WORDS and gaps[end][0].isspace() for start, end in pairwise(starts)
    )
    return [np.log1p(len(starts)), *np.sqrt(np.divide([numbered, headings], len(starts) + 3))]


def _likeness_of_parts(vectors: np.ndarray, slots: np.ndarray, weights: np.ndarray) -> list[float]:
    part = np.arange(len(slots)) * _PARTS // max(len(slots), 1)
    shares = np.bincount(part * len(vectors) + slots, weights, _PARTS * len(vectors)).reshape(_PARTS, -1)
    eighths = shares.astype(np.float32) @ vectors

    def cosines(count: int) -> np.ndarray:
        parts = eighths.reshape(count, _PARTS // count, -1).sum(axis=1)
        parts /= np.maximum(np.linalg.norm(parts, axis=1, keepdims=True), 1e-9)
        return parts @ parts.T

    halves, quarters, finest = cosines(2), cosines(4), cosines(_PARTS)
    apart = np.arange(_PARTS) - np.arange(_PARTS)[:, None]
    among_eighths = (finest[pairs].mean() for pairs in (apart > 0, apart == 1, apart > 2))
    return [halves[0, 1], quarters[apart[:4, :4] > 0].mean(), *among_eighths]


def _recurrence(keys: np.ndarray, rarity: np.ndarray, positions: np.ndarray, start: int) -> list[float]:
    """How far through the body, which begins at `start`, the terms at these positions come back."""
    length = max(len(keys) - start, 1)
    terms, earliest, slots, counts = np.unique(
        keys[positions], return_index=True, return_inverse=True, return_counts=True
    )
    where = (positions - start) / length
    first, last = where[earliest], np.zeros(len(terms))
    np.maximum.at(last, slots, where)
    span, weight = last - first, np.bincount(slots, rarity[positions])
    total, repeats, early = weight.sum() + 10, weight * (counts - 1), first < 0.2
    in_headline = (terms[:, None] == keys[:start]).any(axis=1)
    return [
        np.sqrt(weight[span > 1 / 3].sum() / total),
        np.sqrt(weight[(counts > 1) & (span < 0.2)].sum() / total),
        len(terms) / (length + 10),
        repeats @ span / (repeats.sum() + 20),
        span[np.argsort(-weight, kind="stable")[:5]].mean() if len(terms) else 0.5,
        np.sqrt(weight[early & (last > 0.4)].sum() / (weight[early].sum() + 5)),
        span[in_headline].max(initial=0),
        np.sqrt(weight[in_headline].sum() / total),
    ]
