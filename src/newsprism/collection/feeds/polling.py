"""Poll a collection's feeds, each on a thread of its own, and add what is new."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from newsprism.article.addresses import without_login
from newsprism.collection.adding import Adder
from newsprism.collection.feeds.settings import Polling
from newsprism.collection.feeds.visit import Unfollowed, Visit
from newsprism.collection.storage import polls
from newsprism.collection.storage.database import Database, Row
from newsprism.collection.storage.sweeping import sweep
from newsprism.errors import NewsprismError, StorageError
from newsprism.net.download import Refused
from newsprism.net.politeness import PoliteFetcher
from newsprism.runtime.progress import log

_FEEDS_AT_ONCE = 64
_NEVER = 1e12
_SECONDS_BETWEEN_SWEEPS = 600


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
        self._fetcher = PoliteFetcher(how.spacing, how.timeout, how.allow_private)
        self._running: dict[int, threading.Thread] = {}

    def once(self) -> None:
        """Poll every feed, but one whose server has asked for a pause."""
        start = time.time()
        while self._start_due(start) or self._running:
            time.sleep(0.05)

    def forever(self, stop: threading.Event) -> None:
        # A restart often comes with a cure, such as another option.
        with suppress(StorageError), self._database.write() as connection:
            polls.make_failing_due(connection)
        swept = time.time()
        while not stop.is_set():
            try:
                if time.time() > swept + _SECONDS_BETWEEN_SWEEPS:
                    sweep(self._database)
                    swept = time.time()
                self._start_due(time.time() - 60 * self._how.minutes)
            except StorageError as error:
                log.error("%s", error)
                stop.wait(60)
            stop.wait(0.5)

    def _start_due(self, polled_before: float) -> bool:
        self._running = {number: thread for number, thread in self._running.items() if thread.is_alive()}
        wanted = (polled_before, self._running, _FEEDS_AT_ONCE - len(self._running))
        with self._database.read() as connection:
            if not polls.due(connection, *wanted):
                return False
        # Marking them under the lock keeps `watch` and `serve` from both polling one feed.
        with self._database.write() as connection:
            for feed in (feeds := polls.due(connection, *wanted)):
                polls.update(connection, feed["number"], {"polled": time.time()})
        for feed in feeds:
            thread = self._running[feed["number"]] = threading.Thread(
                target=self._poll, args=[feed], daemon=True
            )
            thread.start()
        return True

    def _poll(self, feed: Row) -> None:
        state: dict[str, Any]
        try:
            added, state = Visit(feed, self._database, self._adder, self._fetcher, self._how).run()
            error, state = (
                None,
                state | {"last_success": time.time()} | ({"last_new": time.time()} if added else {}),
            )
        except Unfollowed:
            return
        except Exception as fault:  # Whatever went wrong must be on record, or it looks like no news.
            error = str(fault) if isinstance(fault, NewsprismError) else f"{type(fault).__name__}: {fault}"
            added, state = 0, {"last_error": time.time()}
            if isinstance(fault, Refused) and fault.status == 410:
                error += ", so it is no longer polled. To try again, remove it and follow it anew"
                state["not_before"] = _NEVER
            state["error"] = error
        url = state.get("moved_to") or feed["moved_to"] or without_login(feed["url"])
        with suppress(NewsprismError), self._database.write() as connection:
            state.setdefault("not_before", self._fetcher.banned_until(url))
            polls.update(connection, feed["number"], state)
        self._report(Poll(url, added, error, state.get("notice")))
