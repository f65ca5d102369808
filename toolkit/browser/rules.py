"""One security.yaml, with the guard and the screener built from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..config import ConfigFile, Settings
from ..guard import Confidentiality, Gate, Redactor
from ..search import brave_key
from ..toots import Toots

_MOST_OFFERED_LINKS = 10_000


@dataclass(frozen=True)
class Rules:
    settings: Settings
    gate: Gate
    toots: Toots


class RuleBook:
    """Follows the file. What the agent has read and typed outlives a change to it."""

    def __init__(self, config: ConfigFile) -> None:
        self.config = config
        self.redactor = Redactor()
        # Addresses that `fetch` and `search` showed the agent, oldest first.
        self.offered_links: dict[str, None] = {}
        self._confidentiality = Confidentiality()
        self._rules: Rules | None = None
        self._protected_key = ""

    def current(self) -> Rules:
        settings = self.config.current()
        if self._rules is None or self._rules.settings is not settings:
            gate = Gate(settings, self._confidentiality, self.redactor)
            self._rules = Rules(settings, gate, Toots(settings.toots))
        if (key := brave_key()) != self._protected_key:
            self.redactor.protect(key)
            self._protected_key = key
        return self._rules

    def offer(self, addresses: Iterable[str]) -> None:
        for address in addresses:
            self.offered_links.pop(address, None)
            self.offered_links[address] = None
        for oldest in list(self.offered_links)[:-_MOST_OFFERED_LINKS]:
            del self.offered_links[oldest]
