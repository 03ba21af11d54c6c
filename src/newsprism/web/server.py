"""Put the routes together, and run them beside the feed poller."""

import gc
import socket
import sys
import threading
from functools import partial
from importlib import resources
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from newsprism.catalogue import import_research
from newsprism.collection.feeds.settings import Polling
from newsprism.collection.store import Collection
from newsprism.errors import Busy, InputError, NewsprismError, NotFound, StorageError
from newsprism.web import api_collection, api_following, api_verbs, input_pages, search_pages, story_pages
from newsprism.web.guard import Guard, is_loopback
from newsprism.web.rendering import render
from newsprism.web.site import Site

_MIN_TOKEN = 12


def create_app(site: Site, token: str | None) -> FastAPI:
    # FastAPI's own documentation pages would load their scripts from another host.
    app = FastAPI(title="newsprism", version=version("newsprism"), docs_url=None, redoc_url=None)
    app.state.site = site
    for module in (api_collection, api_following, api_verbs, story_pages, search_pages, input_pages):
        app.include_router(module.router)
    shared_style = (resources.files("newsprism.report") / "templates" / "style.css").read_bytes()
    app.add_route(
        "/static/style.css", lambda _: Response(shared_style, media_type="text/css"), include_in_schema=False
    )
    app.mount("/static", StaticFiles(packages=[("newsprism.web", "static")]))
    for kind in (NewsprismError, HTTPException, RequestValidationError, UnicodeEncodeError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        status, message = 422, "; ".join(faults)
    else:
        statuses = ((NotFound, 404), (Busy, 503), (ValueError, 422), (StorageError, 507), (Exception, 500))
        status, message = next(status for kind, status in statuses if isinstance(error, kind)), str(error)
    message = message.encode(errors="replace").decode()
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    return render(request, "error.html", status=status, message=message, missing=status == 404)


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not (is_loopback(host) or token):
        raise InputError(
            f"Other machines can reach {host!r}, so serving there needs a token. Set NEWSPRISM_TOKEN."
        )
    if token and len(token) < _MIN_TOKEN:
        raise InputError(f"The token has {len(token)} characters, and needs at least {_MIN_TOKEN}.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot serve on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from error
    # Without this, an answer in two packets waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    collection: Collection, listener: socket.socket, how: Polling, token: str | None, translator: str | None
) -> None:
    site, stop = Site(collection, how), threading.Event()
    if translator:
        translation = import_research("newsprism.research.translation", "translate")
        site.translator = translation.Translator(
            translation.DEFAULT_MODEL if translator == "default" else translator
        )
    watch = partial(collection.watch, how, stop=stop)
    if not collection.reindexer.in_background(then=watch):
        collection.warm_up()
        threading.Thread(target=watch, daemon=True).start()
    config = uvicorn.Config(
        create_app(site, token), log_level="warning", access_log=False, timeout_graceful_shutdown=3
    )
    # Otherwise the collector goes through all that is loaded, for 60 ms, every few large pages.
    gc.freeze()
    host, port = listener.getsockname()[:2]
    print(
        f"newsprism is at http://{f'[{host}]' if ':' in host else host}:{port}/  (Ctrl-C stops it)",
        file=sys.stderr,
    )
    try:
        uvicorn.Server(config).run([listener])
    finally:
        stop.set()
        site.uploads.abandon()
