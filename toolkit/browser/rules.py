"""One security.yaml, with the guard and the screener built from it."""

from __future__ import annotations

from dataclasses import dataclass

from ..config import ConfigFile, Settings
from ..guard import Confidentiality, Gate, Redactor
from ..toots import Toots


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

    def current(self) -> Rules:
        settings = self.config.current()
        if self._rules is None or self._rules.settings is not settings:
            gate = Gate(settings, self._confidentiality, self.redactor)
            self._rules = Rules(settings, gate, Toots(settings.toots))
        return self._rules
