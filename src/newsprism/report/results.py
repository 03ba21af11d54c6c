"""A collection's results as rows, for files, pipes and downloads."""

from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from newsprism.clustering.story import STORY_COLUMNS, Story
from newsprism.collection.storage.views import Entry

SEARCH_COLUMNS = ("id", "story", "score", "title", "lang", "published", "source", "url", "copy_of")


def columns_of(kind: Any) -> list[str]:
    return list(STORY_COLUMNS) if kind is Story else [field.name for field in fields(kind)]


def as_row(result: Any) -> dict[str, Any]:
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in (result.to_dict() if isinstance(result, Story) else asdict(result)).items()
    }


def search_row(entry: Entry) -> dict[str, Any]:
    row = as_row(entry) | {"title": entry.headline, "source": entry.outlet}
    return {name: row[name] for name in SEARCH_COLUMNS}
