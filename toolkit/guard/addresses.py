"""Which IP addresses and names lead inside the operator's network."""

from __future__ import annotations

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

Address = IPv4Address | IPv6Address
Reach = Literal["public", "private", "metadata"]

LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
# Where VPN clients in "fake IP" mode put their DNS answers.
FAKE_IP_RANGE = ip_network("198.18.0.0/15")
METADATA_NAMES = frozenset({"metadata", "metadata.google.internal", "metadata.goog"})
METADATA_NAMES_ADDRESS = ip_address("169.254.169.254")

_METADATA = tuple(
    ip_network(each)
    for each in (
        "169.254.0.0/16",  # most clouds, and their container credential services
        "100.100.100.200",  # Alibaba
        "168.63.129.16",  # Azure's wire server, at a public-looking address
        "192.0.0.192",  # Oracle
        "fd00:ec2::/32",  # AWS
        "fd20:ce::254",  # Google
        "fd00:c1::a9fe:a9fe",  # Oracle
        "fd00:42::42",  # Scaleway
    )
)
_ENDS_IN_IPV4 = tuple(
    ip_network(each) for each in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96", "::/96")
)
_GLOBAL_IPV6 = ip_network("2000::/3")
# Older Pythons call most of this range global.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
_PRIVATE_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def unwrap(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it stands for one."""
    if isinstance(address, IPv4Address) or int(address) <= 1:
        return address
    if any(address in network for network in _ENDS_IN_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


@lru_cache(maxsize=1024)
def reach_of(address: Address) -> Reach:
    address = unwrap(address)
    if any(address in network for network in _METADATA):
        return "metadata"
    if not address.is_global or address.is_multicast or address in _PROTOCOL_ASSIGNMENTS:
        return "private"
    if address.version == 6 and address not in _GLOBAL_IPV6:
        return "private"
    return "public"


def is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


def is_private_name(host: str) -> bool:
    """A name without a dot is completed by the local search domain."""
    return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
