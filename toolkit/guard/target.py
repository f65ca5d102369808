"""Where a URL leads, parsed by the standard that the browser follows."""

from __future__ import annotations

import re
from ipaddress import ip_address
from typing import NamedTuple

from ada_url import URL

from .addresses import Address, is_localhost

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
_ODD_IN_HOST = re.compile(r"[^a-z0-9._:-]")
_SHOWN_HOST_CHARS = 64


class Target(NamedTuple):
    scheme: str
    host: str  # lower-case punycode with no brackets or trailing dot; empty if there is none
    port: int | None
    address: Address | None  # set if the host is an IP literal, in any spelling
    path: str
    has_credentials: bool

    @property
    def is_loopback(self) -> bool:
        return self.address.is_loopback if self.address else is_localhost(self.host)


def parse_url(url: str) -> Target | None:
    try:
        parsed = URL(url)
        scheme = parsed.protocol[:-1]
        host = parsed.hostname.lower().strip("[]").rstrip(".")
        address = ip_address(host) if parsed.host_type else None
    except ValueError:
        return None
    port = int(given) if (given := parsed.port) else _DEFAULT_PORTS.get(scheme)
    has_credentials = "@" in url and bool(parsed.username or parsed.password)
    return Target(scheme, host, port, address, parsed.pathname, has_credentials)


def parse_origin(url: str) -> Target | None:
    """The site that owns a document. A blob belongs to the site that made it."""
    target = parse_url(url.removeprefix("blob:"))
    return target if target and target.host else None


def parse_host(host: str, port: int) -> Target | None:
    """A bare host, read as in a URL so that `0x7f.1` is the address that a resolver would see."""
    if _ODD_IN_HOST.search(host.lower()):
        return None
    return parse_origin(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def shown_host(host: str) -> str:
    """A page chooses its host names, so only so much of one may reach the agent."""
    host = _ODD_IN_HOST.sub("?", host)
    return host if len(host) <= _SHOWN_HOST_CHARS else "..." + host[-_SHOWN_HOST_CHARS:]
