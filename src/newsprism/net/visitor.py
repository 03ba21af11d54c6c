"""Fetch as a polite crawler does: by each site's robots.txt and Retry-After, with pauses between requests."""

import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from protego import Protego

from newsprism.errors import InputError
from newsprism.net.download import USER_AGENT, Download, Refused, download

LONGEST_BAN = 86400
_USUAL_BAN = 300
_ROBOTS_BYTES, _ROBOTS_SECONDS = 2**20, 3600
_LONGEST_PAUSE = 60


class Disallowed(InputError):
    """The site's robots.txt forbids it."""


class NotYet(InputError):
    """The host cannot be asked before the deadline."""


@dataclass
class _Host:
    free_at: float = 0
    banned_until: float = 0
    crawl_delay: float = 0
    robots: dict[str, tuple[float, Protego]] = field(default_factory=dict)
    reading_robots: threading.RLock = field(default_factory=threading.RLock)


class Visitor:
    """Threads can share one, and then space their requests together."""

    def __init__(self, spacing: float, seconds: float, allow_private: bool) -> None:
        self._spacing, self._seconds, self._allow_private = spacing, seconds, allow_private
        self._hosts: dict[str, _Host] = defaultdict(_Host)
        self._lock = threading.Lock()

    def feed(
        self, url: str, max_bytes: int, deadline: float, typed: bool, headers: Mapping[str, str]
    ) -> Download:
        """A feed is there to be polled, and the user asked for it, so robots.txt is not consulted."""
        return self._fetch(url, max_bytes, deadline, typed=typed, headers=headers)

    def page(self, url: str, max_bytes: int, deadline: float) -> Download:
        def before_redirect(target: str) -> None:
            self._check_robots(target, deadline)
            self._wait_turn(target, deadline)

        self._check_robots(url, deadline)
        return self._fetch(url, max_bytes, deadline, before_redirect=before_redirect)

    def banned_until(self, url: str) -> float:
        return self._host(url).banned_until

    def _host(self, url: str) -> _Host:
        try:
            name = urlsplit(url).netloc.lower()
        except ValueError as error:
            raise InputError(f"it is not a valid address ({error})") from error
        with self._lock:
            return self._hosts[name]

    def _fetch(self, url: str, max_bytes: int, deadline: float, **options: object) -> Download:
        self._wait_turn(url, deadline)
        seconds = min(self._seconds, max(round(deadline - time.time()), 1))
        try:
            return download(url, max_bytes, seconds, self._allow_private, **options)  # type: ignore[arg-type]
        except Refused as error:
            if error.retry_after is not None or error.status == 429:
                ban = _USUAL_BAN if error.retry_after is None else min(error.retry_after, LONGEST_BAN)
                self._host(url).banned_until = self._host(error.url).banned_until = time.time() + ban
            raise

    def _wait_turn(self, url: str, deadline: float) -> None:
        host = self._host(url)
        with self._lock:
            turn = max(time.time(), host.free_at)
            if turn <= deadline:
                host.free_at = turn + max(self._spacing, host.crawl_delay)
        if turn > deadline:
            raise NotYet("there was no time left for it")
        time.sleep(max(turn - time.time(), 0))
        if (left := host.banned_until - time.time()) > 0:
            raise NotYet(f"the server has asked to be left alone for {left:.0f} more seconds")

    def _check_robots(self, url: str, deadline: float) -> None:
        host, parts = self._host(url), urlsplit(url)
        with host.reading_robots:
            read_at, rules = host.robots.get(parts.scheme, (0, None))
            if rules is None or read_at < time.time() - _ROBOTS_SECONDS:
                try:
                    text = self._fetch(
                        f"{parts.scheme}://{parts.netloc}/robots.txt", _ROBOTS_BYTES, deadline
                    ).body
                except Refused as error:
                    # By RFC 9309 a missing file allows everything, and a failing one nothing.
                    if error.status >= 500 or error.status == 429:
                        raise
                    text = b""
                rules = Protego.parse(text.decode("utf-8-sig", "replace"))
                host.robots[parts.scheme] = time.time(), rules
                host.crawl_delay = min(rules.crawl_delay(USER_AGENT) or 0, _LONGEST_PAUSE)
        if not rules.can_fetch(url, USER_AGENT):
            raise Disallowed("the site's robots.txt forbids it")
