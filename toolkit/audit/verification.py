"""Checks the chain: each line against its own hash, and against the line before it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import AuditError
from .folder import HEAD_NAME, Head, decode_head, log_files, oldest_day_kept, unreadable
from .records import ORIGIN, Link, is_torn, unseal

MAX_LISTED = 100

# The writer puts its own marks straight after the first four fields, where no parameter can be.
_FOLLOWS_DAY = re.compile(rb'(?:[^,]*,){4}"follows_day":"([0-9-]+)"')
_FOLLOWS_TORN = re.compile(rb'(?:[^,]*,){4}(?:"follows_day":[^,]*,)?"torn_before":')


@dataclass
class Verification:
    """`problems` break the chain. `notes` are gaps that honest running also leaves."""

    records: int = 0
    files: int = 0
    last_hash: str | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> str:
        state = "intact" if self.ok else "BROKEN"
        return f"The chain is {state}. Records: {self.records:,}. Files: {self.files:,}."


def verify(directory: str | Path, retention_days: int | None = None) -> Verification:
    """Safe while others write. Lists at most MAX_LISTED problems, and as many notes.

    Missing oldest files are put down to retention, unless `retention_days` says they are too young.
    """
    folder = Path(directory)
    try:
        # The head is read first, so that a writer can only put the logs ahead of it.
        head_path = folder / HEAD_NAME
        head = decode_head(head_path.read_bytes()) if head_path.exists() else None
        files = log_files(folder)
        # Retention runs only after a write, so the newest file's day is the last day that it saw.
        newest = max(files, default=None)
        kept = oldest_day_kept(newest, retention_days) if newest and retention_days else None
        walk = _Walk(head, kept)
        for day, path in files.items():
            walk.check_file(path, newest=day == newest)
    except OSError as error:
        raise unreadable(folder, error) from error
    if not files and head is None:
        raise AuditError(f"There is no audit log in {folder}; check audit.log_directory.")
    return walk.finish()


class _Walk:
    def __init__(self, head: Head | None, oldest_day_kept: str | None) -> None:
        self.head = head
        self.oldest_day_kept = oldest_day_kept
        self.result = Verification()
        self.last = ORIGIN
        self.damaged = 0  # Lines since the last sound record, which explain a gap of their size.
        self.ends_torn = False

    def check_file(self, path: Path, *, newest: bool) -> None:
        result, head_seq = self.result, self.head.last.seq if self.head else None
        result.files += 1
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                link = unseal(line)
                if link is None:
                    self._check_damage(line, f"{path.name}, line {number}", newest)
                    if self.ends_torn:
                        break  # The rest of a line being written may arrive at any moment.
                    continue
                if link.prev != self.last.hash or link.seq != self.last.seq + 1:
                    self._check_gap(link, line, f"{path.name}, line {number}")
                if link.seq == head_seq and self.head and link.hash != self.head.last.hash:
                    _add(result.problems, f"{path.name}, line {number}: {HEAD_NAME} disagrees.")
                if b'"torn_before":' in line and _FOLLOWS_TORN.match(line):
                    _add(result.notes, f"{path.name}, line {number}: follows a torn write.")
                self.last, self.damaged = link, 0
                result.records += 1

    def _check_damage(self, line: bytes, where: str, newest: bool) -> None:
        if newest and is_torn(line):
            self.ends_torn = True
            _add(self.result.notes, f"{where}: the last line is torn, as by a kill or a full disk.")
        else:
            self.damaged += 1
            _add(self.result.problems, f"{where}: edited; the line does not match its hash.")

    def _check_gap(self, link: Link, line: bytes, where: str) -> None:
        missing = link.seq - self.last.seq - 1
        if self.damaged and (missing == self.damaged or self.last is ORIGIN):
            return
        if self.last is ORIGIN and (follows := _FOLLOWS_DAY.match(line)):
            day = follows[1].decode()
            gone = f"{where}: the log starts at record {link.seq}; files up to {day} were deleted"
            if self.oldest_day_kept and day >= self.oldest_day_kept:
                self.result.problems.append(f"{gone}, sooner than audit.retention_days allows.")
            else:
                self.result.notes.append(f"{gone}, as retention does.")
            return
        if missing > 0:
            problem = f"{_span(self.last.seq + 1, link.seq - 1)} removed or moved from before it"
        elif missing < 0:
            problem = f"record {link.seq} is out of order, after record {self.last.seq}"
        else:
            problem = "the record before it was edited and given a new hash"
        _add(self.result.problems, f"{where}: {problem}.")

    def finish(self) -> Verification:
        result = self.result
        if result.records:
            result.last_hash = self.last.hash.decode()
        reached = self.last.seq + self.damaged + self.ends_torn
        if self.head is None:
            result.notes.append(f"{HEAD_NAME} is missing, so records cut from the end cannot show.")
        elif self.head.last.seq > reached:
            _add(result.problems, f"{_span(reached + 1, self.head.last.seq)} removed from the end.")
        return result


def _span(first: int, last: int) -> str:
    return f"record {first} was" if first == last else f"records {first} to {last} were"


def _add(findings: list[str], finding: str) -> None:
    if len(findings) < MAX_LISTED:
        findings.append(finding)
