"""Find wire copies: texts that reprint another with light edits, and change none of its facts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.profile import Profile, readable_text
from newsprism.text.bags import cosine
from newsprism.text.incidents import incident_conflict
from newsprism.text.names import name_positions
from newsprism.text.numbers import find_numbers
from newsprism.text.outlets import without_attribution
from newsprism.text.places import find_places
from newsprism.text.terms import shingles
from newsprism.text.times import calendar_words
from newsprism.text.words import Words, lexicon
from newsprism.weights import Weights

_MIN_COSINE = 0.6
_MIN_SHARED = 0.7
# A text that adds as much again as it reprints is a report of its own.
_MIN_LENGTH_RATIO = 0.5
_MAX_DAYS = 30
_ORIGINALS_PER_HASH = 8
_ORIGINALS_COMPARED = 4


class _Wording(NamedTuple):
    shingles: np.ndarray
    facts: dict[tuple, set[str]]
    """The numbers, places and names, each filed under the words beside it."""


def find_originals(
    articles: Sequence[Article], profiles: Sequence[Profile], weights: Weights, settled: int = 0
) -> np.ndarray:
    """Each article's original, which may be itself: the earliest, then longest, text that it reprints.

    The first `settled` articles are known to be originals.
    """

    @lru_cache(maxsize=1024)
    def wording(row: int) -> _Wording:
        # Bylines, datelines and its own name are the reprinting outlet's to change.
        lang = profiles[row].lang
        return _wording(lexicon(lang, weights).split(without_attribution(readable_text(articles[row]))), lang)

    def reprints(row: int, other: int) -> bool:
        ours, theirs = profiles[row], profiles[other]
        return ours.fingerprint == theirs.fingerprint or (
            cosine(ours.words, theirs.words) >= _MIN_COSINE
            and not _MAX_DAYS < abs(days[row] - days[other]) < np.inf
            and float(incident_conflict(ours.incidents, theirs.incidents)) < 0.3
            and _is_copy(wording(row), wording(other))
        )

    days, lengths, sketches = [], [], []
    for profile in profiles:
        days.append(np.inf if profile.day is None else profile.day)
        lengths.append(float(profile.form[0]))
        sketches.append(profile.sketch.tobytes())
    hashes, counts = np.unique(np.frombuffer(b"".join(sketches), np.uint32), return_counts=True)
    holders: dict[int, list[int]] = {key: [] for key in hashes[counts > 1].tolist()}

    originals = np.arange(len(articles))
    for row in sorted(range(len(articles)), key=lambda row: (row >= settled, days[row], -lengths[row], row)):
        sketch = memoryview(sketches[row]).cast("I")
        shared = [holders[key] for key in sketch if key in holders]
        earlier = Counter(other for rows in shared for other in rows[-_ORIGINALS_PER_HASH:])
        # One hash in common is a stock phrase, unless the text has few more.
        likely = (
            other for other, count in earlier.most_common(_ORIGINALS_COMPARED) if count > len(sketch) // 8
        )
        if (
            row >= settled
            and (found := next((other for other in likely if reprints(row, other)), None)) is not None
        ):
            originals[row] = found
        else:
            for rows in shared:
                rows.append(row)
    return originals


def _is_copy(a: _Wording, b: _Wording) -> bool:
    shorter, longer = sorted((len(a.shingles), len(b.shingles)))
    shared = len(np.intersect1d(a.shingles, b.shingles, assume_unique=True))
    if shared < _MIN_SHARED * shorter or shorter < _MIN_LENGTH_RATIO * longer:
        return False
    # Cutting a paragraph drops facts. Only an update has, in the same spot, one that the other lacks.
    return not any(
        a.facts[spot] - b.facts[spot] and b.facts[spot] - a.facts[spot] for spot in a.facts.keys() & b.facts
    )


def _wording(text: Words, lang: str) -> _Wording:
    keys = [0, 0, *(word.key for word in text.words), 0, 0]
    facts: dict[tuple, set[str]] = defaultdict(set)

    def beside(start: int, end: int) -> tuple[tuple, tuple]:
        return ("before", *keys[start : start + 2]), ("after", *keys[end + 2 : end + 4])

    for value, start, end in find_numbers(text, lang):
        for spot in beside(start, end):
            facts["number", spot].add(value)
    for place, start, end in find_places(text, lang):
        for spot in beside(start, end):
            facts["place", spot].add(str(place))
    # A village may be too small for the gazetteer, so a changed name counts too, on stricter terms.
    calendar = [i for i, word in enumerate(text.words) if word.text.lower() in calendar_words(lang)]
    for i in {*name_positions(text), *calendar}:
        facts[beside(i, i + 1)].add(text.words[i].text.lower())
    return _Wording(shingles(text.words), facts)
