"""The guard as our own browser uses it, under one security.yaml."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..config.hosts import host_matches
from ..config.settings import Settings
from ..errors import BrowserError
from . import files, secrets
from .addresses import Address
from .browser_guard import BrowserGuard
from .confidential import Confidentiality
from .policy import normalise_policy
from .redaction import Redactor
from .scripts import script_violations
from .target import Target, parse_origin, parse_url, shown_host
from .text import text_violations
from .urls import url_violations, without_host
from .verdict import Verdict, Violation

# Any other scheme would go round the proxy.
_PROXIED_SCHEMES = ("http", "https")
# A frame with such an address holds what its parent gave it, and fetches nothing by being opened.
_INLINE_FRAMES = ("about:srcdoc", "blob:", "data:")
# In monitor mode too, the browser is not sent to another scheme or to a URL that we cannot read.
_NEVER_MONITORED = ("BROWSER-002", "BROWSER-003")


class Gate:
    """A `check_` method returns a verdict; it raises only for input that cannot be judged."""

    def __init__(
        self,
        settings: Settings,
        confidentiality: Confidentiality,
        redactor: Redactor | None = None,
    ) -> None:
        self.settings = settings
        self.redactor = redactor or Redactor()
        for secret in settings.secrets.values():
            self.redactor.protect(secrets.value_of(secret))
        policy = normalise_policy(settings.guard)
        schemes = [each for each in policy.allowed_schemes if each in _PROXIED_SCHEMES]
        guard = BrowserGuard(
            replace(policy, allowed_schemes=schemes), settings.guard_mode, network=settings.network
        )
        self.hosts = guard.hosts
        self._policy = guard.policy
        self._judge = guard.judge
        self._confidentiality = confidentiality

    def check_url(self, url: str, *, composed: bool, profile: str | None = None) -> Verdict:
        """`composed` means that the agent wrote the URL, and so could have put anything in it."""
        started = time.perf_counter()
        target = parse_url(url)
        found = self._url_violations(url, target, composed=composed)
        if target and target.host:
            if profile is not None:
                found += self._profile_violations(target, profile)
            if composed:
                found += self._confidentiality.violations(target, self.settings.confidential)
        if composed and self._holds_secret(url, target):
            found = [secrets.SECRET_WRITTEN_OUT, *without_host(found, target)]
        return self._judge.decide("navigate", self._hashable(url, found), found, started)

    def check_frame_url(self, url: str) -> Verdict:
        started = time.perf_counter()
        found = []
        if not url.startswith(_INLINE_FRAMES):
            found = self._url_violations(url, parse_url(url), composed=False, subresource=True)
        return self._judge.decide("frame", self._hashable(url, found), found, started)

    def check_text(self, text: str, *, destination: str) -> Verdict:
        started = time.perf_counter()
        found = [secrets.SECRET_WRITTEN_OUT] if self.redactor.holds_secret(text) else []
        found += text_violations(text, self._policy)
        if text:
            found += self._destination_violations(destination)
        params = [self._hashable(text, found), self.redactor.redact(destination)]
        return self._judge.decide("input", params, found, started)

    def check_script(self, source: str) -> Verdict:
        """Raises BrowserError("script_error") if the script does not parse."""
        started = time.perf_counter()
        found = script_violations(source, self.settings)
        return self._judge.decide("evaluate", self.redactor.redact(source), found, started)

    def check_upload(self, path: str, *, destination: str) -> tuple[Verdict, Path]:
        """Upload the path that is returned: it is the one that was judged."""
        started = time.perf_counter()
        named, real = files.locate_upload(path, self.settings.files.upload_folders)
        # Outside the folders, the answer must not depend on whether the file exists.
        if outside := self._folder_violation(real):
            found = [outside]
            if self._policy.scan_upload_paths and files.is_sensitive_name(str(named)):
                found.insert(0, files.SENSITIVE_UPLOAD)
        else:
            is_sensitive = self._policy.scan_upload_paths and files.is_sensitive_upload(str(named))
            found = [files.SENSITIVE_UPLOAD] if is_sensitive else []
            if not is_sensitive and not (os.path.isfile(real) and os.access(real, os.R_OK)):
                raise BrowserError(
                    "file_not_found",
                    "The upload folders hold no readable file of that name; check the path.",
                )
        found += self._destination_violations(destination)
        params = [str(real), self.redactor.redact(destination)]
        return self._judge.decide("upload", params, found, started), real

    def check_download(self, name: str, head: bytes) -> Verdict:
        started = time.perf_counter()
        found = files.download_violations(name, head, self._policy.blocked_download_extensions)
        return self._judge.decide("download", [name, head.hex()], found, started)

    def connection_refusal(
        self, target: Target, addresses: Sequence[Address] = ()
    ) -> Violation | None:
        """Why the proxy must not connect to `target` at one of `addresses`, if it must not."""
        found = [
            *self.hosts.violations(target, subresource=True),
            *(self.hosts.address_violation(target, each) for each in addresses),
        ]
        return next((each for each in found if each and each.blocks(self._judge.mode)), None)

    def secret_for(self, name: str, *, origin: str, is_password_field: bool) -> str:
        value = secrets.release(self.settings.secrets, name, origin, is_password_field)
        self.redactor.protect(value)  # the variable may have changed since we were built
        return value

    def note_read(self, url: str) -> None:
        if self.settings.confidential.hosts and (origin := parse_origin(url)):
            self._confidentiality.note_read(origin, self.settings.confidential)

    def confidential_status(self) -> list[str]:
        return self._confidentiality.status(self.settings.confidential)

    def _url_violations(
        self, url: str, target: Target | None, *, composed: bool, subresource: bool = False
    ) -> list[Violation]:
        found = url_violations(
            url, target, self._policy, self.hosts, composed=composed, subresource=subresource
        )
        return [
            replace(each, refuses="always") if each.rule_id in _NEVER_MONITORED else each
            for each in found
        ]

    def _holds_secret(self, url: str, target: Target | None) -> bool:
        """A secret may be a word in its own site's name, as a user name often is."""
        if target and any(target.host in each.hosts for each in self.settings.secrets.values()):
            url = url.replace(target.host, "", 1)
        return self.redactor.holds_secret(url)

    def _hashable(self, text: str, found: list[Violation]) -> str:
        """The proof hash is logged, and a password or card could be guessed back from it."""
        return self.redactor.redact_for_log(text) if found else self.redactor.redact(text)

    def _destination_violations(self, destination: str) -> list[Violation]:
        target = parse_origin(destination)
        return self._confidentiality.violations(target, self.settings.confidential)

    def _profile_violations(self, target: Target, name: str) -> list[Violation]:
        profile = self.settings.profiles.get(name)
        if profile and host_matches(target.host, profile.hosts, target.port):
            return []
        message = f"{shown_host(target.host)} is not under profiles.{name}.hosts."
        return [Violation("PROFILE-001", "HIGH", message, "Open it in another session.", "always")]

    def _folder_violation(self, real: Path) -> Violation | None:
        settings = self.settings
        ours = (settings.source, settings.audit.log_directory, settings.files.profile_folder)
        if not files.is_within(real, settings.files.upload_folders):
            message = "That file is not inside a folder listed under files.upload_folders."
            fix = "Use a file that is, or ask the operator to list its folder."
        elif files.is_within(real, ours):
            message = "That file is part of this browser's policy, audit log or saved logins."
            fix = "Upload a different file."
        else:
            return None
        return Violation("FILE-001", "CRITICAL", message, fix, "always")
