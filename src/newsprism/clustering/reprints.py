"""Whether one text reprints another with light edits, and changes none of its facts."""

import re
from collections import defaultdict
from datetime import datetime, time
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from newsprism.article import Article
from newsprism.model import Model
from newsprism.text.calendar import calendar_words
from newsprism.text.doc import Doc, readable_text
from newsprism.text.gazetteer import gazetteer
from newsprism.text.outlets import without_attribution
from newsprism.text.place_scan import scan_places
from newsprism.text.terms import shingles
from newsprism.text.words import Words

_MIN_SHARED = 0.7
# A text that adds as much again as it reprints is a report of its own.
_MIN_LENGTH_RATIO = 0.5
_MIN_HEADLINE_FOUND = 0.25
_LONGEST_EDIT = 3
_OPENING_WORDS = 300
_STEM = 5
_SETS_OFF = re.compile(r"[:|()\[\]!–—»«]| - ")


class Wording:
    """An article's words, less what a reprinting outlet may change: bylines, datelines and its name."""

    def __init__(self, article: Article, lang: str, model: Model) -> None:
        self._doc = doc = Doc(article, model, lang, without_attribution(readable_text(article)))
        self._text, self.headline = doc.words, doc.headline_words if article.title.strip() else Words([], [])
        self.shingles = shingles(self._text.words)

    @cached_property
    def facts(self) -> dict[tuple, set[str]]:
        """The numbers, places and names, each filed under the words beside it."""
        return _facts(self._doc)

    @cached_property
    def stems(self) -> str:
        """The beginnings of the words of its headline and opening, between spaces."""
        return f" {_stems(self.headline)} {_stems(self._text, 0, _OPENING_WORDS)} "


def is_reprint(a: Wording, b: Wording) -> bool:
    shorter, longer = sorted((len(a.shingles), len(b.shingles)))
    shared = len(np.intersect1d(a.shingles, b.shingles, assume_unique=True))
    if shared < _MIN_SHARED * shorter or shorter < _MIN_LENGTH_RATIO * longer:
        return False
    # Cutting a paragraph drops facts. Only an update has, in the same spot, one that the other lacks.
    if any(
        a.facts[spot] - b.facts[spot] and b.facts[spot] - a.facts[spot] for spot in a.facts.keys() & b.facts
    ):
        return False
    # A text that bears out neither headline is a paywall's notice or the like.
    return _borne_out(a, b) and not _headline_changes_the_claim(a, b)


def came_later(copy: datetime | None, original: datetime | None) -> bool:
    """Whether the dates show which came first. Midnight stands for a date that came without a time."""
    if copy is None or original is None:
        return False
    return copy.date() > original.date() if time() in (copy.time(), original.time()) else copy > original


def _stems(text: Words, start: int = 0, end: int | None = None) -> str:
    return " ".join(word.folded[:_STEM] if word.cased else word.text for word in text.words[start:end])


def _borne_out(a: Wording, b: Wording) -> bool:
    """Whether enough of each headline's words are in the other's text, on average."""
    shares = []
    for own, other in ((a, b), (b, a)):
        found = [f" {_stems(own.headline, i, i + 1)} " in other.stems for i in range(len(own.headline.words))]
        weights = np.array([word.rarity for word in own.headline.words]) ** 2
        shares += [weights[found].sum() / weights.sum()] if weights.any() else []
    return not shares or float(np.mean(shares)) >= _MIN_HEADLINE_FOUND


def _headline_changes_the_claim(a: Wording, b: Wording) -> bool:
    """A reprint keeps the headline or writes its own. One word changed, as in "fails" for "passes", is news.

    That leaves out a label that is set off, a fuller name, and words that the other's text has as well.
    """
    ours, theirs = (_stems(one.headline).split() for one in (a, b))
    edits = [edit for edit in SequenceMatcher(None, ours, theirs, False).get_opcodes() if edit[0] != "equal"]
    if len(edits) != 1:
        return False
    kind, our_start, our_end, their_start, their_end = edits[0]
    if max(our_end - our_start, their_end - their_start) > min(_LONGEST_EDIT, len(ours) - 1, len(theirs) - 1):
        return False
    respelled = len({"".join(word.folded for word in own.headline.words) for own in (a, b)}) == 1
    added = kind != "replace"
    return not respelled and not (
        _harmless(a, b, our_start, our_end, added) and _harmless(b, a, their_start, their_end, added)
    )


def _harmless(own: Wording, other: Wording, start: int, end: int, added: bool) -> bool:
    words, gaps = own.headline
    ends = [at in (0, len(words)) or bool(_SETS_OFF.search(gaps[at])) for at in (start, end)]
    if start == end or all(ends) or (added and all(word.proper for word in words[start:end])):
        return True
    phrases = ((start, end + 1),) * (end < len(words)) + ((start - 1, end),) * (start > 0)
    return added and any(f" {_stems(own.headline, *phrase)} " in other.stems for phrase in phrases)


def _facts(doc: Doc) -> dict[tuple, set[str]]:
    text = doc.words
    keys, gaps = [0, 0, *(word.key for word in text.words), 0, 0], [*text.gaps, ")"]
    facts: dict[tuple, set[str]] = defaultdict(set)

    def beside(start: int, end: int) -> tuple[tuple, tuple]:
        return ("before", *keys[start : start + 2]), ("after", *keys[end + 2 : end + 4])

    for value, start, end in doc.numbers:
        for spot in beside(start, end):
            facts["number", spot].add(value)
    for found, start, end in scan_places(text, doc.lang):
        for spot in beside(start, end):
            facts["place", spot].add(str(gazetteer().owners[found.start]))
    # A village may be too small for the gazetteer, so a changed name counts too, on stricter terms.
    calendar = [i for i, word in enumerate(text.words) if word.text.lower() in calendar_words(doc.lang)]
    for i in {*doc.names, *calendar}:
        # Initials alone in brackets are a station's or an agency's credit.
        if not (text.words[i].text.isupper() and gaps[i].endswith("(") and gaps[i + 1].startswith(")")):
            facts[beside(i, i + 1)].add(text.words[i].folded)
    return facts
