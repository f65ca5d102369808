"""The SOCKS5 proxy that every browser connection passes through.

Request interception misses WebSockets, redirects, prefetches and DNS rebinding. A proxy
that makes the connection itself misses none of them.
"""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import BrowserError
from .dialing import Unreachable, dial, dial_upstream
from .gate import Gate
from .relay import Relay, ServerEnd
from .resolver import Resolve, Resolver, system_resolve
from .socks import Reply
from .target import Target, parse_host, shown_host
from .verdict import Violation

_REMEMBERED_FAILURES = 256
_MAX_HOST_CHARS = 253
_MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Blocked:
    """`host` is whole, for comparing; `message` has the form of it that is safe to show."""

    host: str
    port: int
    rule: str
    message: str


class _Forbidden(Exception):
    def __init__(self, violation: Violation) -> None:
        self.violation = violation


class EgressProxy:
    """`resolve` maps a name to its IP addresses, as strings; none means not found."""

    def __init__(
        self,
        gate: Callable[[], Gate],
        on_block: Callable[[Blocked], None],
        resolve: Resolve | None = None,
    ) -> None:
        self._gate = gate
        self._on_block = on_block
        self._resolver = Resolver(resolve or system_resolve)
        self._relays: set[Relay] = set()
        self._failures: dict[str, str] = {}
        self._server: asyncio.Server | None = None

    async def start(self) -> int:
        self._server = await asyncio.get_running_loop().create_server(
            lambda: Relay(self._relays, self._serve, self._overflow), "127.0.0.1", 0, backlog=512
        )
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        await asyncio.sleep(0)  # lets a connection that was just accepted register itself
        opening = [relay.opening for relay in self._relays if relay.opening]
        for relay in list(self._relays):
            relay.cut()
        await asyncio.sleep(0)  # lets the cut transports close their sockets
        await asyncio.gather(*opening, return_exceptions=True)
        await self._resolver.close()

    def failure(self, host: str) -> str | None:
        """Why the latest connection to `host` failed. Chromium only knows that it did."""
        target = parse_host(host.strip("[]"), 80)
        return self._failures.get(target.host) if target else None

    def reset_budget(self) -> None:
        for relay in self._relays:
            relay.received = 0

    def recheck(self) -> None:
        """Drop what the current policy forbids, or a kept-alive connection would outlive it."""
        try:
            gate = self._gate()
        except BrowserError:
            gate = None
        for relay in list(self._relays):
            if (target := relay.target) is None:
                continue
            if gate is None or relay.upstream != gate.settings.network.upstream_proxy:
                relay.cut()
            elif violation := gate.connection_refusal(target, relay.addresses):
                relay.cut()
                self._report(target, violation)
            else:
                relay.budget = gate.settings.limits.response_mb * _MEGABYTE

    async def _serve(self, relay: Relay, host: str, port: int) -> None:
        target = parse_host(host, port)
        if target is None or len(target.host) > _MAX_HOST_CHARS:
            relay.hang_up(Reply.ADDRESS_NOT_SUPPORTED.message)
            return
        try:
            connection = await self._open(relay, target)
            self._failures.pop(target.host, None)
            loop = asyncio.get_running_loop()
            await loop.create_connection(lambda: ServerEnd(relay), sock=connection)
        except _Forbidden as forbidden:
            self._failures.pop(target.host, None)
            self._report(target, forbidden.violation)
            relay.hang_up(Reply.NOT_ALLOWED.message)
        except (Unreachable, BrowserError) as error:
            self._note_failure(target, str(error))
            relay.hang_up(Reply.HOST_UNREACHABLE.message)
        finally:
            if relay.peer is None:
                relay.transport.close()

    async def _open(self, relay: Relay, target: Target) -> socket.socket:
        # The name is judged before it is looked up: a DNS query can carry data out too.
        if violation := self._gate().connection_refusal(target):
            raise _Forbidden(violation)
        found = [target.address] if target.address else await self._resolver.addresses(target.host)

        gate = self._gate()  # the policy may have changed during the look-up
        upstream = gate.settings.network.upstream_proxy
        passed = [each for each in found if not gate.connection_refusal(target, [each])]
        # An upstream proxy picks its own address, so every one of them has to pass.
        if (upstream or not passed) and (violation := gate.connection_refusal(target, found)):
            raise _Forbidden(violation)
        relay.target, relay.addresses, relay.upstream = target, passed, upstream
        relay.budget = gate.settings.limits.response_mb * _MEGABYTE

        if upstream and not gate.hosts.is_direct(target, passed):
            return await dial_upstream(upstream, target, self._resolver)
        return await dial(passed, target.port or 0)

    def _overflow(self, relay: Relay) -> None:
        relay.cut()
        assert relay.target
        self._note_failure(relay.target, "response over limits.response_mb")
        violation = Violation(
            "LIMIT-001",
            "MEDIUM",
            f"{shown_host(relay.target.host)} sent more than {relay.budget / _MEGABYTE:g} MB "
            "and was cut off.",
            "Ask the operator to raise limits.response_mb if that much is expected.",
        )
        self._report(relay.target, violation)

    def _note_failure(self, target: Target, cause: str) -> None:
        if len(self._failures) >= _REMEMBERED_FAILURES:
            del self._failures[next(iter(self._failures))]
        self._failures[target.host] = cause

    def _report(self, target: Target, violation: Violation) -> None:
        self._on_block(
            Blocked(target.host, target.port or 0, violation.rule_id, violation.sentence)
        )
