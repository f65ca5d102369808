"""The stored format: one ASCII JSON object a line, each naming the hash of the one before.

    {"v":1,"seq":7,"time":"…","pid":41,…,"prev":"<hash of 6>","hash":"<SHA-256 of all before it>"}

The hash covers the line's own bytes, so checking it needs no JSON parser and no canonical form.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime, timezone
from hashlib import sha256
from typing import Any, NamedTuple

FORMAT_VERSION = 1

_OWN_KEYS = frozenset({"v", "seq", "time", "pid", "prev", "hash"})
_START = re.compile(rb'\{"v":\d+,"seq":(\d+),')
_HASH_SIZE = len(',"hash":""}') + 64
_MAX_DEPTH = 32
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class Link(NamedTuple):
    """A record's place in the chain."""

    seq: int
    prev: bytes
    hash: bytes


ORIGIN = Link(0, b"", b"0" * 64)


def timestamp(moment: datetime) -> str:
    """UTC in one width, so that times sort as text."""
    return moment.astimezone(timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z"


def encode_fields(record: Mapping[str, Any]) -> bytes:
    """The caller's part of a line, with a comma after each field. Any value can be recorded."""
    fields = {key: value for key, value in record.items() if key not in _OWN_KEYS}
    try:
        text = _encode(fields)
    except (TypeError, ValueError, RecursionError):
        text = _encode(_plain(fields, ()))
    return text[1:-1].encode() + b"," if fields else b""


def seal(fields: bytes, after: Link, time: str, pid: int) -> tuple[bytes, Link]:
    seq = after.seq + 1
    body = b'{"v":%d,"seq":%d,"time":"%b","pid":%d,%b"prev":"%b"' % (
        FORMAT_VERSION, seq, time.encode(), pid, fields, after.hash,
    )  # fmt: skip
    digest = sha256(body).hexdigest().encode()
    return b'%b,"hash":"%b"}\n' % (body, digest), Link(seq, after.hash, digest)


def unseal(line: bytes) -> Link | None:
    """None unless the line is whole and is what its hash says."""
    line = line.rstrip(b"\r\n")
    start, body = _START.match(line), line[:-_HASH_SIZE]
    digest = sha256(body).hexdigest().encode()
    if start is None or line[-_HASH_SIZE:] != b',"hash":"%b"}' % digest:
        return None
    return Link(int(start[1]), body[-65:-1], digest)


def is_torn(line: bytes) -> bool:
    """Whether a write stopped part of the way through this line."""
    return not line.endswith(b"\n") and line[-_HASH_SIZE:-66] != b',"hash":"'


def _plain(value: Any, parents: tuple[int, ...]) -> Any:
    if id(value) in parents or len(parents) > _MAX_DEPTH:
        return "(nested too deeply)"
    inside = (*parents, id(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(item, inside) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item, inside) for item in value]
    if isinstance(value, int):
        return value if value.bit_length() < 1000 else hex(value)
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)
