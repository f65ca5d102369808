"""The guard as a library: verdicts on any agent's actions, with no browser."""

from __future__ import annotations

import time
from dataclasses import asdict
from typing import get_args
from urllib.parse import unquote

from ..config.settings import BrowserPolicy, GuardMode, NetworkSettings
from .arguments import Argument, arguments, kind_of
from .data import data_violations
from .dom import inspect_html
from .files import SENSITIVE_UPLOAD, download_violations, is_sensitive_upload
from .hosts import HostRules
from .policy import normalise_policy
from .target import parse_url
from .text import text_violations
from .urls import UNPARSEABLE, url_violations
from .verdict import Judge, Verdict, Violation, digest


class BrowserGuard:
    """In monitor mode a verdict allows the action and still lists its violations.

    With `network`, private addresses are closed whatever the policy and mode, except those listed.
    """

    def __init__(
        self,
        policy: BrowserPolicy | None = None,
        mode: GuardMode = "enforce",
        *,
        network: NetworkSettings | None = None,
    ) -> None:
        if mode not in get_args(GuardMode):
            raise ValueError(f"mode is 'enforce' or 'monitor', not {mode!r}")
        self.policy = normalise_policy(policy or BrowserPolicy())
        self.hosts = HostRules(self.policy, network)
        self.judge = Judge(mode, digest(asdict(self.policy)))

    @property
    def mode(self) -> GuardMode:
        return self.judge.mode

    @property
    def policy_commitment_hash(self) -> str:
        return self.judge.policy_hash

    def evaluate_url(self, url: str) -> Verdict:
        return self.evaluate_action("navigate", {"url": url})

    def evaluate_dom(self, html: str) -> Verdict:
        return self.evaluate_action("parse_dom", {"html": html})

    def evaluate_action(self, name: str, params: object = None) -> Verdict:
        """Checks every value in `params`, at any depth, whether or not we know the action."""
        started = time.perf_counter()
        given = sorted(arguments(name, params))
        found: list[Violation] = []
        sanitized_html = None
        for argument in given:
            if argument.role == "html":
                violations, sanitized_html = inspect_html(argument.value, self.policy)
                found += violations
            found += self._violations(argument)
        needs_url = kind_of(name) == "navigate" and name != "open_tab"
        if needs_url and not any(each.role == "url" for each in given):
            found.append(UNPARSEABLE)
        hashed = [(each.place, each.value) for each in given]
        return self.judge.decide(name, hashed, found, started, sanitized_html)

    def _violations(self, argument: Argument) -> list[Violation]:
        _, kind, role, value = argument
        policy = self.policy
        blocked = policy.blocked_download_extensions
        if role == "text":
            return text_violations(value, policy)
        if role == "url":
            if not value and kind != "navigate":
                return []
            target = parse_url(value)
            found = url_violations(value, target, policy, self.hosts, composed=True)
            if kind == "download" and target:
                found += download_violations(unquote(target.path).partition(";")[0], b"", blocked)
            return found
        if role in ("path", "file_name") and kind == "download":
            return download_violations(value, b"", blocked)
        if role == "path" or (role == "file_name" and kind == "upload"):
            if policy.scan_upload_paths and is_sensitive_upload(value):
                return [SENSITIVE_UPLOAD]
            if kind == "upload":
                return []
        # A page that is being read may show a card; under any other action the value is going out.
        return data_violations(value) if policy.scan_typed_text and kind != "html" else []
