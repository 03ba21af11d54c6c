"""Keep requests away from private and local addresses."""

import ipaddress
import re
import socket
from typing import Any

from newsprism.errors import InputError

_IPV4_AT_THE_END = [
    ipaddress.ip_network(block) for block in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]
# Python's own list lacks these in some versions: local translation, old site-local addresses, and Teredo.
_LOCAL = [ipaddress.ip_network(block) for block in ("64:ff9b:1::/48", "fec0::/10", "2001::/32")]
_LOCAL_NAME = re.compile(r"(?i)[^.]+\.?|.*\.(localhost|local|localdomain|internal|lan|home\.arpa)\.?")


class PrivateAddress(InputError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private or local address; to fetch it, start newsprism with --allow-private"
        )


def is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    if any(address in block for block in _IPV4_AT_THE_END):
        address = ipaddress.IPv4Address(address.packed[-4:])
    address = getattr(address, "sixtofour", None) or address
    return address.is_global and not address.is_multicast and not any(address in block for block in _LOCAL)


class Guard:
    """For one request. Its host is checked beforehand, and as httpcore's `trace` it checks the connection."""

    def __init__(self, host: str) -> None:
        self._host, self._direct = host, True
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except socket.gaierror:
            # Behind a proxy, often only the proxy can look names up.
            public = not _LOCAL_NAME.fullmatch(host)
        else:
            public = all(is_public(ipaddress.ip_address(entry[4][0])) for entry in found)
        if not public:
            raise PrivateAddress(host)

    def __call__(self, event: str, details: dict[str, Any]) -> None:
        """A second look-up can give another answer. The user's own proxy may be anywhere."""
        if event == "connection.connect_tcp.started":
            self._direct = details["host"] == self._host
        elif event == "connection.connect_tcp.complete" and self._direct:
            stream = details["return_value"]
            if not is_public(ipaddress.ip_address(stream.get_extra_info("server_addr")[0])):
                stream.close()
                raise PrivateAddress(self._host)
