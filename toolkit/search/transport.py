"""One GET to the configured search service, dialled as the egress proxy dials.

The operator chose the address, so it may be a private one. No redirect is followed.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any
from urllib.parse import unquote_to_bytes, urlencode, urlsplit

from .. import __version__
from ..errors import BrowserError, ConfigError
from ..guard import Gate
from ..guard.dialing import Unreachable, dial, dial_upstream
from ..guard.resolver import Resolver, system_resolve
from ..guard.target import Target, parse_origin

_MOST_BYTES = 5_000_000


@dataclass(frozen=True)
class Answer:
    """`fields` is empty unless the body was a JSON object."""

    status: int
    headers: Message = field(repr=False)
    fields: Mapping[str, Any] = field(repr=False)


def failed(message: str) -> BrowserError:
    return BrowserError("search_failed", message)


async def get(
    gate: Gate, url: str, query: Mapping[str, object], headers: Mapping[str, str]
) -> Answer:
    if (target := parse_origin(url)) is None:
        raise ConfigError("The address under search in security.yaml is no valid URL.")
    parts = urlsplit(url)
    path = f"{target.path}?{'&'.join(filter(None, [parts.query, urlencode(query)]))}"
    sent = {"Accept": "application/json", "User-Agent": f"busy-38-browser/{__version__}", **headers}
    if parts.username:
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        sent["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
    try:
        with await _connect(gate, target) as connection:
            try:
                return await asyncio.to_thread(_exchange, connection.dup(), target, path, sent)
            finally:
                with contextlib.suppress(OSError):  # frees the thread of a call that timed out
                    connection.shutdown(socket.SHUT_RDWR)
    except Unreachable as error:
        cause = str(error)
    except ssl.SSLError as error:
        cause = f"its certificate or TLS set-up is not valid: {error.reason}"
    except (OSError, http.client.HTTPException):
        cause = "its answer broke off"
    raise failed(f"The search service at {target.host} could not be reached ({cause}).")


async def _connect(gate: Gate, target: Target) -> socket.socket:
    resolver = Resolver(system_resolve)
    try:
        addresses = [target.address] if target.address else await resolver.addresses(target.host)
        upstream = gate.settings.network.upstream_proxy
        if upstream and not gate.hosts.is_direct(target, addresses):
            return await dial_upstream(upstream, target, resolver)
        return await dial(addresses, target.port or 0)
    finally:
        await resolver.close()


def _exchange(
    connection: socket.socket, target: Target, path: str, headers: Mapping[str, str]
) -> Answer:
    connection.setblocking(True)
    with (
        connection,
        contextlib.closing(http.client.HTTPConnection(target.host, target.port)) as http1,
    ):
        http1.sock = connection
        if target.scheme == "https":
            http1.default_port = http.client.HTTPS_PORT
            tls = ssl.create_default_context()
            http1.sock = tls.wrap_socket(connection, server_hostname=target.host)
        http1.request("GET", path, headers=headers)
        with http1.getresponse() as response:
            content = response.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise failed(f"The search service sent over the limit of {_MOST_BYTES // 1_000_000} MB.")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        fields = None
    return Answer(response.status, response.headers, fields if isinstance(fields, dict) else {})
