"""What happened in a session between two replies."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..guard import Blocked, Verdict
from ..untrusted import Untrusted
from .tab import Tab

_MOST_EVENTS = 50


@dataclass
class Events:
    """What the next reply has to mention."""

    notes: list[str] = field(default_factory=list)
    alerts: list[Untrusted] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    opened: list[Tab] = field(default_factory=list)
    dismissed: int = 0

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_EVENTS:
            self.notes.append(text)

    def add_verdict(self, verdict: Verdict) -> None:
        if verdict.violations and len(self.verdicts) < _MOST_EVENTS:
            self.verdicts.append(verdict)

    def add_blocked(self, blocked: Blocked) -> None:
        if blocked not in self.blocked and len(self.blocked) < _MOST_EVENTS:
            self.blocked.append(blocked)
