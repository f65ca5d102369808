"""Host lists: one spelling for an entry, and one test of whether a host is on a list."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ada_url import URL

_SCHEME = re.compile(r"\A(?:(?:[a-z][a-z0-9+.-]*|\*):)?//", re.IGNORECASE)
_RANGE = re.compile(r"[0-9.]+/[0-9.]+|[0-9a-f]*:[0-9a-f:.]*:[0-9a-f:.]*/[0-9]+", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::(.*))?", re.DOTALL)
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")


def normalise_host_entry(text: str) -> str:
    """Return `host`, `host:port` or a CIDR range, with the host spelled as a browser spells it.

    Raises ValueError for whatever could only be read as more than its author wrote.
    """
    entry = text.strip()
    if _RANGE.fullmatch(entry):
        return _normalise_range(entry)
    authority, *rest = re.split(r"(?=[/\\?#])", _SCHEME.sub("", entry), maxsplit=1)
    if "@" in authority:
        raise ValueError("a host entry cannot hold a user name or password; give the host alone")
    if rest and rest[0] not in ("/", "/*"):
        raise ValueError(
            f"{entry!r} has the path {rest[0]!r}, but an entry covers a whole host; "
            f"write {authority!r} if all of it is meant"
        )
    host, port = _split_port(authority)
    host = _normalise_host(host.removeprefix("*.").removeprefix("."), entry)
    if port is None or port == "*":
        return host
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65536:
        raise ValueError(f"{entry!r} has the port {port!r}; a port is a number from 1 to 65535")
    return f"{host}:{int(port)}"


def host_matches(host: str, entries: Iterable[str], port: int | None = None) -> bool:
    """Whether an entry covers `host`, which is spelled as a URL parser gives it.

    An entry covers its subdomains and, unless it names a port, every port.
    With `port` None, the ports of entries are ignored.
    """
    ports_by_host, ranges = _index(tuple(entries))
    name = host.lower().rstrip(".")
    address = _address(name)
    if address is not None:
        if any(address in network for network in ranges):
            return True
        name = str(address)
    while name:
        ports = ports_by_host.get(name)
        if ports and (port is None or port in ports or None in ports):
            return True
        name = name.partition(".")[2] if address is None else ""
    return False


def _normalise_range(entry: str) -> str:
    try:
        network = ip_network(entry, strict=False)
    except ValueError:
        raise ValueError(f"{entry!r} is not an address range such as 10.0.0.0/8") from None
    address = entry.partition("/")[0]
    if ip_address(address) != network.network_address:
        raise ValueError(f"{entry!r} could mean one address or many; write {address} or {network}")
    return str(network)


def _split_port(authority: str) -> tuple[str, str | None]:
    if authority.count(":") > 1 and not authority.startswith("["):
        return f"[{authority}]", None
    parts = _HOST_AND_PORT.fullmatch(authority)
    return (parts[1], parts[2]) if parts else (authority, None)


def _normalise_host(host: str, entry: str) -> str:
    if "*" in host:
        raise ValueError(
            f"{entry!r} has a wildcard that is not a leading '*.'; "
            "name a domain, which covers its subdomains, or a range such as 10.0.0.0/8"
        )
    invalid = ValueError(f"{entry!r} is not a host such as example.com or localhost:3000")
    # The URL parser drops tabs and line breaks, which would join two hosts into a third.
    if re.search(r"\s", host):
        raise invalid
    try:
        name: str = URL(f"http://{host}/").hostname.removesuffix(".")
    except ValueError:
        raise invalid from None
    if name.startswith("["):
        return name
    # Browsers read 3000 and 010.0.0.1 as addresses, but not as the ones their author had in mind.
    if not _NAME.fullmatch(name) or (_address(name) and name != host.removesuffix(".")):
        raise invalid
    return name


def _address(host: str) -> IPv4Address | IPv6Address | None:
    if not (host[-1:].isdigit() or ":" in host):
        return None
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@lru_cache(maxsize=256)
def _index(
    entries: tuple[str, ...],
) -> tuple[dict[str, set[int | None]], list[IPv4Network | IPv6Network]]:
    ports_by_host: dict[str, set[int | None]] = {}
    ranges = []
    for entry in map(normalise_host_entry, entries):
        if "/" in entry:
            ranges.append(ip_network(entry))
        else:
            host, port = _split_port(entry)
            ports = ports_by_host.setdefault(str(_address(host) or host), set())
            ports.add(int(port) if port else None)
    return ports_by_host, ranges
