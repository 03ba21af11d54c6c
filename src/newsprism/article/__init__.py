"""The one record that everything else reads."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time
from typing import Any
from urllib.parse import urlsplit

from newsprism.article.dates import parse_date
from newsprism.errors import InputError

MAX_CHARACTERS = 2_000_000

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_OPENING = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    """A news article. A title or a text is enough; a missing `id` is derived from the content."""

    id: str = ""
    title: str = ""
    text: str = ""
    lang: str | None = None
    published: datetime | None = None
    source: str | None = None
    url: str | None = None
    keywords: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    image: str | None = None
    partial: bool = False
    """The text is only a teaser or a summary."""
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("title", "text", "source", "url"):
            value = getattr(self, name)
            if not isinstance(value, str | None):
                raise InputError(f"an article's {name} must be text, not {type(value).__name__}")
            if value or name in ("title", "text"):
                self._set(name, _encodable(value or ""))
        length = len(self.title) + len(self.text)
        if length > MAX_CHARACTERS:
            raise InputError(f"the article has {length:,} characters, and the limit is {MAX_CHARACTERS:,}")
        if not (self.title.strip() or self.text.strip()):
            raise InputError("the article has neither a title nor a text")
        self._set("published", parse_date(self.published) if self.published else None)
        if self.id is None or self.id == "":
            self._set("id", self.derived_id())
        else:
            self._set("id", _encodable(str(self.id)))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def derived_id(self, *more: str) -> str:
        """The id that it gets if it has none."""
        return _digest(self.fingerprint, self.source or "", self.url or "", *more)[:16]

    @property
    def fingerprint(self) -> str:
        """A digest of title, text and date. Sorting by it makes results independent of input order."""
        return _digest(self.title, self.text, str(self.published.timestamp()) if self.published else "")

    @property
    def full_text(self) -> str:
        """Title and text together, without the repeat where the text opens with its title."""
        title, text = self.title.strip(), self.text.strip()
        return text if text.startswith(title) else f"{title}\n{text}".strip()

    @property
    def title_or_opening(self) -> str:
        if self.title.strip():
            return " ".join(self.title.split())
        opening = self.text.strip().partition("\n")[0].strip()
        return (
            opening
            if len(opening) <= _LONGEST_OPENING
            else opening[:_LONGEST_OPENING].rsplit(" ", 1)[0] + "…"
        )

    @property
    def host(self) -> str | None:
        try:
            return (urlsplit(self.url or "").hostname or "").removeprefix("www.") or None
        except ValueError:
            return None

    @property
    def source_or_host(self) -> str | None:
        return self.source or self.host

    def abridged(self) -> Article:
        """Only what a list of headlines shows."""
        return replace(self, text=self.text.strip()[: _LONGEST_OPENING + 1], extra={})

    def __repr__(self) -> str:
        return f"Article(id={self.id!r}, title={self.title_or_opening[:80]!r})"

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON has them."""
        return {name: _plain(getattr(self, name)) for name in _FIELDS}

    def pack(self) -> bytes:
        return json.dumps(self.to_dict(), ensure_ascii=False).encode(errors="replace")

    @classmethod
    def unpack(cls, packed: bytes) -> Article:
        values = json.loads(packed)
        return cls(**values | {name: tuple(values[name]) for name in ("keywords", "topics")})


_FIELDS = tuple(part.name for part in fields(Article))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def _encodable(text: str) -> str:
    """Scrapers cut emoji in half, and the half left over cannot be written or tokenised."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
