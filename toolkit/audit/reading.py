"""Reads calls back from the log. A line that is no record is skipped here; `verify` reports it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..config.hosts import host_matches
from .calls import Call, Record, as_text
from .folder import lines_backwards, log_files, unreadable

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Filter:
    """Each field that is set must match. `since` and `until` are spelled as a record's time is."""

    session: str | None = None
    action: str | None = None
    status: str | None = None
    rule: str | None = None
    host: str | None = None
    since: str | None = None
    until: str | None = None

    def accepts(self, call: Call) -> bool:
        return (
            (self.session is None or self.session == call.text("session"))
            and (self.action is None or self.action == call.text("action"))
            and (self.status is None or self.status == call.status)
            and (self.since is None or self.since <= call.text("time"))
            and (self.until is None or call.text("time") < self.until)
            and (self.rule is None or self.rule in call.rules + _blocked(call, "rule"))
            and (self.host is None or _touches(call, self.host))
        )


EVERYTHING = Filter()


def newest_first(directory: Path, wanted: Filter = EVERYTHING) -> Iterator[Call]:
    """Reads backwards, so the last few calls cost the same in a log of any size."""
    try:
        yield from filter(wanted.accepts, _joined_backwards(directory, wanted.since or ""))
    except OSError as error:
        raise unreadable(directory, error) from error


def tail(directory: Path, count: int | None, wanted: Filter = EVERYTHING) -> list[Call]:
    """The last `count` calls that match, or all of them, oldest first."""
    return list(islice(newest_first(directory, wanted), count))[::-1]


def follow(directory: Path, count: int | None, wanted: Filter = EVERYTHING) -> Iterator[Call]:
    """The tail, then each call as it finishes, without end."""
    try:
        offsets = {path: _whole_lines_size(path) for path in log_files(directory).values()}
        intents: dict[str, Record] = {}
        for call in tail(directory, count, wanted):
            if call.status == "unfinished":
                intents[_call_key(call.fields)] = call.fields
            yield call
        while True:
            for record in _appended(directory, offsets):
                if record.get("event") == "intent":
                    intents[_call_key(record)] = record
                elif wanted.accepts(call := Call.join(intents.pop(_call_key(record), {}), record)):
                    yield call
            time.sleep(_POLL_SECONDS)
    except OSError as error:
        raise unreadable(directory, error) from error


def _joined_backwards(directory: Path, since: str) -> Iterator[Call]:
    outcomes: dict[str, Record] = {}
    for day, path in reversed(log_files(directory).items()):
        if day < since[:10]:
            return
        with suppress(FileNotFoundError):  # Retention got there first.
            for record in filter(None, map(_parse, lines_backwards(path))):
                key = _call_key(record)
                if record.get("event") == "intent":
                    yield Call.join(record, outcomes.pop(key, {}))
                elif "call" not in record or outcomes.setdefault(key, record) is not record:
                    yield Call(record)
    yield from map(Call, outcomes.values())


def _appended(directory: Path, offsets: dict[Path, int]) -> Iterator[Record]:
    paths = log_files(directory).values()
    for gone in offsets.keys() - paths:
        del offsets[gone]
    for path in paths:
        with suppress(FileNotFoundError), path.open("rb") as file:
            if offsets.setdefault(path, 0) > path.stat().st_size:
                offsets[path] = 0
            file.seek(offsets[path])
            for line in file:
                if not line.endswith(b"\n"):
                    break
                offsets[path] += len(line)
                if record := _parse(line):
                    yield record


def _whole_lines_size(path: Path) -> int:
    last = next(lines_backwards(path), b"\n")
    return path.stat().st_size - (0 if last.endswith(b"\n") else len(last))


def _parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _call_key(record: Record) -> str:
    return f"{record.get('pid')} {record.get('call')}"


def _blocked(call: Call, key: str) -> list[str]:
    return [as_text(connection.get(key)) for connection in call.entries("blocked")]


def _touches(call: Call, entry: str) -> bool:
    return any(host_matches(host, (entry,)) for host in (call.host, *_blocked(call, "host")))
