"""The HTTP API's feeds and tracked queries."""

from typing import Any

from fastapi import APIRouter, Request, Response

from newsprism.clustering.story import Story
from newsprism.collection.storage.facets import Tally
from newsprism.collection.storage.subscriptions import Subscription
from newsprism.collection.storage.trackers import Tracker
from newsprism.collection.storage.words import Mode
from newsprism.report.atom import ENTRIES, atom_feed
from newsprism.report.results import as_row, columns_of
from newsprism.web.downloads import csv_download
from newsprism.web.schemas import Body, Covered, FeedAddress
from newsprism.web.site import Limit, Offset, TheCollection, Where

router = APIRouter(prefix="/api", tags=["Feeds and tracking"])


class SavedQuery(Body):
    query: str
    mode: Mode = "auto"


@router.get("/feeds")
def feeds(collection: TheCollection) -> list[Subscription]:
    """The feeds that are followed, each with its last success and last error."""
    return collection.feeds.all()


@router.post("/feeds")
def follow(body: FeedAddress, collection: TheCollection) -> Subscription:
    """Follow a feed. It is polled at once."""
    return collection.feeds.add(body.url)


@router.delete("/feeds/{id}", status_code=204)
def unfollow(id: int, collection: TheCollection) -> None:
    """Stop following a feed. Its articles stay."""
    collection.feeds.remove(id)


@router.get("/trackers")
def trackers(collection: TheCollection) -> list[Tracker]:
    """The saved queries."""
    return collection.trackers.all()


@router.post("/trackers")
def track(body: SavedQuery, collection: TheCollection) -> Tracker:
    """Save a query."""
    return collection.track(body.query, mode=body.mode)


@router.get("/trackers/{id}", response_model=Covered)
def coverage(id: int, collection: TheCollection, where: Where, limit: Limit = 100, offset: Offset = 0) -> Any:
    """A query's stories, with counts and shares by day, country, language and source."""
    found = collection.coverage(id, where=where, limit=limit, offset=offset)
    return vars(found) | {"stories": [story.to_dict() for story in found.stories]}


@router.get("/trackers/{id}/counts.csv")
def counts(id: int, collection: TheCollection, where: Where) -> Response:
    """Those counts and shares as a table."""
    return csv_download(
        map(as_row, collection.coverage(id, where=where, limit=0).tallies), columns_of(Tally), "counts"
    )


@router.get("/trackers/{id}/stories.csv")
def relevant_stories(id: int, collection: TheCollection, where: Where) -> Response:
    """All of a query's stories as a table."""
    stories = collection.coverage(id, where=where, limit=len(collection)).stories
    return csv_download(map(as_row, stories), columns_of(Story), "stories")


@router.get("/trackers/{id}/feed.atom")
def feed(id: int, request: Request, collection: TheCollection, where: Where) -> Response:
    """A query's latest hundred stories as an Atom feed."""
    content = atom_feed(
        collection.coverage(id, where=where, limit=ENTRIES), str(request.base_url).rstrip("/")
    )
    return Response(content, media_type="application/atom+xml")


@router.delete("/trackers/{id}", status_code=204)
def untrack(id: int, collection: TheCollection) -> None:
    """Forget a query."""
    collection.trackers.remove(id)
