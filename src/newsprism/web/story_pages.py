"""The front page, and the pages of a story and of an article."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from newsprism.collection.storage.filters import Filter
from newsprism.collection.storage.views import Order
from newsprism.text.sentences import sentence_spans
from newsprism.web.rendering import PAGE_SIZE, address, headlines, readers_languages, render, see
from newsprism.web.site import Offset, Text, TheCollection, Where

router = APIRouter(include_in_schema=False)

_PAUSE_BETWEEN_VISITS = 30 * 60
_ARTICLES_ON_A_PAGE = 100
_IN_THE_MARGIN = 7


def _last_visit(request: Request) -> float:
    """When the visit before this one ended. The cookie holds that, and the latest look at the front page."""
    with suppress(ValueError):
        before, latest = map(float, request.cookies.get("newsprism_visit", "").split("_"))
        if 0 <= before <= latest <= time.time():
            return latest if time.time() - latest > _PAUSE_BETWEEN_VISITS else before
    return 0


def _remember_visit(response: Response, before: float) -> Response:
    response.set_cookie("newsprism_visit", f"{before}_{time.time()}", max_age=365 * 86400, httponly=True)
    return response


@router.get("/")
def front(request: Request, collection: TheCollection, where: Where) -> Response:
    if not collection.entries(limit=1):
        return render(request, "add.html", first_run=True, feeds=collection.feeds.all())
    visit, languages = _last_visit(request), readers_languages(request)
    since = datetime.fromtimestamp(visit, UTC) if visit else None
    top = collection.stories(
        "largest" if where.since or where.until else "top", where=where, limit=12, languages=languages
    )
    growing = collection.stories("growing", where=where, limit=_IN_THE_MARGIN - 2, languages=languages)
    new = collection.stories(
        "new", where=where, created_after=since, limit=_IN_THE_MARGIN, languages=languages
    )
    failing = [feed for feed in collection.feeds.all() if feed.status == "failing"]
    page = render(
        request,
        "front.html",
        headlines([*top, *growing, *new]),
        top=top,
        growing=growing,
        new=new,
        since=since,
        failing=failing,
    )
    return _remember_visit(page, visit)


@router.post("/seen")
def mark_seen() -> Response:
    return _remember_visit(see("/"), time.time())


@router.get("/stories")
def stories(
    request: Request, collection: TheCollection, where: Where, order: Order = "top", offset: Offset = 0
) -> Response:
    found = collection.stories(
        order, where=where, limit=PAGE_SIZE + 1, offset=offset, languages=readers_languages(request)
    )
    visit = datetime.fromtimestamp(_last_visit(request) or time.time(), UTC)
    return render(
        request, "story_list.html", headlines(found), stories=found, order=order, offset=offset, visit=visit
    )


@router.get("/stories/{id_}")
def story(id_: str, request: Request, collection: TheCollection, offset: Offset = 0) -> Response:
    found = collection.story(id_, languages=readers_languages(request))
    if found.id != id_:
        return see(f"/stories/{found.id}")
    entries = collection.entries(id_, limit=_ARTICLES_ON_A_PAGE + 1, offset=offset)
    return render(
        request,
        "story.html",
        [*headlines([found]), *((entry.headline, entry.lang) for entry in entries)],
        story=found,
        entries=entries,
        offset=offset,
        size=_ARTICLES_ON_A_PAGE,
        tallies=collection.tallies(story=id_),
    )


@router.post("/stories/{id_}/mark")
def mark(
    id_: str,
    collection: TheCollection,
    back: Text = "/",
    pinned: Annotated[bool | None, Form()] = None,
    dismissed: Annotated[bool | None, Form()] = None,
) -> Response:
    collection.mark(id_, pinned=pinned, dismissed=dismissed)
    return see(back)


@router.get("/stories/{id_}/merge")
def choose_merger(id_: str, request: Request, collection: TheCollection, q: str = "") -> Response:
    languages = readers_languages(request)
    own = collection.story(id_, languages=languages)
    hits = collection.search(q.strip() or own.headline, mode="auto" if q.strip() else "meaning", limit=100)
    others = [id_ for id_ in dict.fromkeys(hit.story for hit in hits) if id_ != own.id][:10]
    return render(
        request,
        "merge.html",
        story=own,
        others=[collection.story(other, languages=languages) for other in others],
    )


@router.post("/stories/{id_}/merge")
def merge(id_: str, other: Text, collection: TheCollection) -> Response:
    return see(f"/stories/{collection.merge(other, id_)}")


@router.get("/article")
def article(id: str, request: Request, collection: TheCollection) -> Response:
    entry, verdict = collection.entry(id), collection.verdict(id)
    story, text = collection.story(entry.story, languages=readers_languages(request)), verdict.article.text
    abroad = [
        other
        for lang in story.languages[:12]
        if lang != entry.lang
        for other in collection.entries(story.id, where=Filter(lang=lang), limit=2)
    ]
    lead = [(text[start:end], entry.lang) for start, end in sentence_spans(text[:1500], entry.lang)[:3]]
    foreign = [*((item.headline, item.lang) for item in (entry, *abroad)), *lead]
    return render(
        request, "article.html", foreign, entry=entry, verdict=verdict, story=story, abroad=abroad, lead=lead
    )


@router.post("/article/move")
def move_out(id: Text, collection: TheCollection, back: Text = "") -> Response:
    collection.move(id)
    return see(back or address("/article", id=id))


@router.post("/article/remove")
def remove(id: Text, collection: TheCollection) -> Response:
    collection.remove(id)
    return see("/")
