"""Recognise the usual names of columns, and make an article of a record."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

from newsprism.article import Article
from newsprism.errors import InputError

# Each field's own name comes first, and wins.
ARTICLE_COLUMNS = {
    "id": "id articleid docid documentid uuid guid storiesid",
    "title": "title headline heading articletitle articleheadline",
    "text": "text body content articletext fulltext maintext articlebody bodytext plaintext article",
    "lang": "lang language languagecode",
    "published": "published publishdate publisheddate publishedat publicationdate pubdate datepublished"
    " datepublish date datetime timestamp seendate",
    "source": "source publisher outlet sourcename medianame publication sourcedomain domain",
    "url": "url link articleurl canonicallink",
    "keywords": "keywords metakeywords",
    "topics": "topics tags",
    "image": "image topimage imageurl urltoimage socialimage",
    "partial": "partial",
}
_TEXT_SUBSTITUTES = ("description", "summary")
_NO_VALUE = frozenset(["", "nan", "nat", "null", "none", "n/a", "na", "-"])


class AmbiguousColumns(InputError):
    """Several columns could be the text."""


@lru_cache(maxsize=4096)
def normal_name(column: object) -> str:
    return re.sub(r"[\W_]+", "", str(column).lower())


@lru_cache(maxsize=256)
def match_columns(present: tuple[str, ...], chosen: tuple[tuple[str, str], ...] = ()) -> dict[str, list[str]]:
    """For each field, the columns that may hold it, best first. `chosen` overrides the usual names."""
    by_name: dict[str, list[str]] = {}
    for column in present:
        by_name.setdefault(normal_name(column), []).append(column)
    picked = {field: by_name.pop(normal_name(column), []) for field, column in chosen}
    matches = {
        field: [column for name in names.split() for column in by_name.get(name, [])]
        for field, names in ARTICLE_COLUMNS.items()
    } | picked
    if "text" not in picked:
        texts = matches["text"]
        if len(texts) > 1 and normal_name(texts[0]) != "text":
            raise AmbiguousColumns(
                f"the text could be in {texts[0]!r} or {texts[1]!r}; choose with --column text={texts[0]}"
            )
        matches["text"] = texts[:1] or [
            column for name in _TEXT_SUBSTITUTES for column in by_name.get(name, [])
        ]
    return matches


def is_article_header(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    wanted = {*ARTICLE_COLUMNS["title"].split(), *ARTICLE_COLUMNS["text"].split(), *_TEXT_SUBSTITUTES}
    wanted.update(normal_name(chosen[field]) for field in ("title", "text") if field in chosen)
    return any(normal_name(cell) in wanted for cell in cells if len(cell) < 100)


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


def split_fields(
    record: Mapping[str, Any], chosen: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The record's values for an article's fields, and its other columns."""
    matches = match_columns(tuple(record), tuple(chosen.items()))
    fields, used = {}, set()
    for field, columns in matches.items():
        for column in columns:
            used.add(column)
            if _has_value(record[column], field):
                fields[field] = record[column]
                break
    return fields, {column: value for column, value in record.items() if column not in used}


def _has_value(value: Any, field: str) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(value)
    if field in ("id", "title", "text"):
        return cell_text(value) != ""
    return str(value).strip().lower() not in _NO_VALUE


def make_article(fields: Mapping[str, Any], extra: Mapping[str, Any], published: datetime | None) -> Article:
    def label(field: str) -> str | None:
        value = fields.get(field)
        if isinstance(value, dict):
            value = value.get("name") or value.get("url")
        return None if isinstance(value, list | tuple) else cell_text(value).strip() or None

    def labels(field: str) -> tuple[str, ...]:
        value = fields.get(field, ())
        if isinstance(value, str) and value.startswith("["):
            # A list in a cell, as newsprism or pandas writes it.
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                value = ast.literal_eval(value)
        items = value if isinstance(value, list | tuple) else re.split("[,;|]", str(value))
        return tuple(text for item in items if (text := str(item).strip()))

    text = fields.get("text")
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    return Article(
        id=cell_text(fields.get("id")),
        title=cell_text(fields.get("title")),
        text=cell_text(text),
        lang=label("lang"),
        published=published,
        source=label("source"),
        url=label("url"),
        keywords=labels("keywords"),
        topics=labels("topics"),
        image=label("image"),
        partial=str(fields.get("partial")).strip().lower() in ("true", "1", "1.0", "yes"),
        extra=extra,
    )
