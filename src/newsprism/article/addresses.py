"""Web addresses: what may be shown of one, and when two lead to the same place."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

_LOGIN = re.compile(r"(?i)^([a-z]+://)[^/?#]*@")
# Only those that never choose a page. `id`, `ref` and `source` sometimes do.
_TRACKING = re.compile(
    r"(?i)(utm|at|ns|mtm|pk|itm|mc|wt)[_.]|(fb|g|d|ms|y|ys|tw)cl?k?id$|(xtor|ocid|ito|cmp|cmpid|smid|ncid|igshid)$"
)
_FEED_MARKS = ("rss", "feed", "atom")
_GOOGLE_LINK = re.compile(r"https?://(www\.|news\.)?google\.[a-z.]+/(news/)?url\?")


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(re.match(r"(?i)(https?://|feed:(//|https?://))", text))


def as_http(address: str) -> str:
    """`feed://host` and `feed:https://host` only ask a browser to open a feed reader."""
    return re.sub(r"(?i)^feed:(?://)?(https?://)?", lambda found: found[1] or "http://", address)


def without_login(address: str) -> str:
    return _LOGIN.sub(r"\1", address)


def with_login_of(origin: str, address: str) -> str:
    """The address with the origin's name and password, if it is on the same server."""
    login = _LOGIN.match(origin)
    if not (login and on_one_server(origin, address)):
        return address
    return without_login(address).replace("://", login[0][login.end(1) - 3 :], 1)


def on_one_server(origin: str, address: str) -> bool:
    """A step from http to https stays on the server. A step back would show its password to the network."""
    ours, theirs = (re.split("[/?#]", without_login(one).lower())[:3] for one in (origin, address))
    return ours[2:] == theirs[2:] and theirs[0] in (ours[0], "https:")


def unwrapped(link: str) -> str:
    """Where a link through Google's redirector leads."""
    target = dict(parse_qsl(link.partition("?")[2])) if _GOOGLE_LINK.match(link) else {}
    return next(filter(is_address, (target.get("url", ""), target.get("q", ""))), link)


def cleaned(address: str) -> tuple[str, str]:
    """The site, and the rest without what differs between links to one page. A fragment may name a post."""
    try:
        parts = urlsplit(unwrapped(address.strip()))
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return "", address
    query, fragment = (
        sorted(
            f"{key}={value}"
            for key, value in parse_qsl(part, keep_blank_values=True)
            if not (_TRACKING.match(key) or (value or key).lower() in _FEED_MARKS)
        )
        for part in (parts.query, parts.fragment)
    )
    site = (parts.hostname or "").removeprefix("www.") + port
    return site, f"{unquote(parts.path).rstrip('/')}?{'&'.join(query)}#{'&'.join(fragment)}"
