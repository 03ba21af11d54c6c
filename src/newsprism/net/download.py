"""Fetch an address within limits of size and time, and never a private one unless that is allowed."""

import asyncio
import codecs
import ipaddress
import socket
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urljoin

import httpx

from newsprism.cache import once
from newsprism.errors import InputError

USER_AGENT = "newsprism"
_MAX_REDIRECTS = 5
_PACKINGS = ("", "identity", "none", "utf-8", "gzip", "deflate")
_IPV4_IN_IPV6 = [ipaddress.ip_network(block) for block in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]

_tls = once(httpx.create_ssl_context)


class Download(NamedTuple):
    url: str
    """Where the redirects ended."""
    body: bytes
    headers: Mapping[str, str]
    charset: str | None
    unchanged: bool


class Refused(InputError):
    """The server answered with an error."""

    def __init__(self, response: httpx.Response, url: str) -> None:
        super().__init__(f"the server answered {response.status_code} {response.reason_phrase}".strip())
        self.status, self.url, self.retry_after = response.status_code, url, None
        asked = response.headers.get("retry-after", "").strip()
        with suppress(ValueError, TypeError):
            self.retry_after = (
                float(asked)
                if asked.isdecimal()
                else (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
            )


class PrivateAddress(InputError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private or local address; to fetch it, start newsprism with --allow-private"
        )


def known_charset(name: str | None) -> str | None:
    """Servers say Latin-1 when they were told nothing, so that is left to the document's own declaration."""
    with suppress(LookupError):
        if name and codecs.lookup(name).name not in ("iso8859-1", "ascii") and "a".encode(name):
            return {"gb2312": "gb18030", "gbk": "gb18030"}.get(codecs.lookup(name).name, name)
    return None


def download(
    url: str,
    max_bytes: int,
    seconds: float,
    allow_private: bool = False,
    *,
    typed: bool = False,
    headers: Mapping[str, str] | None = None,
    before_redirect: Callable[[str], None] | None = None,
) -> Download:
    """An address that the user `typed` may be private itself, but what it redirects to may not."""

    async def follow(url: str) -> Download:
        for hop in range(_MAX_REDIRECTS + 1):
            found = await _request(url, max_bytes, allow_private or (typed and not hop), headers or {})
            if isinstance(found, Download):
                return found
            url = found
            if before_redirect:
                before_redirect(url)
        raise InputError(f"it redirects more than {_MAX_REDIRECTS} times")

    # A deadline for the whole exchange, since a server can trickle bytes to defeat any single time-out.
    exchange = asyncio.wait_for(follow(url), seconds)
    try:
        if not asyncio._get_running_loop():
            return asyncio.run(exchange)
        # In a notebook, the caller's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, exchange).result()
    except TimeoutError as error:
        raise InputError(f"it did not arrive within {seconds:g} seconds") from error
    except InputError:
        raise
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, OverflowError) as error:
        raise InputError(str(error) or type(error).__name__) from error


async def _request(url: str, max_bytes: int, allow_private: bool, extra: Mapping[str, str]) -> Download | str:
    """The answer, or the address that it redirects to."""
    target = httpx.URL(url)
    if target.scheme not in ("http", "https") or not target.host:
        raise InputError("only http and https addresses are fetched")
    host = target.raw_host.decode()
    # Connecting to the address that was checked leaves no room for a second, different look-up.
    pinned = target.copy_with(host=await _address(host, allow_private))
    headers = {"Host": target.netloc.decode(), "User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **extra}
    async with (
        httpx.AsyncClient(timeout=None, verify=_tls()) as client,
        client.stream("GET", pinned, headers=headers, extensions={"sni_hostname": host}) as response,
    ):
        if response.has_redirect_location:
            return urljoin(url, response.headers["location"])
        unchanged = response.status_code == httpx.codes.NOT_MODIFIED
        if not (response.is_success or unchanged):
            raise Refused(response, url)
        # Packing of other kinds, or twice over, could expand past any limit within one chunk.
        if (packing := response.headers.get("content-encoding", "")).lower() not in _PACKINGS:
            raise InputError(f"it came packed as {packing[:40]!r}, which was not asked for")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise InputError(f"it is larger than the limit of {max_bytes:,} bytes")
        return Download(
            url, bytes(body), response.headers, known_charset(response.charset_encoding), unchanged
        )


async def _address(host: str, allow_private: bool) -> str:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = sorted(
        (ipaddress.ip_address(entry[4][0]) for entry in found), key=lambda address: address.version
    )
    if not (allow_private or all(map(is_public, addresses))):
        raise PrivateAddress(host)
    return str(addresses[0])


def is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    if any(address in block for block in _IPV4_IN_IPV6):
        address = ipaddress.IPv4Address(address.packed[-4:])
    return address.is_global and not address.is_multicast
