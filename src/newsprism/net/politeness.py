"""Fetch as a polite crawler does: by each site's robots.txt and Retry-After, with pauses between requests."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from newsprism.article.addresses import without_login
from newsprism.errors import InputError
from newsprism.net import robots
from newsprism.net.download import Download, Refused, Request, download

LONGEST_BAN = 86400
_USUAL_BAN = 300
_ROBOTS_SECONDS = 3600


class Disallowed(InputError):
    """The site's robots.txt forbids it."""


class NotYet(InputError):
    """The host cannot be asked before the deadline."""


@dataclass
class _Host:
    free_at: float = 0
    banned_until: float = 0
    crawl_delay: float = 0
    rules: dict[str, tuple[float, robots.Robots]] = field(default_factory=dict)
    reading_robots: threading.RLock = field(default_factory=threading.RLock)


class PoliteFetcher:
    """Threads can share one, and then space their requests together."""

    def __init__(self, spacing: float, seconds: float, allow_private: bool) -> None:
        self._spacing, self._seconds, self._allow_private = spacing, seconds, allow_private
        self._hosts: dict[str, _Host] = defaultdict(_Host)
        self._lock = threading.Lock()

    def feed(self, request: Request, deadline: float) -> Download:
        """A feed is there to be polled, and the user asked for it, so robots.txt is not consulted."""
        return self._fetch(request, deadline)

    def page(self, request: Request, deadline: float) -> Download:
        def before_redirect(target: str) -> None:
            self._check_robots(target, deadline)
            self._wait_turn(target, deadline)

        self._check_robots(request.url, deadline)
        return self._fetch(replace(request, before_redirect=before_redirect), deadline)

    def banned_until(self, url: str) -> float:
        return self._host(url).banned_until

    def _host(self, url: str) -> _Host:
        try:
            name = urlsplit(without_login(url)).netloc.lower()
        except ValueError as error:
            raise InputError(f"it is not a valid address ({error})") from error
        with self._lock:
            return self._hosts[name]

    def _fetch(self, request: Request, deadline: float) -> Download:
        self._wait_turn(url := request.url, deadline)
        seconds = min(self._seconds, max(round(deadline - time.time()), 1))
        try:
            return download(request, seconds, self._allow_private)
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
            read_at, rules = host.rules.get(parts.scheme, (0, None))
            if rules is None or read_at < time.time() - _ROBOTS_SECONDS:
                request = Request(f"{parts.scheme}://{parts.netloc}/robots.txt", robots.MAX_BYTES, cut=True)
                try:
                    rules = robots.Robots(self._fetch(request, deadline).body)
                except Refused as error:
                    # By RFC 9309 a missing file allows everything, and a failing one nothing.
                    if error.status >= 500 or error.status == 429:
                        raise
                    rules = robots.Robots(b"")
                host.rules[parts.scheme], host.crawl_delay = (time.time(), rules), rules.crawl_delay
        if not rules.allow(url):
            raise Disallowed("the site's robots.txt forbids it")
