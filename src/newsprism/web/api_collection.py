"""The HTTP API's articles, stories, changes and search."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from newsprism.article.addresses import without_login
from newsprism.collection.regrouping import Regrouping
from newsprism.collection.storage.imports import Import
from newsprism.collection.storage.views import Entry, Order
from newsprism.collection.storage.words import Mode
from newsprism.collection.undoing import Undone
from newsprism.errors import InputError
from newsprism.formats.dispatch import fetch, kind_of
from newsprism.formats.options import ReadOptions
from newsprism.web.downloads import json_lines_download
from newsprism.web.schemas import (
    Added,
    Addresses,
    Breadth,
    Changes,
    Destination,
    Given,
    Many,
    Marks,
    Merger,
    Page,
    StoryRow,
    page_of,
    strictly_read,
)
from newsprism.web.site import Limit, Offset, TheCollection, TheSite, Where

router = APIRouter(prefix="/api", tags=["The collection"])


@router.post("/articles")
def add(
    articles: Annotated[Many | Given, Body()],
    collection: TheCollection,
    replace: bool = False,
    restore: bool = False,
) -> Added:
    """Store an article or an array of them, and place them in stories."""
    skipped: list[str] = []
    return Added.of(
        collection.add(articles, replace=replace, restore=restore, on_skip=skipped.append), skipped
    )


@router.post("/addresses")
def add_addresses(body: Addresses, site: TheSite) -> Added:
    """Fetch pages or feeds once, and store their articles."""
    sources, skipped = [], []
    for url in body.urls:
        try:
            source = fetch(url, site.polling.allow_private, typed=False)
            if kind_of(source, ReadOptions()) == "feed list":
                raise InputError("it is a list of feeds; follow each with POST /api/feeds")
            sources.append(source)
        except InputError as error:
            skipped.append(f"{without_login(url)}: {error}")
    return Added.of(site.collection.add(sources, on_skip=skipped.append), skipped)


@router.get("/imports", response_model=Page[Import])
def imports(collection: TheCollection, limit: Limit = 100, offset: Offset = 0) -> Any:
    """Each upload, addition and feed with what it brought, the latest first."""
    return page_of(collection.imports, limit, offset)


@router.delete("/imports/{id}")
def undo(id: int, collection: TheCollection) -> Undone:
    """Take an import out, and restore what it replaced."""
    return collection.undo(id)


@router.get("/versions/{id:path}")
def versions(id: str, collection: TheCollection) -> list[dict[str, Any]]:
    """An article's earlier versions, the oldest first."""
    return [version.to_dict() for version in collection.versions(id)]


@router.get("/articles", response_model=Page[Entry])
def articles(
    collection: TheCollection, where: Where, story: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Any:
    """All articles in the order that they were added, or a story's by date."""
    return page_of(partial(collection.entries, story, where=where), limit, offset)


@router.delete("/articles")
def remove_old(before: str, collection: TheCollection) -> dict[str, int]:
    """Remove all that was published, or else added, before a date."""
    return {"removed": collection.remove(before=before)}


@router.get("/articles/{id:path}")
def article(id: str, collection: TheCollection) -> dict[str, Any]:
    """An article with its text and its story."""
    entry = collection.entry(id)
    return collection.article(id).to_dict() | {
        "story": entry.story,
        "lang": entry.lang,
        "copy_of": entry.copy_of,
        "copy_is_later": entry.copy_is_later,
        **collection.subjects(id),
    }


@router.patch("/articles/{id:path}")
def move(id: str, body: Destination, collection: TheCollection) -> StoryRow:
    """Move an article, with its copies, to another story."""
    return StoryRow(**collection.story(collection.move(id, body.story)).to_dict())


@router.delete("/articles/{id:path}")
def remove(id: str, collection: TheCollection) -> dict[str, int]:
    """Remove an article."""
    return {"removed": collection.remove(id)}


@router.get("/verdicts/{id:path}")
def verdict(id: str, collection: TheCollection) -> dict[str, Any]:
    """How a stored article reads."""
    return collection.verdict(id).to_dict()


@router.get("/stories", response_model=Page[StoryRow])
def stories(
    collection: TheCollection, where: Where, order: Order = "new", limit: Limit = 100, offset: Offset = 0
) -> Any:
    """Stories that have an article passing the filter."""
    page = page_of(partial(collection.stories, order, where=where), limit, offset)
    return page | {"items": [story.to_dict() for story in page["items"]]}


@router.get("/stories/{id}")
def story(id: str, collection: TheCollection) -> StoryRow:
    """A story. The id of a merged one gives the story that took it in."""
    return StoryRow(**collection.story(id).to_dict())


@router.patch("/stories/{id}")
def mark(id: str, body: Marks, collection: TheCollection) -> StoryRow:
    """Pin or dismiss a story."""
    collection.mark(id, pinned=body.pinned, dismissed=body.dismissed)
    return StoryRow(**collection.story(id).to_dict())


@router.post("/stories/{id}/merge")
def merge(id: str, body: Merger, collection: TheCollection) -> StoryRow:
    """Make a story part of another."""
    return StoryRow(**collection.story(collection.merge(id, body.into)).to_dict())


@router.post("/regroup")
def regroup(collection: TheCollection, body: Breadth | None = None) -> Regrouping:
    """Group all the articles anew. Moves and merges stand."""
    return collection.regroup(breadth=body.breadth if body else None)


@router.get("/changes")
def changes(collection: TheCollection, after: Offset = 0, limit: Limit = 1000) -> Changes:
    """Stories created, grown, shrunk, merged and removed, in order."""
    items = collection.changes(after, limit)
    return Changes(items=items, cursor=items[-1].cursor if items else after)


@router.get("/search", response_model=Page[Entry])
def search(
    q: str,
    collection: TheCollection,
    where: Where,
    mode: Mode = "auto",
    limit: Limit = 20,
    offset: Offset = 0,
) -> Any:
    """Articles that match by meaning or by exact words, the best first."""
    return page_of(partial(collection.search, q, mode=mode, where=where), limit, offset)


@router.post("/search", response_model=Page[Entry])
def search_by_article(
    article: Given, collection: TheCollection, where: Where, limit: Limit = 20, offset: Offset = 0
) -> Any:
    """The stored articles most like the given one."""
    return page_of(partial(collection.search, *strictly_read([article]), where=where), limit, offset)


@router.get("/export")
def export(collection: TheCollection, where: Where) -> Response:
    """Every article with its story, as JSON Lines."""
    where.condition()  # A bad filter must fail before the answer has begun.
    return json_lines_download(collection.rows(where=where), "articles")
