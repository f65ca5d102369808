"""The counts behind the report, taken in one pass that keeps only the newest rows."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .calls import Call, Status, as_text

MAX_ROWS = 500

_MINUTE = re.compile(r"2\d{3}-\d\d-\d\dT\d\d:\d\d", re.ASCII)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    latest: str = ""


@dataclass
class Summary:
    """Give `add` the calls newest first."""

    statuses: Counter[Status] = field(default_factory=Counter)
    minutes: defaultdict[str, Counter[Status]] = field(default_factory=lambda: defaultdict(Counter))
    sites: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    rules: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    recent: list[Call] = field(default_factory=list)
    flagged: list[Call] = field(default_factory=list)
    flagged_total: int = 0

    def add(self, call: Call) -> None:
        status = call.status
        self.statuses[status] += 1
        if minute := _MINUTE.match(call.text("time")):
            self.minutes[minute[0]][status] += 1
        if len(self.recent) < MAX_ROWS:
            self.recent.append(call)
        if status in ("sanitized", "blocked") or call.entries("findings"):
            self.flagged_total += 1
            if len(self.flagged) < MAX_ROWS:
                self.flagged.append(call)
        # A call that was refused or failed may never have reached the address that it names.
        if status in ("ok", "sanitized", "blocked") and (host := call.host):
            _count(self.sites[host], status, call.text("time"))
        for rule in call.rules:
            kind = "refused" if status == "refused" else "noted"
            _count(self.rules[rule], kind, call.text("error") or call.url)
        for connection in call.entries("blocked"):
            target = f"{as_text(connection.get('host'))}:{as_text(connection.get('port'))}"
            _count(self.rules[as_text(connection.get("rule"))], "connection", target)


def _count(tally: Tally, kind: str, example: str) -> None:
    tally.counts[kind] += 1
    tally.latest = tally.latest or example
