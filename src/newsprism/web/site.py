"""What every route is given: the collection and its settings, and the request's filter."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, Form, Query, Request

from newsprism.collection.feeds.settings import Polling
from newsprism.collection.storage.filters import Filter
from newsprism.collection.store import Collection
from newsprism.web.uploads import Uploads


@dataclass
class Site:
    collection: Collection
    polling: Polling
    translator: Any = None
    uploads: Uploads = field(default_factory=Uploads)
    _translating: threading.Lock = field(default_factory=threading.Lock)

    def english(self, texts: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """For each foreign text and its language, a translation; empty where the model failed."""
        with self._translating:
            return self.translator.sentences(list(dict.fromkeys(texts)))


async def _site(request: Request) -> Site:
    return request.app.state.site


async def _collection(request: Request) -> Collection:
    return request.app.state.site.collection


_Several = Annotated[tuple[str, ...], Query()]


async def _filter(
    since: str = "",
    until: str = "",
    lang: _Several = (),
    source: _Several = (),
    country: _Several = (),
    topic: _Several = (),
    kind: _Several = (),
    entity: _Several = (),
) -> Filter:
    subjects = {"country": country, "topic": topic, "kind": kind, "entity": entity}
    return Filter(since=since, until=until, lang=lang, source=source, **subjects)


TheSite = Annotated[Site, Depends(_site)]
TheCollection = Annotated[Collection, Depends(_collection)]
Where = Annotated[Filter, Depends(_filter)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**12)]
Text = Annotated[str, Form()]
