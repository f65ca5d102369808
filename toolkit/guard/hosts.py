"""Rules on a host and its addresses, shared by URL checks and the proxy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_network

from ..config.hosts import host_matches, normalise_host_entry
from ..config.settings import BrowserPolicy, NetworkSettings
from .addresses import (
    FAKE_IP_RANGE,
    LOOPBACK,
    METADATA_NAMES,
    METADATA_NAMES_ADDRESS,
    Address,
    is_localhost,
    is_private_name,
    reach_of,
    unwrap,
)
from .lookalikes import is_lookalike
from .target import Target, shown_host
from .verdict import Violation


class HostRules:
    """`network` is given in our own browser, where no policy or mode opens private addresses."""

    def __init__(self, policy: BrowserPolicy, network: NetworkSettings | None) -> None:
        self._policy = policy
        self._is_own_browser = network is not None
        network = network or NetworkSettings()
        opened = [normalise_host_entry(each) for each in network.allow_private_hosts]
        self._open_hosts = tuple(each for each in opened if "/" not in each)
        self._open_ranges = tuple(ip_network(each) for each in opened if "/" in each)
        self._vpn_ranges = tuple(ip_network(each) for each in network.vpn_dns_ranges)
        self._subresource_hosts = network.subresource_hosts
        self._cached = lru_cache(maxsize=1024)(self._violations)

    def violations(self, target: Target, *, subresource: bool = False) -> tuple[Violation, ...]:
        """All that can be known without a look-up."""
        return self._cached(target.host, target.port, target.address, subresource)

    def address_violation(self, target: Target, address: Address) -> Violation | None:
        """Whether a host may be reached at an address that its name resolved to."""
        return self._private_violation(target.host, target.port, address, target.address is None)

    def is_direct(self, target: Target, addresses: Sequence[Address]) -> bool:
        """Whether to go round an upstream proxy, whose idea of `localhost` is not ours."""
        if not addresses:
            return is_private_name(target.host) or self._is_listed(target.host, target.port)
        return any(reach_of(each) != "public" and not self._is_vpn(each) for each in addresses)

    def _violations(
        self, host: str, port: int | None, address: Address | None, subresource: bool
    ) -> tuple[Violation, ...]:
        found = (
            self._reach_violation(host, port, address),
            self._lookalike_violation(host),
            self._list_violation(host, port, subresource),
        )
        return tuple(each for each in found if each)

    def _reach_violation(
        self, host: str, port: int | None, address: Address | None
    ) -> Violation | None:
        if host in METADATA_NAMES:
            return self._private_violation(host, port, METADATA_NAMES_ADDRESS, by_name=True)
        if address and reach_of(address) != "public":
            return self._private_violation(host, port, address, by_name=False)
        if self._is_listed(host, port):
            return None
        if address and self._policy.block_ip_literals:
            return Violation(
                "BROWSER-005",
                "HIGH",
                f"{shown_host(host)} is a bare IP address, which guard.block_ip_literals refuses.",
                "Use the site's name.",
            )
        if address or not is_private_name(host):
            return None
        if is_localhost(host):
            is_open = any(self._in_open_range(each) for each in LOOPBACK)
        else:
            is_open = bool(self._open_ranges)  # the proxy will see whether it is in one of them
        return None if is_open else self._closed(host, port, "is a private host")

    def _private_violation(
        self, host: str, port: int | None, address: Address, by_name: bool
    ) -> Violation | None:
        reach = reach_of(address)
        if reach == "public":
            return None
        if reach == "metadata":
            if self._is_listed(str(unwrap(address)), port):
                return None
            return Violation(
                "BROWSER-005",
                "CRITICAL",
                f"{shown_host(host)} is a cloud metadata or link-local address, "
                "which can hand out credentials.",
                "Do the task without it.",
                "always" if self._is_own_browser else "when_enforcing",
            )
        # A listed address does not open the names that point at it: anyone can make one.
        if self._is_listed(host, port) or self._in_open_range(address):
            return None
        if not by_name:
            return self._closed(host, port, "is a private address")
        if self._is_vpn(address) and not is_private_name(host):
            return None
        if address in FAKE_IP_RANGE:
            return Violation(
                "BROWSER-005",
                "HIGH",
                f"{shown_host(host)} resolves to a reserved address, as it does under some VPNs.",
                "If one is in use, the operator can add this line under network.vpn_dns_ranges "
                f"in security.yaml: - {FAKE_IP_RANGE}",
                "always",
            )
        return self._closed(host, port, "resolves to a private address")

    def _closed(self, host: str, port: int | None, cause: str) -> Violation | None:
        name = shown_host(host)
        if not self._is_own_browser:
            fix = "Use a public site, or turn off block_ip_literals in the policy."
            violation = Violation("BROWSER-005", "CRITICAL", f"{name} {cause}.", fix)
            return violation if self._policy.block_ip_literals else None
        # With a port, an IPv6 address needs square brackets, which would read as a cheatcode.
        entry = f'"{name}"' if ":" in host else f"{name}:{port}"
        return Violation(
            "BROWSER-005",
            "CRITICAL",
            f"{name} {cause}.",
            "To open it, the operator adds this line under network.allow_private_hosts "
            f"in security.yaml: - {entry}",
            "always",
        )

    def _lookalike_violation(self, host: str) -> Violation | None:
        if not (self._policy.block_punycode and "xn--" in host and is_lookalike(host)):
            return None
        return Violation(
            "BROWSER-006",
            "HIGH",
            f"{shown_host(host)} is an international name that looks like another name.",
            "Use the real site's address.",
        )

    def _list_violation(self, host: str, port: int | None, subresource: bool) -> Violation | None:
        allowed, blocked = self._policy.allowed_domains, self._policy.blocked_domains
        if blocked and host_matches(host, blocked, port):
            message = f"{shown_host(host)} is on guard.blocked_domains."
            return Violation("BROWSER-007", "HIGH", message, "Use another site.")
        if allowed is None or host_matches(host, allowed, port):
            return None
        if subresource and host_matches(host, self._subresource_hosts, port):
            return None
        lists = "it, or under network.subresource_hosts" if subresource else "it"
        return Violation(
            "BROWSER-008",
            "HIGH",
            f"{shown_host(host)} is not on guard.allowed_domains.",
            f"Use a listed site, or ask the operator to add the host to {lists}.",
        )

    def _is_listed(self, host: str, port: int | None) -> bool:
        return bool(self._open_hosts) and host_matches(host, self._open_hosts, port)

    def _in_open_range(self, address: Address) -> bool:
        return any(unwrap(address) in network for network in self._open_ranges)

    def _is_vpn(self, address: Address) -> bool:
        return any(address in network for network in self._vpn_ranges)
