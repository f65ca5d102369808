"""The log folder: one file a UTC day, and a head file that says where the chain ends."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..errors import AuditError
from .records import Link

HEAD_NAME = "browser-audit.head"
# Fixed, so that one write replaces all of the head and a kill cannot leave half of it.
HEAD_SIZE = 128

_LOG_NAME = re.compile(r"browser-audit-(\d{4}-\d\d-\d\d)\.jsonl", re.ASCII)
_HEAD = re.compile(rb"(\d{4}-\d\d-\d\d) (\d+) (\d+) ([0-9a-f]{64})\s*")
_BLOCK = 1 << 16


class Head(NamedTuple):
    day: str
    size: int
    last: Link

    def encode(self) -> bytes:
        text = b"%b %d %d %b" % (self.day.encode(), self.size, self.last.seq, self.last.hash)
        return text.ljust(HEAD_SIZE - 1) + b"\n"


def decode_head(content: bytes) -> Head | None:
    found = _HEAD.fullmatch(content)
    if found is None:
        return None
    return Head(found[1].decode(), int(found[2]), Link(int(found[3]), b"", found[4]))


def unreadable(directory: Path, error: OSError) -> AuditError:
    return AuditError(f"Cannot read the audit log in {directory}: {error.strerror}.")


def log_name(day: str) -> str:
    return f"browser-audit-{day}.jsonl"


def oldest_day_kept(today: str, retention_days: int) -> str:
    ordinal = date.fromisoformat(today).toordinal() - retention_days
    return date.fromordinal(max(1, ordinal)).isoformat()


def log_files(directory: Path) -> dict[str, Path]:
    """Our files by day, oldest first."""
    try:
        with os.scandir(directory) as entries:
            names = sorted(e.name for e in entries if e.is_file(follow_symlinks=False))
    except FileNotFoundError:
        return {}
    files = {}
    for found in filter(None, map(_LOG_NAME.fullmatch, names)):
        with suppress(ValueError):
            files[date.fromisoformat(found[1]).isoformat()] = directory / found[0]
    return files


def lines_backwards(path: Path) -> Iterator[bytes]:
    """A file's lines with their endings, last first, read only as far back as is asked for."""
    with path.open("rb") as file:
        position, rest = file.seek(0, os.SEEK_END), b""
        while position:
            size = min(position, max(_BLOCK, len(rest)))
            position = file.seek(position - size)
            rest, *lines = (file.read(size) + rest).splitlines(keepends=True) or [b""]
            yield from reversed(lines)
        if rest:
            yield rest
