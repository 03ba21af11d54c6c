"""Poll a collection's feeds, each on a thread of its own, and add what is new."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from sqlite3 import Row

from newsprism.article import Article
from newsprism.collection.adding import Adder
from newsprism.collection.contents import load_article
from newsprism.collection.database import AMONG, Database, column, listed
from newsprism.collection.feeds.pace import Polling
from newsprism.errors import InputError, NewsprismError, StorageError
from newsprism.formats.contents import downloaded
from newsprism.formats.feeds import read_feed
from newsprism.formats.limits import MAX_BYTES
from newsprism.formats.options import ReadOptions
from newsprism.formats.rows import scraped_articles
from newsprism.net.download import Download, Refused, Request
from newsprism.net.visitor import Disallowed, NotYet, Visitor
from newsprism.progress import log
from newsprism.workers import Compute

_FEEDS_AT_ONCE = 64
_TRIES = 3
_REQUESTS_IN_A_DEADLINE = 4
_SECONDS_REMEMBERED = 30 * 86400
_SURELY_WHOLE = 1000


@dataclass(frozen=True, slots=True)
class Poll:
    url: str
    added: int
    error: str | None
    notice: str | None


class Poller:
    def __init__(
        self, database: Database, adder: Adder, how: Polling, report: Callable[[Poll], None]
    ) -> None:
        self._database, self._adder, self._how, self._report = database, adder, how, report
        self._visitor = Visitor(how.spacing, how.timeout, how.allow_private)
        self._running: dict[int, threading.Thread] = {}

    def once(self) -> None:
        """Poll every feed, but one whose server has asked for a pause."""
        start = time.time()
        while self._start_due(start) or self._running:
            time.sleep(0.05)

    def forever(self, stop: threading.Event) -> None:
        # A restart often comes with a cure, such as another option.
        with suppress(StorageError), self._database.write() as connection:
            connection.execute("UPDATE feeds SET polled = 0 WHERE last_error > coalesce(last_success, 0)")
        while not stop.is_set():
            try:
                self._start_due(time.time() - 60 * self._how.minutes)
            except StorageError as error:
                log.error("%s", error)
                stop.wait(60)
            stop.wait(0.5)

    def _start_due(self, polled_before: float) -> bool:
        self._running = {number: thread for number, thread in self._running.items() if thread.is_alive()}
        due = f"""SELECT number FROM feeds
            WHERE polled < ? AND not_before <= ? AND number NOT {AMONG} ORDER BY polled LIMIT ?"""
        values = (polled_before, time.time(), listed(self._running), _FEEDS_AT_ONCE - len(self._running))
        with self._database.read() as connection:
            if not column(connection, due, *values):
                return False
        # Marking them under the lock keeps `watch` and `serve` from both polling one feed.
        with self._database.write() as connection:
            query = f"UPDATE feeds SET polled = ? WHERE number IN ({due}) RETURNING *"
            feeds = connection.execute(query, (time.time(), *values)).fetchall()
        for feed in feeds:
            thread = self._running[feed["number"]] = threading.Thread(
                target=self._poll, args=[feed], daemon=True
            )
            thread.start()
        return True

    def _poll(self, feed: Row) -> None:
        try:
            added, notice, state = self._read(feed)
            error, state = None, state | {"last_success": time.time(), "notice": notice}
            if added:
                state["last_new"] = time.time()
        except Exception as fault:  # Whatever went wrong must be on record, or it looks like no news.
            error = str(fault) if isinstance(fault, NewsprismError) else f"{type(fault).__name__}: {fault}"
            added, notice, state = 0, None, {"last_error": time.time(), "error": error}
        state["not_before"] = self._visitor.banned_until(feed["url"])
        with suppress(StorageError), self._database.write() as connection:
            assignments = ", ".join(f"{name} = ?" for name in state)
            connection.execute(
                f"UPDATE feeds SET {assignments} WHERE number = ?", (*state.values(), feed["number"])
            )
        self._report(Poll(feed["url"], added, error, notice))

    def _read(self, feed: Row) -> tuple[int, str | None, dict[str, object]]:
        """How many articles it brought, what was amiss, and what to remember for the next poll."""
        deadline = time.time() + _REQUESTS_IN_A_DEADLINE * self._how.timeout
        with self._database.read() as connection:
            seen = {
                row["id"]: row
                for row in connection.execute("SELECT * FROM entries WHERE feed = ?", [feed["number"]])
            }
        unfinished = any(row["tries_left"] for row in seen.values())
        conditions = {"If-None-Match": feed["etag"], "If-Modified-Since": feed["modified"]}
        headers = {
            name: value for name, value in conditions.items() if value and value.isascii() and not unfinished
        }
        answer = self._visitor.feed(Request(feed["url"], MAX_BYTES["feed"], feed["typed"], headers), deadline)
        if answer.unchanged:
            return 0, feed["notice"], {}
        title, entries, faults = _entries(answer, feed["url"])
        articles, remembered = [], []
        for entry in entries:
            known = entry.id in seen and seen[entry.id]["fingerprint"] == entry.fingerprint
            tries = seen[entry.id]["tries_left"] if known else _TRIES
            if tries:
                article, tries = self._complete(entry, tries, deadline, faults, known)
                articles += [article] if article else []
                remembered.append((entry.id, entry.fingerprint, tries, time.time(), feed["number"]))
        additions = self._adder.add(articles, True, Compute(), faults.append)
        with self._database.write() as connection:
            connection.execute(
                f"DELETE FROM entries WHERE feed = ? AND (seen < ? OR tries_left) AND id NOT {AMONG}",
                (feed["number"], time.time() - _SECONDS_REMEMBERED, listed(entry.id for entry in entries)),
            )
            connection.executemany(
                "INSERT OR REPLACE INTO entries SELECT number, ?, ?, ?, ? FROM feeds WHERE number = ?",
                remembered,
            )
        notice = faults[0] + (f" (and {len(faults) - 1} more)" if len(faults) > 1 else "") if faults else None
        state: dict[str, object] = {
            "title": title,
            "etag": answer.headers.get("etag"),
            "modified": answer.headers.get("last-modified"),
        }
        return sum(addition.outcome == "added" for addition in additions), notice, state

    def _complete(
        self, entry: Article, tries: int, deadline: float, faults: list[str], known: bool
    ) -> tuple[Article | None, int]:
        """The article to store, with its page's text if that can be had, and how often to try again."""
        with self._database.read() as connection:
            rows = column(connection, "SELECT row FROM articles WHERE id = ?", entry.id)
            stored = load_article(connection, rows[0]) if rows else None
            twin = "SELECT 1 FROM articles WHERE url = ? AND headline = ?"
            # The user has removed it, or another of the outlet's feeds has brought it.
            if not stored and (known or column(connection, twin, entry.url, entry.headline)):
                return None, 0
        if not (self._how.pages and entry.url) or (not entry.partial and len(entry.text) >= _SURELY_WHOLE):
            return entry, 0
        try:
            page = self._visitor.page(Request(entry.url, MAX_BYTES["page"]), deadline)
            return _with_page(entry, page), 0
        except InputError as error:
            faults.append(f"{entry.url}: {error}")
            final = isinstance(error, Disallowed) or (
                isinstance(error, Refused) and error.status in (401, 403, 410, 451)
            )
            # A summary never takes the place of a text that was fetched before.
            article = None if stored and len(stored.text) > len(entry.text) else entry
            return article, 0 if final else tries - (not isinstance(error, NotYet))


def _entries(answer: Download, url: str) -> tuple[str, list[Article], list[str]]:
    feed = read_feed(downloaded(url, answer))
    if feed.fault and not feed.records:
        raise InputError(feed.fault)
    faults = [feed.fault] if feed.fault else []
    located = scraped_articles(feed.records, ReadOptions(on_skip=faults.append))
    return feed.title, list({article.id: article for _, article in located}.values()), faults


def _with_page(entry: Article, page: Download) -> Article:
    from newsprism.formats.pages import page_fields

    fields = page_fields(downloaded(page.url, page).text("page"), page.url)
    if len(fields["text"]) <= len(entry.text):
        return entry
    dated = (
        {} if entry.published else {key: value for key, value in fields.items() if key.startswith("date_")}
    )
    return replace(
        entry,
        title=entry.title if entry.title not in ("", entry.url) else fields["title"],
        text=fields["text"],
        partial=fields["partial"],
        published=entry.published or fields.get("published"),
        image=entry.image or fields["image"],
        extra={**entry.extra, **dated},
    )
