"""One spelling of a policy, however it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from ..config.hosts import normalise_host_entry
from ..config.settings import BrowserPolicy


def normalise_policy(policy: BrowserPolicy) -> BrowserPolicy:
    """Also a copy, so that changing a list afterwards cannot part the policy from its hash.

    Raises ValueError for a domain entry that is not one.
    """
    allowed = policy.allowed_domains
    return replace(
        policy,
        allowed_domains=None if allowed is None else _tidy(allowed, normalise_host_entry),
        blocked_domains=_tidy(policy.blocked_domains, normalise_host_entry),
        allowed_schemes=_tidy(policy.allowed_schemes, lambda each: each.lower().rstrip(":/")),
        blocked_download_extensions=_tidy(
            policy.blocked_download_extensions, lambda each: "." + each.lower().lstrip("*.")
        ),
    )


def _tidy(entries: Iterable[str] | None, spell: Callable[[str], str]) -> tuple[str, ...]:
    entries = [entries] if isinstance(entries, str) else entries or ()
    return tuple(sorted({spell(each.strip()) for each in entries}))
