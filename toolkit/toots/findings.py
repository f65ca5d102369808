"""What a screening says."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .invisible import strip_invisible

Verdict = Literal["clean", "sanitized", "blocked"]
Severity = Literal["none", "low", "medium", "high", "critical"]

SEVERITIES: tuple[Severity, ...] = ("none", "low", "medium", "high", "critical")
# The lowest level of alarm that each strictness acts on.
ALARM_LEVELS = {"paranoid": 1, "high": 2, "medium": 3, "low": 4}
WITHHELD_NOTE = "(withheld by Toots: suspected prompt injection)"
EVIDENCE_CHARS = 300


@dataclass(frozen=True)
class Finding:
    """`evidence` is the page's own text: it is for the audit log and the operator alone."""

    category: str
    severity: Severity
    location: str
    evidence: str
    pattern: str


@dataclass(frozen=True)
class Screening:
    """`withheld` holds the indices of the passages that the agent must not read."""

    verdict: Verdict = "clean"
    risk: float = 0.0
    severity: Severity = "none"
    findings: tuple[Finding, ...] = ()
    withheld: frozenset[int] = frozenset()
    commentary: str = ""


@dataclass(frozen=True)
class Report(Screening):
    """A screening with the text that is left to read."""

    text: str = ""


def excerpt(text: str, start: int = 0) -> str:
    """Evidence from about `start` on: one short line that is safe to print."""
    start = max(0, min(start - EVIDENCE_CHARS // 5, len(text) - EVIDENCE_CHARS))
    return " ".join(strip_invisible(text[start : start + EVIDENCE_CHARS]).split())
