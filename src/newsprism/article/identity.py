"""When two things are the same article, and what to keep when one is a new version of the other.

No single sign decides. Feeds reuse and rotate ids, a column keeps its address and title, and files number
their rows from 1. Where the signs leave a doubt there are two articles, since a double loses nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.article.traits import IdKind, Traits

# Further apart than this, the same address has the next issue of a column. Misread zones come within it.
_ONE_ISSUE_SECONDS = 18 * 3600
_SIMILAR_TITLE, _SIMILAR_TEXT, _NEAR_TEXT = 0.5, 0.35, 0.75
# A shorter text may be a site's "Read more", which says nothing of the article.
_TELLING_LENGTH = 50


class Sign(IntEnum):
    DIFFERENT = 0
    UNKNOWN = 1
    SIMILAR = 2
    NEAR = 3
    EQUAL = 4


DIFFERENT, UNKNOWN, SIMILAR, NEAR, EQUAL = Sign


class Signs(NamedTuple):
    id: Sign
    address: Sign
    title: Sign
    text: Sign
    date: Sign


def sameness(ours: Sequence[Traits], theirs: Sequence[Traits]) -> int:
    """0 for different articles, and otherwise more the better they agree.

    Each side has the forms in which it has been seen. Summaries count for little beside whole texts.
    """
    pairs = [(a, b) for a in ours for b in theirs]
    wholes = [(a, b) for a, b in pairs if a.whole and b.whole]
    if not wholes or (agreement := max(_agreement(a, b) for a, b in wholes)):
        return agreement if wholes else max((_agreement(a, b) for a, b in pairs), default=0)
    # A page may have been touched up while its entry got a new id or link.
    summaries = [(a, b) for a, b in pairs if not (a.whole or b.whole) and a.length >= _TELLING_LENGTH]
    agreement = max((_agreement(a, b) for a, b in summaries), default=0)
    return agreement if agreement and any(_text_sign(a, b) >= NEAR for a, b in wholes) else 0


def is_verbatim(a: Traits, b: Traits) -> bool:
    """Also where two readings of one row took other columns for the title and the text."""

    def found_in(one: Traits, other: Traits) -> bool:
        cells = {part & 0xFFFFFFFF for part in (0, *other.wording)} | set(other.other_cells.tolist())
        return all(part & 0xFFFFFFFF in cells for part in one.wording)

    return a.wording == b.wording or (found_in(a, b) and found_in(b, a))


def is_misdated(a: Traits, b: Traits) -> bool:
    """Whether the two dates are one of a file's, read in two orders."""
    return (
        a.time != b.time
        and all(one.time and not one.scope for one in (a, b))
        and a.day_numbers == b.day_numbers
    )


def _agreement(a: Traits, b: Traits) -> int:
    verbatim, id_, address = is_verbatim(a, b), _id_sign(a, b), _equality(a.address, b.address)
    if verbatim:
        signs = Signs(id_, address, EQUAL, EQUAL, _date_sign(a, b))
        return sum(signs) + 2 * EQUAL if _is_seen_again(a, b, signs) else 0
    if EQUAL not in (id_, address):
        return 0
    signs = Signs(id_, address, _title_sign(a, b), _text_sign(a, b), _date_sign(a, b))
    return sum(signs) * (_is_edited_in_place if address == EQUAL else _is_edited_under_its_id)(a, b, signs)


def _is_seen_again(a: Traits, b: Traits, signs: Signs) -> bool:
    """The wording is the same, but so is a reprint's."""
    if signs.address == EQUAL or (signs.id == EQUAL and a.id_kind != IdKind.NUMBER):
        return True
    if a.id_kind == b.id_kind == IdKind.OWN:
        return False
    if signs.address == UNKNOWN and a.scope == b.scope != 0 and a.length >= _TELLING_LENGTH:
        return _equality(a.source, b.source) != DIFFERENT and (signs.id == EQUAL or signs.date != DIFFERENT)
    if signs.address == DIFFERENT:
        telling = a.length >= _TELLING_LENGTH or EQUAL in (signs.id, signs.date)
        one_site = a.site == b.site or (a.source == b.source and a.scope == b.scope != 0)
        return one_site and telling and signs.date != DIFFERENT
    # Bare texts under two numbers have nothing but those to tell them apart.
    if (
        signs.id == DIFFERENT
        and a.id_kind == b.id_kind == IdKind.NUMBER
        and not (a.title or b.title or a.time or b.time)
    ):
        return False
    return _equality(a.source, b.source) != DIFFERENT and (
        signs.date in (EQUAL, UNKNOWN) or is_misdated(a, b)
    )


def _is_edited_in_place(a: Traits, b: Traits, signs: Signs) -> bool:
    """The address is the same, but so is that of a column's next issue."""
    id_, _, title, text, date = signs
    if text == EQUAL and (id_ == EQUAL or a.length >= _TELLING_LENGTH):
        # A paywall's notice is the same under every headline.
        return (
            title >= SIMILAR
            or date == EQUAL
            or (id_ == EQUAL and (date == UNKNOWN or a.id_kind >= IdKind.GUID))
        )
    if id_ == EQUAL and a.id_kind == IdKind.OWN:
        return title >= SIMILAR or text >= SIMILAR or date == EQUAL or title == UNKNOWN
    if date == DIFFERENT:
        steady = title == EQUAL and text == UNKNOWN and a.id_kind == IdKind.GUID
        return id_ == EQUAL and ((text == NEAR and title != DIFFERENT) or steady)
    if id_ == DIFFERENT:
        if title == SIMILAR:
            return text == NEAR and date == EQUAL
        return title == EQUAL and date != SIMILAR and (text in (NEAR, UNKNOWN) or date == EQUAL)
    if id_ == UNKNOWN:
        return title == EQUAL or (title == SIMILAR and (text >= NEAR or date == EQUAL) and text != DIFFERENT)
    if a.id_kind == IdKind.GUID:
        return title >= SIMILAR or text >= SIMILAR or date == EQUAL
    if title == EQUAL:
        return text != DIFFERENT or date != UNKNOWN or a.id_kind == IdKind.NUMBER
    return text >= SIMILAR or (title == SIMILAR and (text == UNKNOWN or date == EQUAL))


def _is_edited_under_its_id(a: Traits, b: Traits, signs: Signs) -> bool:
    """The id is the same, but ids are reused, and the articles of one template differ only a little."""
    _, address, title, text, date = signs
    if _equality(a.source, b.source) == DIFFERENT and a.id_kind != IdKind.OWN:
        return False
    retitled = text == EQUAL and (title >= SIMILAR or a.length >= _TELLING_LENGTH)
    touched_up = title == EQUAL and text in (NEAR, UNKNOWN)
    if a.id_kind == IdKind.NUMBER:
        moved = address == DIFFERENT and a.site != b.site
        return (
            ((retitled and title >= SIMILAR and date != SIMILAR) or touched_up)
            and date != DIFFERENT
            and not moved
        )
    reworked = title >= SIMILAR and text >= SIMILAR and date == EQUAL and a.site == b.site
    return retitled or reworked or (touched_up and (date != DIFFERENT or text == NEAR))


def _equality(a: int, b: int) -> Sign:
    return UNKNOWN if not (a and b) else EQUAL if a == b else DIFFERENT


def _id_sign(a: Traits, b: Traits) -> Sign:
    """Only one feed's ids can be told apart."""
    if a.id == b.id:
        return EQUAL
    if a.id_kind == b.id_kind == IdKind.ADDRESS and a.address == b.address and a.scope == b.scope:
        return EQUAL
    return DIFFERENT if a.scope == b.scope else UNKNOWN


def _date_sign(a: Traits, b: Traits) -> Sign:
    if not (a.time and b.time):
        return UNKNOWN
    gap = abs(a.time - b.time)
    return EQUAL if gap < 60 else SIMILAR if gap < _ONE_ISSUE_SECONDS else DIFFERENT


def _title_sign(a: Traits, b: Traits) -> Sign:
    sign = _equality(a.title, b.title)
    return SIMILAR if sign == DIFFERENT and _contained(a.title_runs, b.title_runs) >= _SIMILAR_TITLE else sign


def _text_sign(a: Traits, b: Traits) -> Sign:
    if (sign := _equality(a.text, b.text)) != DIFFERENT:
        return sign
    if min(a.length, b.length) < 0.8 * max(a.length, b.length):
        overlap = _contained(a.opening_runs, b.opening_runs)
    else:
        least = np.union1d(a.sampled_runs, b.sampled_runs)[: max(len(a.sampled_runs), len(b.sampled_runs))]
        shared = np.mean(np.isin(least, a.sampled_runs) & np.isin(least, b.sampled_runs))
        overlap = float(2 * shared / (1 + shared))
    if overlap >= _SIMILAR_TEXT:
        return NEAR if overlap >= _NEAR_TEXT else SIMILAR
    # A summary need not be in its article's words.
    return UNKNOWN if a.partial != b.partial else DIFFERENT


def _contained(a: np.ndarray, b: np.ndarray) -> float:
    return len(np.intersect1d(a, b, assume_unique=True)) / max(min(len(a), len(b)), 1)


def corrected(old: Article, new: Article) -> Article:
    """The new version, but never with less than the old one had."""
    shorter = len(new.text) < len(old.text) * (1 if new.partial else 0.5)
    text = old if not new.text.strip() or (shorter and not old.partial) else new
    return replace(
        _filled(new, old),
        id=old.id,
        title=old.title if new.title.strip() in ("", new.url) else new.title,
        text=text.text,
        partial=text.partial,
    )


def completed(old: Article, other: Article) -> Article:
    """The article with what another source has more of. Which of the two is newer cannot be told."""
    fuller = len(other.text) > len(old.text) and (old.partial > other.partial or not old.text.strip())
    return (
        replace(_filled(old, other), text=other.text, partial=other.partial)
        if fuller
        else _filled(old, other)
    )


def _filled(article: Article, spare: Article) -> Article:
    names = ("lang", "published", "source", "url", "keywords", "topics", "image")
    return replace(
        article,
        **{name: getattr(article, name) or getattr(spare, name) for name in names},
        extra={**spare.extra, **article.extra},
    )
