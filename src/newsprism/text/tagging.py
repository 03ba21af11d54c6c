"""From the tags of pieces to names in a text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from newsprism.encoder.pieces import piece_joints, piece_kinds, tokenizer
from newsprism.encoder.tags import OUTSIDE, TYPES
from newsprism.encoder.truncation import MAX_PIECES

_MIN_CONFIDENCE = 0.5
_LONGEST_PIECE = 16
_ENDS_SENTENCE = regex.compile(r"[.!?。！？؟।][\"”»]?\s*$")
_PARTS_NAMES = regex.compile(r"[^\w\s&'’-]")
_NAME = regex.compile(r"\w(?:.*\w)?(?:(?<=\.\w)\.|(?<=\b(?:Inc|Ltd))\.|\+)?")


class Tag(NamedTuple):
    """A name, in characters of the text that was tagged."""

    type: str
    start: int
    end: int
    confidence: float


def piece_offsets(text: str, count: int) -> list[tuple[int, int]]:
    """Where each of the first `count` pieces is in the text."""
    if (
        len(offsets := tokenizer().encode_as_offset_mapping(text[: 5 * count + _LONGEST_PIECE])["offsets"])
        > count + 8
    ):
        return offsets[:count]
    return tokenizer().encode_as_offset_mapping(text)["offsets"][:count]


def windows(text: str, pieces: np.ndarray, offsets: list[tuple[int, int]]) -> list[slice]:
    """Stretches that the encoder can read whole, each ending with a sentence, or else with a word."""
    cuts, starts_word = [0], piece_kinds()[0, pieces]

    def suitability(at: int) -> tuple[bool, bool, int]:
        (before, end), (_, after) = offsets[at - 1], offsets[at]
        ends = "\n" in text[end:after] or bool(_ENDS_SENTENCE.search(text, before, end))
        return ends and (starts_word[at] or not text[end].isascii()), starts_word[at], at

    while len(pieces) - cuts[-1] > MAX_PIECES:
        cuts.append(max(range(cuts[-1] + MAX_PIECES // 3, cuts[-1] + MAX_PIECES + 1), key=suitability))
    return [slice(start, end) for start, end in pairwise([*cuts, len(pieces)])]


def tags_in(
    text: str, pieces: np.ndarray, offsets: list[tuple[int, int]], positions: np.ndarray, chances: np.ndarray
) -> list[Tag]:
    """`chances` are those of the tags of the pieces at `positions`. The pieces of a word agree."""
    if not len(positions) or chances[:, OUTSIDE].min() > 0.5:
        return []
    goes_on, open_ = piece_joints()[:, pieces[positions]]
    firsts = np.flatnonzero(np.append(True, ~(goes_on[1:] & open_[:-1]) | (np.diff(positions) > 1)))
    lasts = np.append(firsts[1:], len(positions)) - 1
    words = np.add.reduceat(chances, firsts) / (lasts - firsts + 1)[:, None]
    inside = np.flatnonzero(words[:, OUTSIDE] < 0.5).tolist()
    begins = (chances[firsts, 1::2].sum(axis=1) > chances[firsts, 2::2].sum(axis=1)).tolist()
    types, starts, ends = (
        words[:, 1::2] + words[:, 2::2],
        positions[firsts].tolist(),
        positions[lasts].tolist(),
    )
    runs: list[list[int]] = []
    for word in inside:
        start, end = offsets[starts[word]][0], offsets[ends[word]][1]
        # What lies between two words that were read was left out, and may be a comma.
        if (
            runs
            and runs[-1][1] == word
            and not begins[word]
            and not _PARTS_NAMES.search(text, runs[-1][3], start)
            and "\n" not in text[runs[-1][3] : end]
        ):
            runs[-1][1::2] = word + 1, end
        else:
            runs.append([word, word + 1, start, end])
    return list(_names(text, runs, types))


def _names(text: str, runs: list[list[int]], types: np.ndarray) -> Iterator[Tag]:
    for first, last, start, end in runs:
        totals = types[first:last].sum(axis=0).tolist()
        type_, confidence = TYPES[totals.index(max(totals))], max(totals) / (last - first)
        if confidence >= _MIN_CONFIDENCE and (name := _NAME.search(text, start, end)):
            # In a text with capitals, one word without any is a common noun.
            common = name[0].islower() and name[0].isalpha() and type_ != "disease" and not text.islower()
            if not common:
                yield Tag(type_, name.start(), name.end(), confidence)
