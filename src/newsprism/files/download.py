"""Fetch an address that came from an article, within limits of size and time."""

import asyncio
import ipaddress
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import httpx

from newsprism.errors import InputError

_MAX_REDIRECTS = 5


def download(url: str, max_bytes: int, seconds: float, allow_private: bool = False) -> bytes:
    """The body at `url`. No redirect can lead to a private or local address unless that is allowed."""
    try:
        # A deadline for the whole exchange, since a server can trickle bytes to defeat any single time-out.
        exchange = asyncio.wait_for(_download(url, max_bytes, allow_private), seconds)
        # In a notebook, the caller's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, exchange).result()
    except TimeoutError as error:
        raise InputError(f"it did not arrive within {seconds:g} seconds") from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, OverflowError) as error:
        raise InputError(str(error) or type(error).__name__) from error


async def _download(url: str, max_bytes: int, allow_private: bool) -> bytes:
    for _ in range(_MAX_REDIRECTS + 1):
        target = httpx.URL(url)
        if target.scheme not in ("http", "https"):
            raise InputError("only http and https addresses are fetched")
        host = target.raw_host.decode()
        # Connecting to the address that was checked leaves no room for a second, different look-up.
        pinned = target.copy_with(host=await _address(host, allow_private))
        headers = {"Host": target.netloc.decode(), "User-Agent": "newsprism", "Accept-Encoding": "identity"}
        async with (
            httpx.AsyncClient(timeout=None) as client,
            client.stream("GET", pinned, headers=headers, extensions={"sni_hostname": host}) as response,
        ):
            if response.has_redirect_location:
                url = urljoin(url, response.headers["location"])
                continue
            if not response.is_success:
                raise InputError(f"the server answered {response.status_code}")
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > max_bytes:
                    raise InputError(f"it is larger than the limit of {max_bytes:,} bytes")
            return bytes(body)
    raise InputError(f"it redirects more than {_MAX_REDIRECTS} times")


async def _address(host: str, allow_private: bool) -> str:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = sorted(
        (ipaddress.ip_address(entry[4][0]) for entry in found), key=lambda address: address.version
    )
    if not allow_private and not all(address.is_global for address in addresses):
        raise InputError(f"{host} is a private or local address")
    return str(addresses[0])
