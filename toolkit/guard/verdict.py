"""The guard's answer, and the hash that ties it to the question and the policy."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from ..config.settings import GuardMode
from ..errors import Refused

Severity = Literal["LOW", "MEDIUM", "HIGH", "CRITICAL"]

_to_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True)
class Violation:
    """`message` and `suggested_fix` are our own words and never repeat what was refused."""

    rule_id: str
    severity: Severity
    message: str
    suggested_fix: str
    refuses: Literal["always", "when_enforcing", "never"] = "when_enforcing"

    def blocks(self, mode: GuardMode) -> bool:
        return self.refuses == "always" or (self.refuses != "never" and mode == "enforce")

    @property
    def sentence(self) -> str:
        fix = self.suggested_fix
        return f"{self.message.removesuffix('.')}; {fix[:1].lower()}{fix[1:]}"


@dataclass(frozen=True)
class Verdict:
    """The violations that caused a refusal come first."""

    allowed: bool
    violations: list[Violation]
    latency_ms: float
    policy_commitment_hash: str
    proof_hash: str
    sanitized_html: str | None = field(default=None, repr=False)

    @property
    def verdict(self) -> Literal["ALLOWED", "BLOCKED"]:
        return "ALLOWED" if self.allowed else "BLOCKED"

    @property
    def suggested_fix(self) -> str | None:
        return self.violations[0].suggested_fix if self.violations else None

    def raise_if_blocked(self) -> None:
        if not self.allowed:
            cause = self.violations[0]
            raise Refused(cause.sentence, rule=cause.rule_id)


def digest(value: object) -> str:
    return hashlib.sha256(_to_json(value).encode()).hexdigest()


@dataclass(frozen=True)
class Judge:
    """Turns violations into a verdict under one policy and mode."""

    mode: GuardMode
    policy_hash: str

    def decide(
        self,
        action: str,
        params: object,
        found: Iterable[Violation],
        started: float,
        sanitized_html: str | None = None,
    ) -> Verdict:
        violations = sorted(dict.fromkeys(found), key=lambda each: not each.blocks(self.mode))
        allowed = not (violations and violations[0].blocks(self.mode))
        rules = [each.rule_id for each in violations]
        proof = digest([action, params, self.policy_hash, allowed, rules])
        latency_ms = (time.perf_counter() - started) * 1000
        return Verdict(allowed, violations, latency_ms, self.policy_hash, proof, sanitized_html)
