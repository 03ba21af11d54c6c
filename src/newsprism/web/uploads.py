"""Add uploaded files in the background, so that a page can show how far they have got."""

import secrets
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from fastapi import UploadFile

from newsprism.collection.store import Collection
from newsprism.errors import InputError, NewsprismError, NotFound
from newsprism.formats.articles import spool_articles
from newsprism.formats.dispatch import kind_of
from newsprism.formats.feeds import listed_feeds
from newsprism.formats.options import ReadOptions
from newsprism.formats.sources import Source
from newsprism.runtime.records import scratch_file

_REMEMBERED = 20


@dataclass
class Upload:
    names: list[str]
    reading: str = ""
    stored: int = 0
    to_store: int = 0
    finished: bool = False
    abandoned: bool = False
    outcomes: dict[str, int] = field(
        default_factory=lambda: dict.fromkeys(["added", "replaced", "unchanged", "removed", "feeds"], 0)
    )
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Which sheets and columns were used."""


def source_of(file: UploadFile) -> Source:
    """A copy that outlives the request. Its name picks the format, and is never opened."""
    shutil.copyfileobj(file.file, copy := scratch_file())
    name = file.filename or "upload"
    try:
        return Source(copy, name, Path(name))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


class Uploads:
    def __init__(self) -> None:
        self._uploads: dict[str, Upload] = {}
        self._worker = ThreadPoolExecutor(1)

    def start(
        self, collection: Collection, sources: Sequence[Source], options: ReadOptions, replacing: bool
    ) -> str:
        id_, upload = secrets.token_hex(8), Upload([source.name for source in sources])
        self._uploads = {**dict(list(self._uploads.items())[-_REMEMBERED:]), id_: upload}
        self._worker.submit(
            _add, upload, collection, sources, replace(options, on_skip=upload.skipped.append), replacing
        )
        return id_

    def get(self, id_: str) -> Upload:
        if id_ not in self._uploads:
            raise NotFound(
                "This upload is no longer known. If the server was restarted, upload the file again."
            )
        return self._uploads[id_]

    def abandon(self) -> None:
        for upload in self._uploads.values():
            upload.abandoned = True
        self._worker.shutdown(cancel_futures=True)


def _add(
    upload: Upload, collection: Collection, sources: Sequence[Source], options: ReadOptions, replacing: bool
) -> None:
    def on_progress(stored: int, total: int) -> None:
        upload.stored, upload.to_store = stored, total
        if upload.abandoned:
            raise InputError("the server was stopped")

    for source in sources:
        try:
            upload.reading = source.name
            on_progress(0, 0)
            if kind_of(source, options) == "feed list":
                for url in listed_feeds(source.whole("feed")):
                    try:
                        collection.feeds.add(url)
                        upload.outcomes["feeds"] += 1
                    except InputError as error:
                        options.on_skip(f"{source.name}: {error}")
                continue
            articles = spool_articles(source, options)
            upload.notes += articles.reading.lines()
            for addition in collection.add(
                articles, replace=replacing, kind="upload", on_skip=options.on_skip, on_progress=on_progress
            ):
                if addition.outcome != "refused":
                    upload.outcomes[addition.outcome] += 1
        except Exception as error:  # Nobody else would hear of it on this thread.
            cause = str(error) if isinstance(error, NewsprismError) else repr(error)
            options.on_skip(cause if cause.startswith(source.name) else f"{source.name}: {cause}")
    upload.finished = True
