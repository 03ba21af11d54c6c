"""The pages that search, track and compare."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from newsprism import api
from newsprism.article import Article
from newsprism.collection.relevance import RELEVANT
from newsprism.collection.storage.views import Entry
from newsprism.collection.storage.words import Mode, is_exact
from newsprism.collection.store import Collection
from newsprism.errors import InputError
from newsprism.formats.articles import only_article
from newsprism.formats.dispatch import kind_of
from newsprism.formats.options import ReadOptions
from newsprism.formats.plain_text import split_title
from newsprism.report.results import SEARCH_COLUMNS, search_row
from newsprism.web.downloads import csv_download
from newsprism.web.rendering import PAGE_SIZE, headlines, readers_languages, render, see
from newsprism.web.schemas import strictly_read
from newsprism.web.site import Offset, Text, TheCollection, Where
from newsprism.web.uploads import source_of

router = APIRouter(include_in_schema=False)

_RESULTS = 100


@router.get("/search")
def search(
    request: Request,
    collection: TheCollection,
    where: Where,
    q: str = "",
    like: str = "",
    mode: Mode = "auto",
    offset: Offset = 0,
    csv: bool = False,
) -> Response:
    query, hits, fault = collection.article(like) if like else q.strip(), list[Entry](), None
    try:
        if query:
            hits = collection.search(query, mode=mode, where=where, limit=PAGE_SIZE if like else _RESULTS)
    except InputError as error:
        fault = str(error)
    if csv and not fault:
        return csv_download(map(search_row, hits), SEARCH_COLUMNS, "search")
    # A search by meaning always has a nearest article, so only the close ones are counted.
    close = [hit.id for hit in hits if (hit.score or 0) >= RELEVANT or (not like and is_exact(q, mode))]
    shown = hits[offset : offset + PAGE_SIZE + 1]
    return render(
        request,
        "search.html",
        [(hit.headline, hit.lang) for hit in shown],
        query=query,
        like=like,
        hits=shown,
        count=len(close),
        most=_RESULTS,
        offset=offset,
        fault=fault,
        tallies=collection.tallies(articles=close),
    )


@router.get("/tracking")
def trackers(request: Request, collection: TheCollection) -> Response:
    languages = readers_languages(request)
    found = [
        collection.coverage(tracker.id, limit=1, languages=languages, facets=("day",))
        for tracker in collection.trackers.all()
    ]
    return render(request, "tracking.html", coverages=found)


@router.post("/tracking")
def track(collection: TheCollection, q: Text = "", mode: Annotated[Mode, Form()] = "auto") -> Response:
    return see(f"/tracking/{collection.track(q, mode=mode).id}")


@router.get("/tracking/{id_}")
def coverage(
    id_: int, request: Request, collection: TheCollection, where: Where, offset: Offset = 0
) -> Response:
    found = collection.coverage(
        id_, where=where, limit=PAGE_SIZE + 1, offset=offset, languages=readers_languages(request)
    )
    return render(request, "coverage.html", headlines(found.stories), coverage=found, offset=offset)


@router.post("/tracking/{id_}/remove")
def untrack(id_: int, collection: TheCollection) -> Response:
    collection.trackers.remove(id_)
    return see("/tracking")


@router.get("/compare")
def choose_two(
    request: Request, collection: TheCollection, a: str = "", b: str = "", q: str = ""
) -> Response:
    if a and b:
        return render(
            request, "compared.html", comparison=api.compare(collection.article(a), collection.article(b))
        )
    picked = {side: collection.entry(id_) if id_ else None for side, id_ in (("a", a), ("b", b))}
    offered: list[Entry]
    if q.strip() or a or b:
        offered = collection.search(q.strip() or collection.article(a or b), limit=9)
    else:
        offered = [collection.entries(story.id, limit=1)[0] for story in collection.stories("new", limit=6)]
    return render(
        request, "choose.html", picked=picked, offered=[entry for entry in offered if entry.id not in (a, b)]
    )


@router.post("/compare")
def compare(
    request: Request,
    collection: TheCollection,
    a: Text = "",
    b: Text = "",
    text_a: Text = "",
    text_b: Text = "",
    file_a: UploadFile | None = None,
    file_b: UploadFile | None = None,
) -> Response:
    first = _one(collection, a, text_a, file_a, "first")
    second = _one(collection, b, text_b, file_b, "second")
    return render(request, "compared.html", comparison=api.compare(first, second))


def _one(collection: Collection, id_: str, text: str, file: UploadFile | None, side: str) -> Article:
    if id_:
        return collection.article(id_)
    if file and file.filename:
        if kind_of(source := source_of(file), ReadOptions()) == "feed list":
            raise InputError(f"{file.filename} is a list of feeds, not an article.")
        return only_article(strictly_read([source]), file.filename)
    if not text.strip():
        raise InputError(f"Paste, upload or pick the {side} article.")
    return Article(**split_title(text))
