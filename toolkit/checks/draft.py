"""A reply on its way through the post hooks."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..actions import Outcome, Turn


@dataclass
class Draft:
    """Only the Toots hook fills `quoted` and `body`, so nothing else can reach the fence."""

    turn: Turn
    outcome: Outcome
    quoted: list[str] = field(default_factory=list)
    body: str = ""
    result: dict[str, Any] = field(default_factory=dict)
