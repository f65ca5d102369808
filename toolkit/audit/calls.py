"""A call as the operator sees it: its intent and outcome records joined, and made safe to show."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal

from ada_url import URL

Record = dict[str, Any]
Status = Literal["ok", "sanitized", "blocked", "refused", "failed", "unfinished"]


@dataclass(frozen=True)
class Call:
    """A log can be edited, so no field is trusted to have its usual type."""

    fields: Record

    @classmethod
    def join(cls, intent: Record, outcome: Record) -> Call:
        fields = {**intent, **outcome}
        if "time" in intent:
            fields["time"] = intent["time"]
        if rules := list(dict.fromkeys(cls(intent).rules + cls(outcome).rules)):
            fields["rules"] = rules
        return cls(fields)

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    def entries(self, key: str) -> list[Record]:
        return [entry for entry in self._list(key) if isinstance(entry, dict)]

    @property
    def rules(self) -> list[str]:
        return [as_text(rule) for rule in self._list("rules")]

    @property
    def url(self) -> str:
        """Where the call ended up or, failing that, where it was asked to go."""
        params = self.fields.get("params")
        return self.text("url") or (as_text(params.get("url")) if isinstance(params, dict) else "")

    @property
    def host(self) -> str:
        url = self.url
        try:
            return str(
                URL(url if "://" in url or "url" in self.fields else f"http://{url}").hostname
            )
        except ValueError:
            return ""

    @property
    def status(self) -> Status:
        if "success" not in self.fields:
            return "unfinished"
        verdict = self.text("verdict")
        if verdict == "blocked":
            return "blocked"
        if self.fields["success"] is True:
            return "sanitized" if verdict == "sanitized" else "ok"
        return "refused" if self.rules or self.text("code") == "refused" else "failed"

    def line(self) -> str:
        """One line that is safe to print in a terminal."""
        target = self.url or (self.text("params") if self.fields.get("params") else "")
        connections = len(self.entries("blocked"))
        details = [
            printable(target, 120),
            printable(" ".join(self.rules), 80),
            printable(self.text("error"), 200),
            f"(connections blocked: {connections})" if connections else "",
        ]
        columns = [
            printable(self.text("time"), 24),
            printable(self.text("session"), 20).ljust(8),
            printable(self.text("action"), 20).ljust(10),
            self.status.ljust(10),
        ]
        return "  ".join([*columns, *filter(None, details)]).rstrip()

    def _list(self, key: str) -> list[Any]:
        value = self.fields.get(key)
        return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def printable(text: str, limit: int) -> str:
    """Spell out control and direction characters, which could rewrite what the operator sees."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
