"""The bytes of SOCKS5 (RFC 1928), CONNECT only."""

from __future__ import annotations

from enum import IntEnum
from ipaddress import ip_address

VERSION = 5
NO_AUTHENTICATION = 0
PASSWORD_AUTHENTICATION = 2
GREETING_ACCEPTED = bytes([VERSION, NO_AUTHENTICATION])

_CONNECT = 1
_IPV4, _NAME, _IPV6 = 1, 3, 4


class Reply(IntEnum):
    SUCCEEDED = 0
    NOT_ALLOWED = 2
    HOST_UNREACHABLE = 4
    COMMAND_NOT_SUPPORTED = 7
    ADDRESS_NOT_SUPPORTED = 8

    @property
    def message(self) -> bytes:
        return bytes([VERSION, self, 0, _IPV4, 0, 0, 0, 0, 0, 0])


class SocksError(Exception):
    """`answer` is what to send before hanging up."""

    def __init__(self, answer: bytes = b"") -> None:
        super().__init__("not a SOCKS5 CONNECT")
        self.answer = answer


class Handshake:
    """The server's side. Bytes may arrive in any pieces; `unread` keeps what follows."""

    def __init__(self) -> None:
        self.unread = b""
        self.destination: tuple[str, int] | None = None
        self._greeted = False

    def feed(self, data: bytes) -> bytes:
        """Returns the bytes to send back."""
        self.unread += data
        answer = b""
        if not self._greeted and self._take_greeting():
            self._greeted, answer = True, GREETING_ACCEPTED
        if self._greeted and self.destination is None:
            try:
                self.destination = self._take_request()
            except SocksError as error:
                raise SocksError(answer + error.answer) from None
        return answer

    def _take_greeting(self) -> bool:
        data = self.unread
        if data and data[0] != VERSION:
            raise SocksError
        if len(data) < 2 or len(data) < (end := 2 + data[1]):
            return False
        if NO_AUTHENTICATION not in data[2:end]:
            raise SocksError(bytes([VERSION, 0xFF]))
        self.unread = data[end:]
        return True

    def _take_request(self) -> tuple[str, int] | None:
        data = self.unread
        if len(data) < 5:
            return None
        if data[0] != VERSION or data[1] != _CONNECT:
            raise SocksError(Reply.COMMAND_NOT_SUPPORTED.message)
        end = message_length(data)
        if len(data) < end:
            return None
        if data[3] == _NAME:
            host = data[5 : end - 2].decode("ascii", "replace")
        else:
            host = str(ip_address(data[4 : end - 2]))
        self.unread = data[end:]
        return host, int.from_bytes(data[end - 2 : end], "big")


def message_length(head: bytes) -> int:
    """The length of a request or reply, from its first five bytes."""
    address_bytes = {_IPV4: 4, _IPV6: 16, _NAME: 1 + head[4]}.get(head[3])
    if address_bytes is None:
        raise SocksError(Reply.ADDRESS_NOT_SUPPORTED.message)
    return 4 + address_bytes + 2


def connect_request(host: str, port: int) -> bytes:
    try:
        address = ip_address(host)
        where = bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed
    except ValueError:
        where = bytes([_NAME, len(host)]) + host.encode()
    return bytes([VERSION, _CONNECT, 0]) + where + port.to_bytes(2, "big")
