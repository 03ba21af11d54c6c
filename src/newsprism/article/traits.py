"""What an article is recognised by. Traits hold no words, so they may outlive a removed article."""

import re
import struct
from datetime import UTC, datetime
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from newsprism.article import Article
from newsprism.article.addresses import cleaned, is_address

_SUFFIX = re.compile(r"~[0-9a-f]{8}$")
_FEED_PREFIX = re.compile(r"[0-9a-f]{10}:")
_ROW_NUMBER = re.compile(r"(?i)\s*(?:(?:row|item|entry|no\.?|#)[ _-]?)?\d{1,6}\s*")
_MARKUP = re.compile(r"<[^<>]{0,2000}>|&#?\w{2,8};|\[\+\d+ chars\]")
# Some feeds link every entry to it.
_HOME_PAGE = "?#"
_HEADER = struct.Struct("<7qd?BI4H")
_OPENING, _SAMPLED, _TITLE, _OTHER_CELLS = 240, 48, 120, 8


class IdKind(IntEnum):
    NONE = 0
    """Derived from the content."""
    NUMBER = 1
    """A row's or an entry's number, or a home page: it says nothing outside its file."""
    ADDRESS = 2
    GUID = 3
    """A feed's own."""
    OWN = 4
    """The user's own."""


class Traits(NamedTuple):
    """Each number is a digest, or 0 where the article has no such thing."""

    id: int
    scope: int
    """The feed that the id is from."""
    address: int
    site: int
    source: int
    title: int
    text: int
    time: float
    partial: bool
    id_kind: int
    length: int
    title_runs: np.ndarray
    opening_runs: np.ndarray
    sampled_runs: np.ndarray
    """The least of the whole text's, from which its overlap with another follows."""
    other_cells: np.ndarray

    @property
    def whole(self) -> bool:
        return bool(self.text) and not self.partial

    @property
    def wording(self) -> tuple[int, int]:
        return self.title, self.text

    @property
    def day_numbers(self) -> tuple[list[int], float]:
        """What stays the same when a date is read in another order."""
        day = datetime.fromtimestamp(self.time, UTC)
        return sorted([day.year % 100, day.month, day.day]), self.time % 86400

    def pack(self) -> bytes:
        arrays = self.title_runs, self.opening_runs, self.sampled_runs, self.other_cells
        return _HEADER.pack(*self[:11], *map(len, arrays)) + b"".join(array.tobytes() for array in arrays)

    @classmethod
    def unpack(cls, packed: bytes) -> Traits:
        *numbers, a, b, c, d = _HEADER.unpack_from(packed)
        runs = np.frombuffer(packed, "<u2", a + b, _HEADER.size)
        longer = np.frombuffer(packed, "<u4", c + d, _HEADER.size + 2 * (a + b))
        return cls._make([*numbers, runs[:a], runs[a:], longer[:c], longer[c:]])


def key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1 if text else 0


def with_suffix(article: Article, *more: str) -> str:
    """An id for an article whose own is taken by a different one."""
    return f"{_SUFFIX.sub('', article.id)}~{article.derived_id(*filter(None, more))[:8]}"


def traits_of(article: Article) -> Traits:
    """Changing this needs a migration that makes the stored ones anew."""
    title, text = _wording(article.title), _wording(article.text)
    site, rest = cleaned(article.url) if article.url else ("", "")
    id_ = _SUFFIX.sub("", article.id)
    prefix = found[0] if (found := _FEED_PREFIX.match(id_)) else ""
    cells = [cell for cell in article.extra.values() if isinstance(cell, str) and len(cell) >= 8]
    cells = sorted(cells, key=len, reverse=True)[:_OTHER_CELLS]
    return Traits(
        key(id_),
        key(prefix),
        key("" if rest == _HOME_PAGE else site + rest),
        key(site),
        key((article.source_or_host or "").casefold()),
        key(title),
        key(text),
        article.published.timestamp() if article.published else 0,
        article.partial,
        _id_kind(article, id_.removeprefix(prefix), bool(prefix)),
        len(text),
        _distinct(_runs(title[:_TITLE], 3) >> 16).astype("<u2"),
        _distinct((runs := _runs(text, 5))[:_OPENING] >> 16).astype("<u2"),
        _distinct(runs)[:_SAMPLED].astype("<u4"),
        np.array([key(_wording(cell)) & 0xFFFFFFFF for cell in cells], "<u4"),
    )


def _id_kind(article: Article, id_: str, from_feed: bool) -> IdKind:
    if _ROW_NUMBER.fullmatch(id_) or (from_feed and is_address(id_) and cleaned(id_)[1] == _HOME_PAGE):
        return IdKind.NUMBER
    if is_address(id_) and (not from_feed or cleaned(id_) == cleaned(article.url or "")):
        return IdKind.ADDRESS
    if from_feed:
        return IdKind.GUID
    return IdKind.NONE if len(id_) == 16 and id_ == article.derived_id() else IdKind.OWN


def _wording(text: str) -> str:
    """Only letters and digits, so that markup, spacing and punctuation make no other article."""
    points = _code_points(_MARKUP.sub("", text.casefold()))
    letters = points[np.strings.isalnum(points.view("<U1"))].tobytes().decode("utf-32-le")
    return letters or "".join(filter(str.isprintable, "".join(text.split())))


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _distinct(values: np.ndarray) -> np.ndarray:
    """In order. `np.unique` takes many times as long."""
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def _runs(text: str, length: int) -> np.ndarray:
    """A hash of each run of characters."""
    points = _code_points(text.ljust(length * bool(text)))
    runs = np.zeros(max(len(points) - length + 1, 0), np.uint32)
    for start in range(length):
        runs = (runs ^ (runs >> 15) ^ points[start : start + len(runs)]) * np.uint32(0x9E3779B1)
    return runs
