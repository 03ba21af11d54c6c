"""Turn away requests that come from another site, lack the token, or are too large."""

import base64
import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsprism.formats.limits import MEGABYTE

MAX_REQUEST_BYTES = 25 * MEGABYTE
MAX_UPLOAD_BYTES = 500 * MEGABYTE
UPLOAD_PATH = "/uploads"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        limit, received = MAX_UPLOAD_BYTES if scope["path"] == UPLOAD_PATH else MAX_REQUEST_BYTES, 0

        async def counted_receive() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, f"The request has over {limit:,} bytes, which is the limit.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if refusal := self._refusal(Headers(scope=scope), scope["method"], limit):
            challenge = {"WWW-Authenticate": 'Basic realm="newsprism"'} if refusal[0] == 401 else None
            await JSONResponse({"detail": refusal[1]}, refusal[0], challenge)(
                scope, receive, send_with_headers
            )
        else:
            await self._app(scope, counted_receive, send_with_headers)

    def _refusal(self, headers: Headers, method: str, limit: int) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            # Another site can point its own name at this machine. With a token it gains nothing by that.
            if not (self._token or is_loopback(urlsplit(f"//{host}").hostname or "")):
                return (
                    403,
                    "This server answers only to localhost. To use another name, start it with a token.",
                )
            foreign = origin is not None and urlsplit(origin).netloc.lower() != host.lower()
        except ValueError:
            return 400, "The Host or Origin header is malformed."
        following_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not following_a_link):
            return 403, "Requests from other sites are refused."
        if self._token and not hmac.compare_digest(_credential(headers), self._token.encode()):
            return (
                401,
                "Send the token as `Authorization: Bearer TOKEN`, or as the password with any user name.",
            )
        if (length := int(headers.get("content-length", 0))) > limit:
            return 413, f"The request has {length:,} bytes, and the limit is {limit:,}."
        return None


def _credential(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        return (
            base64.b64decode(value).partition(b":")[2]
            if scheme.lower() == "basic"
            else value.strip().encode("latin-1")
        )
    return b""
