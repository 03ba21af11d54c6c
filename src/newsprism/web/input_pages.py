"""The pages that bring news in: feeds, uploads and the examples."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from newsprism.api import read
from newsprism.errors import InputError
from newsprism.examples import EXAMPLES
from newsprism.formats.options import ReadOptions
from newsprism.web.guard import UPLOAD_PATH, is_loopback
from newsprism.web.rendering import render, see
from newsprism.web.site import Offset, Text, TheCollection, TheSite
from newsprism.web.uploads import source_of

router = APIRouter(include_in_schema=False)

_IMPORTS_SHOWN = 100
_WORST_FIRST = ("failing", "quiet", "waiting", "working")


@router.get("/add")
def add(request: Request, collection: TheCollection) -> Response:
    return render(request, "add.html", first_run=False, feeds=collection.feeds.all())


@router.get("/imports")
def imports(request: Request, collection: TheCollection, offset: Offset = 0) -> Response:
    listed = collection.imports(limit=_IMPORTS_SHOWN + 1, offset=offset)
    older = offset + _IMPORTS_SHOWN if len(listed) > _IMPORTS_SHOWN else None
    return render(request, "imports.html", imports=listed[:_IMPORTS_SHOWN], older=older)


@router.post("/imports/{id_}/undo")
def undo(id_: int, collection: TheCollection) -> Response:
    collection.undo(id_)
    return see("/imports")


@router.post("/examples")
def load_examples(collection: TheCollection) -> Response:
    collection.add(list(read(EXAMPLES)), restore=True, name="The invented examples", kind="examples")
    return see("/")


@router.post(UPLOAD_PATH)
def upload(
    files: list[UploadFile],
    site: TheSite,
    text_column: Text = "",
    date_order: Text = "",
    encoding: Text = "",
    replace: Annotated[bool, Form()] = False,
) -> Response:
    if not (sources := [source_of(file) for file in files if file.filename]):
        raise InputError("Choose a file first.")
    order: Any = date_order if date_order in ("dmy", "mdy", "ymd") else None
    options = ReadOptions(
        {"text": text_column} if text_column.strip() else {}, order, encoding.strip() or None
    )
    return see(f"{UPLOAD_PATH}/{site.uploads.start(site.collection, sources, options, replace)}")


@router.get(UPLOAD_PATH + "/{id_}")
def progress(id_: str, request: Request, site: TheSite) -> Response:
    return render(request, "upload.html", upload=site.uploads.get(id_))


@router.get("/feeds")
def feeds(request: Request, site: TheSite) -> Response:
    followed = sorted(site.collection.feeds.all(), key=lambda feed: _WORST_FIRST.index(feed.status))
    return render(request, "feeds.html", feeds=followed, minutes=site.polling.minutes)


@router.post("/feeds")
def follow(collection: TheCollection, urls: Text = "") -> Response:
    for url in urls.split() or [""]:
        collection.feeds.add(_with_scheme(url))
    return see("/feeds")


def _with_scheme(typed: str) -> str:
    host = re.split("[:/]", typed)[0]
    if "://" in typed or not ("." in host or is_loopback(host)):
        return typed
    return f"{'http' if is_loopback(host) else 'https'}://{typed}"


@router.post("/feeds/poll")
def poll(collection: TheCollection) -> Response:
    collection.feeds.poll_soon()
    return see("/feeds")


@router.post("/feeds/{id_}/remove")
def unfollow(id_: int, collection: TheCollection) -> Response:
    collection.feeds.remove(id_)
    return see("/feeds")


@router.get("/api")
def reference(request: Request) -> Response:
    return render(request, "reference.html", paths=request.app.openapi()["paths"])
