"""An article as it is read: its language, pieces and words, and the names, numbers and places among them."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np
import regex

from newsprism.article import Article
from newsprism.encoder.pieces import split_pieces
from newsprism.model import Model
from newsprism.text.demonyms import demonym_country
from newsprism.text.entities import (
    Name,
    agreed,
    carried,
    is_country,
    name_of_place,
    names_of,
    toponyms,
    word_spans,
)
from newsprism.text.geocoding import NOWHERE, Setting, Toponym, resolve, surest_mentions
from newsprism.text.language import language_of
from newsprism.text.names import name_positions
from newsprism.text.numbers import Number, find_numbers
from newsprism.text.tagging import Tag
from newsprism.text.words import Span, Words, lexicon

Field = Literal["title", "text"]

_ADDRESS = re.compile(r"https?://\S+")
_UNIT = regex.compile(r"(?P<address>https?://\S+)|&#?\w{1,32};|\X")
_LONGEST_HEADLINE = 200
# The endings of domains that are not their country's code, or that are sold to anyone.
_DOMAINS = {"uk": "GB", "su": "RU"} | dict.fromkeys(
    ("tv", "io", "me", "co", "fm", "ai", "cc", "to", "ws", "eu")
)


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
        self.lexicon, self._model = lexicon(self.lang, model), model
        # `read_docs` gives these, before anything that builds on them is asked for.
        self.tags: list[Tag] = []
        self.characters_read = 0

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
    def numbers(self) -> list[Number]:
        return find_numbers(self.words, self.lang)

    @cached_property
    def _tagged(self) -> list[Span[Tag]]:
        return word_spans(agreed(self.tags, self.text, self.lang), self._ends)

    @cached_property
    def _words_read(self) -> int:
        return bisect_right(self._ends, self.characters_read)

    @cached_property
    def names(self) -> list[int]:
        """Which of the words are part of a name: by the tagger, or by their looks."""
        return sorted(
            {*name_positions(self.words), *(i for _, start, end in self._tagged for i in range(start, end))}
        )

    @cached_property
    def _named(self) -> list[Span[Name]]:
        return names_of(self._tagged, self.text, self.lang)

    @cached_property
    def _carried(self) -> list[Span[Name]]:
        return carried(
            self._named, self.words, self.names[bisect_left(self.names, self._words_read) :], self.lang
        )

    @cached_property
    def demonyms(self) -> list[tuple[int, str]]:
        """Positions of words, each with the country that it points to."""
        codes = map(demonym_country, [word.text for word in self.words.words], repeat(self.lang))
        named = {span.start for span in self.toponyms}
        return [(at, code) for at, code in enumerate(codes) if code and at not in named]

    @cached_property
    def setting(self) -> Setting:
        ending = (self.article.host or self.article.source or "").rpartition(".")[2].lower()
        host = _DOMAINS.get(ending, ending.upper()) if len(ending) == 2 else None
        return Setting(self.lang, host, Counter(code for _, code in self.demonyms))

    @cached_property
    def toponyms(self) -> list[Span[Toponym]]:
        found = toponyms(self._tagged, self._carried, self.text, self.words, self._words_read, self.lang)
        return sorted(found, key=lambda span: span.start)

    @cached_property
    def places(self) -> list[Span[int]]:
        """Rows of the gazetteer. A name means one place throughout, as its surest mention does."""
        surest = surest_mentions(span.value for span in self.toponyms)
        rows = dict(zip(surest, resolve(list(surest.values()), self.setting, self._model), strict=True))
        return [
            Span(row, start, end) for own, start, end in self.toponyms if (row := rows[own.found]) != NOWHERE
        ]

    @cached_property
    def tagged_names(self) -> list[tuple[Tag, Name]]:
        places = {(start, end): place for place, start, end in self.places}
        found = []
        for (tag, start, end), (entity, _, _) in zip(self._tagged, self._named, strict=True):
            placed = (start, end) in places and (tag.type == "place" or is_country(entity.name, self.lang))
            found.append((tag, name_of_place(places[start, end]) if placed else entity))
        return found

    @cached_property
    def entities(self) -> list[Span[Name]]:
        """Those that the tagger found; and, where it has not read, their later mentions and more places."""
        tagged = zip(self.tagged_names, self._tagged, strict=True)
        later = [
            Span(name_of_place(row), start, end)
            for row, start, end in self.places
            if start >= self._words_read
        ]
        return [
            *(Span(entity, start, end) for (_, entity), (_, start, end) in tagged),
            *self._carried,
            *later,
        ]

    def locate(self, start: int, end: int) -> Location:
        """Of these characters of `text`, which the tagger has read."""
        ends = self._ends
        at, to = bisect_right(ends, start), min(bisect_left(ends, end), len(ends) - 1)
        to -= ends[to] - len(self.words.words[to].text) >= end and to > at
        first, last = self._locations[min(at, to)], self._locations[to]
        start = first.start + max(start - ends[min(at, to)] + len(self.words.words[min(at, to)].text), 0)
        limit = len(getattr(self.article, first.field))
        end = min(last.end + end - ends[to], limit) if last.field == first.field else limit
        return Location(first.field, min(start, end - 1), end)

    @cached_property
    def _ends(self) -> list[int]:
        """Of the words as far as the tagger has read. There are no more of them than characters."""
        return self.words.ends(self.characters_read + 1)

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
    lines = _ADDRESS.sub(" ", unicodedata.normalize("NFKC", html.unescape(text))).splitlines()
    return "\n".join(line.title().replace("i\u0307", "i") if _in_capitals(line) else line for line in lines)


def _in_capitals(line: str) -> bool:
    """An acronym among the words of a script without capitals is not that."""
    return line.isupper() and 2 * sum(map(str.isupper, line)) > sum(map(str.isalpha, line))


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
