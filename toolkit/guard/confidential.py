"""After the agent reads a confidential host, what it writes may not go elsewhere.

No pattern recognises a paraphrase, so this rule looks at where text goes and not at what it says.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..config.hosts import host_matches
from ..config.settings import ConfidentialSettings
from .target import Target
from .verdict import Violation


class _Restriction(NamedTuple):
    source: str
    destinations: tuple[str, ...]
    minutes_left: int

    def __str__(self) -> str:
        source, *destinations = map(_without_brackets, (self.source, *self.destinations))
        return (
            f"{source} is confidential and was read, so for {self.minutes_left} more "
            f"minute{'' if self.minutes_left == 1 else 's'} typed text, composed URLs, "
            f"searches and uploads may go only to {', '.join(destinations)}"
        )


def _without_brackets(entry: str) -> str:
    return entry.replace("[", "(").replace("]", ")")


class Confidentiality:
    """Shared by all sessions and kept when they close: the agent's memory is too."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        # Keyed by the operator's entries, so a site with endless subdomains cannot grow it.
        self._last_read: dict[tuple[str, ...], float] = {}

    def note_read(self, origin: Target, settings: ConfidentialSettings) -> None:
        entries = [
            each for each in settings.hosts if host_matches(origin.host, (each,), origin.port)
        ]
        if entries:
            self._last_read[tuple(sorted(entries))] = self._clock()

    def violations(self, target: Target | None, settings: ConfidentialSettings) -> list[Violation]:
        """A destination with no host of its own, such as a sandboxed frame, could be anyone's."""
        return [
            Violation(
                "DATA-003",
                "HIGH",
                f"{restriction}.",
                "Follow links instead, wait, or ask the operator to list the destination "
                "with it under confidential.hosts.",
            )
            for restriction in self._restrictions(settings)
            if not (target and host_matches(target.host, restriction.destinations, target.port))
        ]

    def status(self, settings: ConfidentialSettings) -> list[str]:
        return [f"{each} (confidential.hosts)." for each in self._restrictions(settings)]

    def _restrictions(self, settings: ConfidentialSettings) -> Iterator[_Restriction]:
        for entries, read_at in list(self._last_read.items()):
            minutes_left = settings.minutes - (self._clock() - read_at) / 60
            listed = [each for each in entries if each in settings.hosts]
            if listed and minutes_left > 0:
                companions = [other for each in listed for other in settings.hosts[each]]
                destinations = tuple(dict.fromkeys([*listed, *companions]))
                yield _Restriction(max(listed, key=len), destinations, math.ceil(minutes_left))
