"""One poll of one feed: fetch it and the pages of its new entries, and add them."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import urldefrag

from newsprism.article import Article
from newsprism.article.addresses import on_one_server, with_login_of
from newsprism.article.traits import key
from newsprism.collection.adding import Adder
from newsprism.collection.feeds.discovery import discover
from newsprism.collection.feeds.pages import SiteLines, read_page, with_page
from newsprism.collection.feeds.settings import Polling
from newsprism.collection.matching import Arrival, Rules
from newsprism.collection.storage import polls
from newsprism.collection.storage.database import Connection, Database, Row
from newsprism.errors import InputError
from newsprism.formats.dispatch import downloaded, kind_of
from newsprism.formats.feeds import read_feed
from newsprism.formats.limits import MAX_BYTES
from newsprism.formats.options import ReadOptions
from newsprism.formats.rows import scraped_articles
from newsprism.formats.sources import Source
from newsprism.net.download import Download, Request
from newsprism.net.politeness import Disallowed, NotYet, PoliteFetcher

_TRIES = 3
_REQUESTS_IN_A_DEADLINE = 4
_SURELY_WHOLE = 1000


class Unfollowed(Exception):
    """The user has removed the feed while it was being polled."""


class Visit:
    def __init__(
        self, feed: Row, database: Database, adder: Adder, fetcher: PoliteFetcher, how: Polling
    ) -> None:
        self._feed, self._database, self._adder, self._fetcher, self._how = (
            feed,
            database,
            adder,
            fetcher,
            how,
        )
        self._deadline = time.time() + _REQUESTS_IN_A_DEADLINE * how.timeout
        self._faults: list[str] = []
        with database.read() as connection:
            self._tries = polls.load_tries(connection, feed["number"])

    def run(self) -> tuple[int, dict[str, Any]]:
        """How many articles it brought, and what to remember of the feed."""
        answer, source, moved_to = self._fetch_feed()
        if answer.unchanged:
            return 0, {"notice": self._feed["notice"], "moved_to": moved_to}
        feed = read_feed(source, scope=self._feed["scope"])
        if feed.fault and not feed.records:
            raise InputError(feed.fault)
        self._faults += [feed.fault] if feed.fault else []
        located = scraped_articles(feed.records, ReadOptions(on_skip=self._faults.append))
        added = self._add({self._digest(entry): entry for _, entry in located})
        more = f" (and {len(self._faults) - 1} more)" if len(self._faults) > 1 else ""
        return added, {
            "notice": self._faults[0] + more if self._faults else None,
            "moved_to": moved_to,
            "title": feed.title,
            "etag": answer.headers.get("etag"),
            "modified": answer.headers.get("last-modified"),
        }

    def _digest(self, entry: Article) -> str:
        """Without its id, which may rotate. Format 1 left a removed entry's fingerprint."""
        return (
            entry.fingerprint
            if entry.fingerprint in self._tries
            else str(key(f"{entry.fingerprint}{entry.url}"))
        )

    def _fetch_feed(self) -> tuple[Download, Source, str | None]:
        """The answer and its content, and where to ask next time."""
        conditions = {"If-None-Match": self._feed["etag"], "If-Modified-Since": self._feed["modified"]}
        unfinished = any(self._tries.values())
        headers = {
            name: value for name, value in conditions.items() if value and value.isascii() and not unfinished
        }
        moved_to = self._feed["moved_to"]
        answer = self._fetch(url := moved_to or self._feed["url"], headers)
        source, moved_to = downloaded(url, answer), answer.moved_to or moved_to
        if answer.unchanged or kind_of(source, ReadOptions()) not in ("page", "sitemaps"):
            return answer, source, moved_to
        found = discover(answer, source, self._fetch)
        # That a list has not changed says nothing of its sitemap.
        return answer._replace(headers={}), found.source, found.address

    def _fetch(self, address: str, headers: Mapping[str, str] | None = None) -> Download:
        url = with_login_of(self._feed["url"], address)
        typed = self._feed["typed"] and on_one_server(self._feed["url"], url)
        return self._fetcher.feed(Request(url, MAX_BYTES["feed"], typed, headers or {}), self._deadline)

    def _add(self, entries: dict[str, Article]) -> int:
        due = {digest: entry for digest, entry in entries.items() if self._tries.get(digest, _TRIES)}
        links = Counter(urldefrag(entry.url or "").url for entry in entries.values())
        pages = {}
        for digest, entry in due.items():
            if fields := self._page(digest, entry, shared=links[urldefrag(entry.url or "").url] > 1):
                pages[digest] = fields
        with self._database.read() as connection:
            site_lines = SiteLines(connection, [(due[digest], fields) for digest, fields in pages.items()])
        arrivals = {digest: Arrival(entry, known=digest not in due) for digest, entry in entries.items()}
        for digest, fields in pages.items():
            try:
                arrivals[digest] = Arrival(with_page(due[digest], fields, site_lines), due[digest])
                self._tries[digest] = 0
            except InputError as error:
                self._failed(digest, due[digest], error)
        additions = self._adder.add([*arrivals.values()] if due else [], Rules(from_feed=True), self._import)
        with self._database.write() as connection:
            self._import(connection)
            site_lines.save(connection)
            polls.save_tries(
                connection, self._feed["number"], {digest: self._tries[digest] for digest in entries}
            )
        return sum(addition.outcome == "added" for addition in additions)

    def _page(self, digest: str, entry: Article, shared: bool) -> dict[str, Any] | None:
        if not (self._how.pages and entry.url) or (not entry.partial and len(entry.text) >= _SURELY_WHOLE):
            self._tries[digest] = 0
            return None
        with self._database.read() as connection:
            self._import(connection)
        try:
            request = Request(with_login_of(self._feed["url"], entry.url), MAX_BYTES["page"])
            return read_page(entry, self._fetcher.page(request, self._deadline), shared)
        except InputError as error:
            self._failed(digest, entry, error)
            return None

    def _failed(self, digest: str, entry: Article, error: InputError) -> None:
        self._faults.append(f"{entry.url}: {error}")
        final = isinstance(error, Disallowed) or getattr(error, "status", 0) in (401, 403, 410, 451)
        self._tries[digest] = (
            0 if final else self._tries.get(digest, _TRIES) - (not isinstance(error, NotYet))
        )

    def _import(self, connection: Connection, _digest: str = "") -> int:
        if found := polls.import_of(connection, self._feed["number"]):
            return found
        raise Unfollowed
