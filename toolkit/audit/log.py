"""The writer. The chain's state is on disk alone, so any number of writers can share a folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from ..config import AuditSettings, private_folder
from ..errors import AuditError
from .folder import (
    HEAD_NAME,
    HEAD_SIZE,
    Head,
    decode_head,
    lines_backwards,
    log_files,
    log_name,
    oldest_day_kept,
)
from .locking import lock, unlock
from .records import ORIGIN, encode_fields, is_torn, seal, timestamp, unseal

# A link planted in a shared folder must not redirect our writes.
_OPEN = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
_TORN_KEPT = 2000


def _now() -> str:
    return timestamp(datetime.now(timezone.utc))


class AuditLog:
    def __init__(self, settings: AuditSettings) -> None:
        self.settings = settings
        self._prefix = os.path.join(settings.log_directory, "")
        self._day: str | None = None

    def write(self, record: Mapping[str, Any]) -> None:
        """Append one record. When this returns, the record outlives a kill of this process."""
        if not self.settings.enabled:
            return
        fields = encode_fields(record)
        try:
            day = self._append(fields)
        except OSError as error:
            raise self._failure(error) from error
        if day != self._day:
            self._day = day
            self._delete_expired()

    def close(self) -> None:
        """Flush what was written to the disk itself. A later `write` still works."""
        if self._day is None:
            return
        # The records are written already; a disk that cannot sync is no reason to fail a shutdown.
        with suppress(OSError), open(self._prefix + log_name(self._day), "rb+") as file:
            os.fsync(file.fileno())

    def _failure(self, error: OSError) -> AuditError:
        return AuditError(
            f"Cannot write the audit log in {self.settings.log_directory}: {error.strerror}. "
            "Fix that, or set audit.log_directory to another folder."
        )

    def _open(self, name: str, flags: int = 0) -> int:
        try:
            return os.open(self._prefix + name, _OPEN | flags, 0o600)
        except FileNotFoundError:
            private_folder(self.settings.log_directory)
            return os.open(self._prefix + name, _OPEN | flags, 0o600)

    def _append(self, fields: bytes) -> str:
        head_file = self._open(HEAD_NAME)
        try:
            lock(head_file)
            try:
                head = self._extend(decode_head(os.read(head_file, HEAD_SIZE)), fields)
                os.lseek(head_file, 0, os.SEEK_SET)
                _write_all(head_file, head.encode())
                return head.day
            finally:
                unlock(head_file)
        finally:
            os.close(head_file)

    def _extend(self, head: Head | None, fields: bytes) -> Head:
        time = _now()
        if head is None or head.day < time[:10] or self._size(head.day) != head.size:
            head, notes = self._recover(head, time[:10])
            fields = encode_fields(notes) + fields
        line, link = seal(fields, head.last, time, os.getpid())
        log_file = self._open(log_name(head.day), os.O_APPEND)
        try:
            _write_all(log_file, line)
        finally:
            os.close(log_file)
        return Head(head.day, head.size + len(line), link)

    def _size(self, day: str) -> int:
        try:
            return os.stat(self._prefix + log_name(day)).st_size
        except FileNotFoundError:
            return 0

    def _recover(self, head: Head | None, today: str) -> tuple[Head, dict[str, Any]]:
        """Find the end of the chain in the logs: on a new day, or after a write was cut short."""
        files = log_files(self.settings.log_directory)
        notes: dict[str, Any] = {}
        if files and (torn := self._mend(max(files))):
            notes["torn_before"] = torn[:_TORN_KEPT].decode("latin-1")
        lines = (line for path in reversed(files.values()) for line in lines_backwards(path))
        last = next(filter(None, map(unseal, lines)), ORIGIN)
        # Carrying on from the head keeps the removal or rewriting of the last records visible.
        # The exception is a torn last record, which a power cut can leave behind its head.
        if head and head.last.seq >= last.seq and not (notes and head.last.seq == last.seq + 1):
            last = head.last
        # A clock that was set back must not put new records in front of old ones.
        day = max([today, *files])
        size = self._size(day)
        earlier = [other for other in files if other < day]
        if size == 0 and earlier:
            notes = {"follows_day": earlier[-1], **notes}
        return Head(day, size, last), notes

    def _mend(self, day: str) -> bytes:
        """Leave a file holding only whole lines, and return what had to be cut off."""
        path = self.settings.log_directory / log_name(day)
        line = next(lines_backwards(path), b"\n")
        if is_torn(line):
            os.truncate(path, self._size(day) - len(line))
            return line
        if not line.endswith(b"\n"):
            with path.open("ab") as file:
                file.write(b"\n")
        return b""

    def _delete_expired(self) -> None:
        """Oldest first, stopping at a failure, so that what remains is one unbroken chain."""
        oldest_kept = oldest_day_kept(_now()[:10], self.settings.retention_days)
        with suppress(OSError):
            for day, path in log_files(self.settings.log_directory).items():
                if day >= oldest_kept:
                    break
                with path.open("rb") as file:
                    ours = unseal(file.readline()) is not None
                if ours:
                    path.unlink()


def _write_all(descriptor: int, content: bytes) -> None:
    """A filling disk takes part of a write without complaint; the next one names the cause."""
    while content:
        content = content[os.write(descriptor, content) :]
