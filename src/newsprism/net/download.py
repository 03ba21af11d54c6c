"""Fetch an address within limits of size and time, and never a private one unless that is allowed."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import httpx

from newsprism.article.addresses import as_http, on_one_server, without_login
from newsprism.article.dates import parse_date
from newsprism.errors import InputError
from newsprism.net.guard import Guard

USER_AGENT = "newsprism"
_MAX_REDIRECTS = 10
_PERMANENT = (301, 308)
_PACKINGS = ("", "identity", "none", "utf-8", "gzip", "deflate")

tls_context = cache(httpx.create_ssl_context)


class Download(NamedTuple):
    url: str
    """Where the redirects ended. Like `moved_to`, it has no password."""
    moved_to: str | None
    """Where the first of them ended, as far as they were permanent."""
    body: bytes
    headers: Mapping[str, str]
    charset: str | None
    unchanged: bool

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


class Refused(InputError):
    """The server answered with an error."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"the server answered {response.status_code} {response.reason_phrase}".strip())
        self.status, self.url, self.retry_after = response.status_code, str(response.url), None
        asked = response.headers.get("retry-after", "").strip()
        with suppress(InputError):
            self.retry_after = (
                float(asked) if asked.isdecimal() else parse_date(asked).timestamp() - time.time()
            )


@dataclass(frozen=True)
class Request:
    url: str
    max_bytes: int
    typed: bool = False
    """The user gave the address, so its server may be a private one. Others that it redirects to may not."""
    headers: Mapping[str, str] = field(default_factory=dict)
    before_redirect: Callable[[str], None] | None = None
    cut: bool = False
    """Whether to take the start of what is too large."""


def download(request: Request, seconds: float, allow_private: bool = False) -> Download:
    """Proxies are taken from the environment."""
    outcome: Future[Download] = Future()

    def run() -> None:
        try:
            outcome.set_result(_exchange(request, seconds, allow_private))
        except Exception as error:
            outcome.set_exception(error)

    # No time-out covers a look-up that hangs or a server that trickles, so those are left behind.
    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(seconds)
    except (TimeoutError, httpx.ReadTimeout) as error:
        raise InputError(f"it did not arrive within {seconds:g} seconds") from error
    except InputError:
        raise
    except Exception as error:  # Each layer, down to SOCKS, has errors of its own.
        raise InputError(str(error) or type(error).__name__) from error


def _exchange(asked: Request, seconds: float, allow_private: bool) -> Download:
    deadline, start = time.monotonic() + seconds, as_http(asked.url)
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **asked.headers}
    # A host's first address may be dead, and must leave time for the others.
    timeout = httpx.Timeout(seconds, connect=seconds / 3)
    with httpx.Client(headers=headers, timeout=timeout, verify=tls_context()) as client:
        request, moved_to, permanent = client.build_request("GET", start), None, True
        for _ in range(_MAX_REDIRECTS + 1):
            if request.url.scheme not in ("http", "https") or not request.url.host:
                raise InputError("only http and https addresses are fetched")
            if not (allow_private or (asked.typed and on_one_server(start, str(request.url)))):
                request.extensions["trace"] = Guard(request.url.raw_host.decode())
            with closing(client.send(request, stream=True)) as response:
                if not response.next_request:
                    body = _body(response, asked, deadline)
                    url, unchanged = without_login(str(request.url)), response.status_code == 304
                    return Download(
                        url, moved_to, body, response.headers, response.charset_encoding, unchanged
                    )
            request = response.next_request
            if permanent := permanent and response.status_code in _PERMANENT:
                moved_to = without_login(str(request.url))
            if asked.before_redirect:
                asked.before_redirect(str(request.url))
        raise InputError(f"it redirects more than {_MAX_REDIRECTS} times")


def _body(response: httpx.Response, asked: Request, deadline: float) -> bytes:
    if not (response.is_success or response.status_code == httpx.codes.NOT_MODIFIED):
        raise Refused(response)
    # Packing of other kinds, or twice over, could expand past any limit within one chunk.
    if (packing := response.headers.get("content-encoding", "")).lower() not in _PACKINGS:
        raise InputError(f"it came packed as {packing[:40]!r}, which was not asked for")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > asked.max_bytes:
            if asked.cut:
                break
            raise InputError(f"it is larger than the limit of {asked.max_bytes:,} bytes")
    return bytes(body[: asked.max_bytes])
