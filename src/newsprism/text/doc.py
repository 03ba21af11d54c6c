"""An article as it is read: its language, pieces and words, and the names, numbers and places among them."""

import html
import re
import unicodedata
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import regex

from newsprism.article import Article
from newsprism.encoder.pieces import split_pieces
from newsprism.model import Model
from newsprism.text.language import language_of
from newsprism.text.names import name_positions
from newsprism.text.numbers import Number, find_numbers
from newsprism.text.places import Mention, find_places
from newsprism.text.words import Span, Words, lexicon

Field = Literal["title", "text"]

_ADDRESS = re.compile(r"https?://\S+")
_UNIT = regex.compile(r"(?P<address>https?://\S+)|&#?\w{1,32};|\X")
_LONGEST_HEADLINE = 200


class Location(NamedTuple):
    """In code points of the article as it was given."""

    field: Field
    start: int
    end: int


class Doc:
    """Each part is worked out once, when it is first asked for. `text` stands in for the article's own."""

    def __init__(
        self, article: Article, model: Model, lang: str | None = None, text: str | None = None
    ) -> None:
        self.article, self.text = article, readable_text(article) if text is None else text
        self.lang = lang or language_of(self.text, article.lang)
        self.lexicon = lexicon(self.lang, model)

    @cached_property
    def headline(self) -> str:
        """How `text` begins: with the title, or else with a first line."""
        first = self.article.title.strip() or self.article.text.strip().partition("\n")[0]
        return _readable(first).partition("\n")[0][:_LONGEST_HEADLINE]

    @cached_property
    def pieces(self) -> np.ndarray:
        return split_pieces(self.text)

    @cached_property
    def headline_pieces(self) -> np.ndarray:
        return split_pieces(self.headline)

    @cached_property
    def words(self) -> Words:
        return self.lexicon.split(self.text)

    @cached_property
    def headline_words(self) -> Words:
        return self.lexicon.split(self.headline)

    @cached_property
    def names(self) -> list[int]:
        """Which of the words are part of a name."""
        return name_positions(self.words)

    @cached_property
    def numbers(self) -> list[Number]:
        return find_numbers(self.words, self.lang)

    @cached_property
    def places(self) -> list[Mention]:
        return find_places(self.words, self.lang)

    def locate(self, span: Span) -> Location:
        first, last = self._locations[span.start], self._locations[span.end - 1]
        return first._replace(end=last.end if last.field == first.field else len(self.article.title))

    @cached_property
    def _locations(self) -> list[Location]:
        """Words come from a normalised text, so each is looked for in a like copy of the given one."""
        title, text = self.article.title, self.article.text
        letters, origins = [], list[Location]()
        for field, given in (
            ("title", "" if text.strip().startswith(title.strip()) else title),
            ("text", text),
        ):
            for unit in _UNIT.finditer(given):
                letters.append(spelled := "" if unit["address"] else _comparable(html.unescape(unit[0])))
                origins += [Location(field, *unit.span())] * len(spelled)  # type: ignore[arg-type]
        whole, at, found = "".join(letters), 0, []
        for word in (_comparable(word.text) for word in self.words.words):
            start = min(place if (place := whole.find(word, at)) >= 0 else at, len(whole) - 1)
            at = start + len(word) * (place >= 0)
            found.append(origins[start]._replace(end=origins[max(at - 1, start)].end))
        return found


def readable_text(article: Article) -> str:
    """Title and text without addresses and HTML entities, and not in capitals throughout."""
    return _readable(article.full_text)


def _readable(text: str) -> str:
    lines = _ADDRESS.sub(" ", html.unescape(text)).splitlines()
    return "\n".join(line.title().replace("i\u0307", "i") if line.isupper() else line for line in lines)


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
