"""The type of every string that a page chose."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Untrusted:
    """Not a `str`, and silent when formatted, so forgetting to screen one cannot leak it."""

    raw: str = field(repr=False)
