"""Opens the proxy's outgoing connections, directly or through the operator's upstream proxy."""

from __future__ import annotations

import asyncio
import base64
import errno
import re
import socket
from collections.abc import Sequence
from urllib.parse import unquote_to_bytes, urlsplit

from . import socks
from .addresses import Address
from .resolver import Resolver
from .target import Target, parse_host

_NEXT_ADDRESS_SECONDS = 4.0
_CONNECT_SECONDS = 20.0
_MAX_HEADER_BYTES = 16_384
_STATUS_LINE = re.compile(rb"HTTP/1\.[01] (\d{3})")
_CAUSES: dict[int | None, str] = {
    errno.ECONNREFUSED: "connection refused",
    errno.ECONNRESET: "connection reset",
    errno.ETIMEDOUT: "timed out",
    errno.ENETUNREACH: "network unreachable",
    errno.EHOSTUNREACH: "host unreachable",
    errno.EMFILE: "too many open files",
}
_BAD_CREDENTIALS = "it did not accept the user name and password in network.upstream_proxy"


class Unreachable(Exception):
    """Its text is a plain cause in our own words."""


def _cause(error: Exception) -> str:
    if isinstance(error, Unreachable):
        return str(error)
    if isinstance(error, asyncio.TimeoutError):
        return "timed out"
    return _CAUSES.get(getattr(error, "errno", None), "connection failed")


async def dial(addresses: Sequence[Address], port: int) -> socket.socket:
    """Takes addresses, never a name, so DNS has no second chance to change its answer."""
    causes = []
    for address in addresses:
        seconds = _CONNECT_SECONDS if address == addresses[-1] else _NEXT_ADDRESS_SECONDS
        try:
            return await asyncio.wait_for(_connect(address, port), seconds)
        except (OSError, asyncio.TimeoutError) as error:
            causes.append(_cause(error))
    raise Unreachable(causes[0] if causes else "name not found")


async def _connect(address: Address, port: int) -> socket.socket:
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    # asyncio turns Nagle's delay off only if the protocol is named.
    connection = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        connection.setblocking(False)
        await asyncio.get_running_loop().sock_connect(connection, (str(address), port))
    except BaseException:
        connection.close()
        raise
    return connection


async def dial_upstream(proxy_url: str, target: Target, resolver: Resolver) -> socket.socket:
    """The upstream proxy is given the name: company proxies filter by it, and may alone know it."""
    url = urlsplit(proxy_url)
    is_socks = url.scheme.startswith("socks")
    port = url.port or (1080 if is_socks else 80)
    proxy = parse_host(url.hostname or "", port)
    user, password = unquote_to_bytes(url.username or ""), unquote_to_bytes(url.password or "")
    open_tunnel = _socks_tunnel if is_socks else _http_tunnel
    try:
        if proxy is None:
            raise Unreachable("name not found")
        addresses = [proxy.address] if proxy.address else await resolver.addresses(proxy.host)
        connection = await dial(addresses, port)
        try:
            tunnel = open_tunnel(connection, target.host, target.port or 0, user, password)
            await asyncio.wait_for(tunnel, _CONNECT_SECONDS)
        except BaseException:
            connection.close()
            raise
    except (Unreachable, OSError, asyncio.TimeoutError, socks.SocksError) as error:
        raise Unreachable(f"upstream proxy: {_cause(error)}") from None
    return connection


async def _exchange(connection: socket.socket, message: bytes, count: int) -> bytes:
    """Reads exactly `count` bytes, because whatever follows them belongs to the tunnel."""
    loop = asyncio.get_running_loop()
    if message:
        await loop.sock_sendall(connection, message)
    received = b""
    while len(received) < count:
        piece = await loop.sock_recv(connection, count - len(received))
        if not piece:
            raise Unreachable("it closed the connection")
        received += piece
    return received


async def _http_tunnel(
    connection: socket.socket, host: str, port: int, user: bytes, password: bytes
) -> None:
    authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    request = f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n".encode()
    if user:
        request += b"Proxy-Authorization: Basic %s\r\n" % base64.b64encode(user + b":" + password)
    head = await _exchange(connection, request + b"\r\n", len("HTTP/1.1 200"))
    status = _STATUS_LINE.match(head)
    if status is None:
        raise Unreachable("it did not answer in HTTP")
    if status[1] == b"407":
        raise Unreachable(_BAD_CREDENTIALS)
    if not status[1].startswith(b"2"):
        raise Unreachable(f"it answered with status {status[1].decode()}")
    while not head.endswith((b"\n\r\n", b"\n\n")):
        if len(head) > _MAX_HEADER_BYTES:
            raise Unreachable("its answer was too long")
        head += await _exchange(connection, b"", 1)


async def _socks_tunnel(
    connection: socket.socket, host: str, port: int, user: bytes, password: bytes
) -> None:
    methods = [socks.NO_AUTHENTICATION, *([socks.PASSWORD_AUTHENTICATION] if user else [])]
    version, method = await _exchange(connection, bytes([socks.VERSION, len(methods), *methods]), 2)
    if version != socks.VERSION:
        raise Unreachable("it did not answer in SOCKS5")
    if method not in methods or max(len(user), len(password)) > 255:
        raise Unreachable(_BAD_CREDENTIALS)
    if method == socks.PASSWORD_AUTHENTICATION:
        login = bytes([1, len(user), *user, len(password), *password])
        if (await _exchange(connection, login, 2))[1]:
            raise Unreachable(_BAD_CREDENTIALS)
    head = await _exchange(connection, socks.connect_request(host, port), 5)
    if head[1] != socks.Reply.SUCCEEDED:
        raise Unreachable(f"it answered with SOCKS error {head[1]}")
    await _exchange(connection, b"", socks.message_length(head) - len(head))
