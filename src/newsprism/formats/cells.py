"""Make an article of the cells that hold its fields."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from newsprism.article import Article
from newsprism.article.addresses import without_login
from newsprism.errors import InputError
from newsprism.formats.columns import cell_text
from newsprism.formats.markup import plain, unescaped

_CUT_SHORT = re.compile(r"\s*\[\+?\d[\d,]* (?:chars|characters|symbols)\]\s*$")
_ROUNDED = re.compile(r"\s*\d(?:[.,]\d+)?[eE]\+\d\d\s*")


def tidied(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the HTML that scrapers leave, and the mark with which a service cuts a text short."""
    if isinstance(text := fields.get("text"), list) and all(isinstance(part, str) for part in text):
        text = "\n\n".join(text)
    if isinstance(text, str):
        if cut := _CUT_SHORT.search(text, max(len(text) - 40, 0)):
            text, fields["partial"] = text[: cut.start()], True
        fields["text"] = plain(text)
    for name, clean in (("title", unescaped), ("source", plain)):
        if isinstance(fields.get(name), str):
            fields[name] = clean(fields[name])
    return fields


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

    if _ROUNDED.fullmatch(id_ := cell_text(fields.get("id"))):
        raise InputError(f"the id {id_.strip()} has lost its last digits; save its column as text")
    return Article(
        id=id_,
        title=cell_text(fields.get("title")),
        text=cell_text(fields.get("text")),
        lang=label("lang"),
        published=published,
        source=label("source"),
        url=without_login(label("url") or "") or None,
        keywords=labels("keywords"),
        topics=labels("topics"),
        image=label("image"),
        partial=str(fields.get("partial")).strip().lower() in ("true", "1", "1.0", "yes"),
        extra=extra,
    )
