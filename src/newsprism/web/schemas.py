"""The bodies of the HTTP API's requests and answers."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from newsprism.article import Article
from newsprism.collection.adding import Addition, Additions
from newsprism.collection.storage.facets import Tally
from newsprism.collection.storage.trackers import Tracker
from newsprism.collection.storage.views import Change
from newsprism.errors import InputError
from newsprism.formats.articles import read
from newsprism.formats.reading import Reading

MAX_ITEMS = 5000

Given = Annotated[
    dict[str, Any],
    Field(
        description=(
            "An article: `title` or `text`, and optionally `id`, `published`, `lang`, "
            "`source`, `url` and fields of your own."
        ),
        examples=[{"id": "ferry-1", "title": "Ferry runs aground off Naxos", "published": "2031-03-04"}],
    ),
]
Many = Annotated[list[Given], Field(max_length=MAX_ITEMS)]


def strictly_read(given: list[Any]) -> list[Article]:
    """Where the answer has no place for skipped articles, a bad one is an error."""
    faults: list[str] = []
    articles = read(given, on_skip=faults.append)
    if faults:
        raise InputError(faults[0])
    return articles


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Two(Body):
    a: Given
    b: Given


class PairsToScore(Body):
    articles: Many
    pairs: list[tuple[str, str]] = Field(max_length=10 * MAX_ITEMS)


class Addresses(Body):
    urls: list[Annotated[str, Field(pattern=r"^(?i:https?)://")]] = Field(max_length=20)


class FeedAddress(Body):
    url: str


class Destination(Body):
    story: str | None = Field(description="A story's id, or null for a new story.")


class Merger(Body):
    into: str


class Breadth(Body):
    breadth: float | None = Field(None, description="From -3 to 3, or null for the collection's own.")


class Marks(Body):
    pinned: bool | None = None
    dismissed: bool | None = None


class Added(BaseModel):
    articles: list[Addition]
    skipped: list[str]
    import_id: int | None
    reading: Reading

    @classmethod
    def of(cls, additions: Additions, skipped: list[str]) -> Added:
        return cls(
            articles=additions, skipped=skipped, import_id=additions.import_id, reading=additions.reading
        )


class StoryRow(BaseModel):
    id: str
    headline: str
    headline_lang: str
    names: list[str]
    languages: list[str]
    articles: int
    independent_texts: int
    outlets: int
    start: datetime | None
    end: datetime | None
    created: datetime
    pinned: bool
    dismissed: bool
    growth: int | None


class Covered(BaseModel):
    tracker: Tracker
    stories: list[StoryRow]
    found: list[datetime]
    story_count: int
    article_count: int
    tallies: list[Tally]


class Changes(BaseModel):
    items: list[Change]
    cursor: int = Field(description="Give this as `after` to get what follows.")


class Page[Item](BaseModel):
    items: list[Item]
    next: int | None = Field(description="The `offset` of the next page, or null on the last.")


def page_of[Item](fetch: Callable[..., list[Item]], limit: int, offset: int) -> dict[str, Any]:
    items = fetch(limit=limit + 1, offset=offset)
    return {"items": items[:limit], "next": offset + limit if len(items) > limit else None}
