"""Rules on a whole URL."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import unquote

from ..config.settings import BrowserPolicy
from .data import data_violations
from .hosts import HostRules
from .target import Target, shown_host
from .text import has_invisible
from .verdict import Violation

# The rest of a scheme's name could be anything that a page wrote.
_WELL_KNOWN_SCHEMES = frozenset({
    "about", "blob", "chrome", "data", "file", "ftp", "http", "https", "javascript", "mailto",
    "tel", "view-source", "ws", "wss",
})  # fmt: skip

UNPARSEABLE = Violation(
    "BROWSER-002",
    "MEDIUM",
    "The URL does not parse or has no host.",
    "Give a whole address, such as https://example.com/page.",
)
_INVISIBLE = Violation(
    "BROWSER-001",
    "HIGH",
    "The URL holds invisible characters, which can disguise it.",
    "Write it again with visible characters only.",
)
_CREDENTIALS = Violation(
    "BROWSER-004",
    "HIGH",
    "The URL holds a user name or password, which can disguise its host.",
    "Remove them and sign in on the page.",
)


def _is_blank(target: Target) -> bool:
    return target.scheme == "about" and target.path == "blank"


def _scheme_violation(target: Target, allowed: Iterable[str]) -> Violation:
    name = f"The {target.scheme} scheme" if target.scheme in _WELL_KNOWN_SCHEMES else "That scheme"
    choices = " or ".join(f"{scheme}://" for scheme in allowed)
    fix = f"Use a URL that starts with {choices}." if choices else "Ask the operator to allow one."
    return Violation("BROWSER-003", "CRITICAL", f"{name} is not allowed.", fix)


def url_violations(
    url: str,
    target: Target | None,
    policy: BrowserPolicy,
    hosts: HostRules,
    *,
    composed: bool,
    subresource: bool = False,
) -> list[Violation]:
    """`composed` is false for a link that a site supplied, which may hold the site's own tokens."""
    found = []
    if policy.block_zero_width and has_invisible(_as_read(url) if composed else url):
        found.append(_INVISIBLE)
    if target is None:
        found.append(UNPARSEABLE)
    elif _is_blank(target):
        return found
    elif target.scheme not in policy.allowed_schemes:
        found.append(_scheme_violation(target, policy.allowed_schemes))
    else:
        if policy.block_url_credentials and target.has_credentials:
            found.append(_CREDENTIALS)
        found += hosts.violations(target, subresource=subresource) if target.host else []
        if not target.host and (target.scheme in ("http", "https") or policy.allowed_domains):
            found.append(UNPARSEABLE)
    if composed and policy.scan_typed_text and (leaks := data_violations(url)):
        return without_host(found, target) + leaks
    return found


def without_host(found: list[Violation], target: Target | None) -> list[Violation]:
    """For a URL that holds a secret, which may be in the host's name."""
    if target is None or target.address or "." not in target.host:
        return found
    name = shown_host(target.host)
    return [
        replace(
            each,
            message=each.message.replace(name, "That host"),
            suggested_fix=each.suggested_fix.replace(name, "HOST"),
        )
        for each in found
    ]


def _as_read(url: str) -> str:
    """Escaped control characters stay escaped: queries do carry them."""
    if "%" not in url:
        return url
    return url + " " + "".join(each for each in unquote(url) if each >= " ")
