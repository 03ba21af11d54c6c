"""Recognise the usual names of columns."""

import math
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from newsprism.errors import InputError

# Each field's own name comes first, and wins.
ARTICLE_COLUMNS = {
    "id": "id articleid docid documentid uuid guid storiesid",
    "title": "title headline heading articletitle articleheadline titre titel título titulo titular"
    " titolo überschrift schlagzeile tytuł başlık заголовок عنوان العنوان 标题 タイトル 제목",
    "text": "text body content articletext fulltext maintext articlebody bodytext plaintext article",
    "lang": "lang language languagecode",
    "published": "published publishdate publisheddate publishedat publicationdate pubdate datepublished"
    " datepublish date datetime timestamp seendate",
    "source": "source publisher outlet sourcename medianame publication sourcedomain domain newspaper"
    " quelle zeitung fuente medio fonte testata bron źródło kaynak источник المصدر 来源",
    "url": "url link articleurl canonicallink",
    "keywords": "keywords metakeywords",
    "topics": "topics tags",
    "image": "image topimage imageurl urltoimage socialimage",
    "partial": "partial",
}
_TEXT_ABROAD = "texte texto testo tekst volltext inhalt contenu contenido treść текст 正文 本文 본문".split()
TEXT_SUBSTITUTES = ("description", "summary")
_NO_VALUE = frozenset(["", "nan", "nat", "null", "none", "n/a", "na", "-"])
_OF_AN_EXPORT = frozenset(["story", "copy_of", "roundup", "added", "partial"])

Choices = tuple[tuple[str, str], ...]
"""Fields, each with its column."""


class AmbiguousColumns(InputError):
    def __init__(self, field: str, what: str, columns: Sequence[str]) -> None:
        first, second = columns[:2]
        choice = shlex.quote(f"{field}={first}")
        super().__init__(f"the {what} could be in {first!r} or {second!r}; choose with --column {choice}")


@lru_cache(maxsize=4096)
def normal_name(column: object) -> str:
    return re.sub(r"[\W_]+", "", str(column).lower())


def is_export(columns: Collection[str]) -> bool:
    """What newsprism wrote itself is read back as it stands."""
    return all(column in columns for column in _OF_AN_EXPORT)


class Layout(NamedTuple):
    """Which columns hold which fields, beyond what their names say."""

    chosen: Choices = ()
    ignored: frozenset[str] = frozenset()
    guessed: Choices = ()

    def matches(self, present: tuple[str, ...]) -> dict[str, list[str]]:
        """For each field, the columns that may hold it, best first."""
        return _matches(self, present)

    def split(self, record: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The record's values for an article's fields, and its other columns."""
        fields, used = {}, set()
        for field, columns in self.matches(tuple(record)).items():
            for column in columns:
                used.add(column)
                if has_value(record[column], field):
                    fields[field] = record[column]
                    # A summary in the place of a missing text is not the whole article.
                    if (
                        field == "text"
                        and normal_name(columns[0]) not in TEXT_SUBSTITUTES
                        and column != columns[0]
                    ):
                        fields["partial"] = True
                    break
        return fields, {column: value for column, value in record.items() if column not in used}


@lru_cache(maxsize=256)
def _matches(layout: Layout, present: tuple[str, ...]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for column in present:
        if column not in layout.ignored:
            by_name.setdefault(normal_name(column), []).append(column)

    def named(names: Sequence[str]) -> list[str]:
        return [column for name in names for column in by_name.get(name, [])]

    picked = {field: by_name.pop(normal_name(column), []) for field, column in layout.chosen}
    matches = {field: named(names.split()) for field, names in ARTICLE_COLUMNS.items()} | picked
    matches["text"] = matches["text"] or named(_TEXT_ABROAD * ("text" not in picked))
    for field, column in layout.guessed:
        matches[field] = matches[field] or [column] * (column in present)
    if "text" not in picked:
        texts = matches["text"]
        if len(texts) > 1 and normal_name(texts[0]) != "text":
            raise AmbiguousColumns("text", "text", texts)
        matches["text"] = texts[:1] + ([] if is_export(present) else named(TEXT_SUBSTITUTES))
    return matches


def is_article_header(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    wanted = {*ARTICLE_COLUMNS["title"].split(), *ARTICLE_COLUMNS["text"].split(), *TEXT_SUBSTITUTES}
    wanted.update(
        _TEXT_ABROAD, (normal_name(chosen[field]) for field in ("title", "text") if field in chosen)
    )
    # A row of data may give its kind as "Article".
    is_data = any(len(cell) > 300 or re.match(r"https?://", cell) for cell in cells)
    return not is_data and any(normal_name(cell) in wanted for cell in cells if len(cell) < 100)


def cell_text(value: Any) -> str:
    """A cell as text. Spreadsheets and data frames turn the id 7 into 7.0, and an empty cell into NaN."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        if abs(value) > 2**53:
            raise InputError(f"the number {value:g} has lost its last digits; save its column as text")
        return str(int(value))
    if isinstance(value, dict | list | tuple | bytes):
        raise InputError(f"it has a {type(value).__name__} where text should be")
    return str(value)


def has_value(value: Any, field: str) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(value)
    if field in ("id", "title", "text"):
        return cell_text(value) != ""
    return str(value).strip().lower() not in _NO_VALUE
