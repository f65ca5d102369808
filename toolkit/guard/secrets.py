"""Where a value named in security.yaml may be typed."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ..config.hosts import host_matches
from ..config.settings import Secret
from ..errors import BrowserError, Refused
from .target import parse_origin, shown_host
from .verdict import Violation

SECRET_WRITTEN_OUT = Violation(
    "SECRET-001",
    "CRITICAL",
    "The text holds the value of a configured secret.",
    "Leave it out, and have it typed with the secret parameter where it is needed.",
    "always",
)


def value_of(secret: Secret) -> str:
    """Without the line break that a value read from a file ends in, which would submit a form."""
    return os.environ.get(secret.env, "").rstrip("\r\n")


def release(secrets: Mapping[str, Secret], name: str, origin: str, is_password_field: bool) -> str:
    if name not in secrets:
        known = f"use one of {', '.join(secrets)}" if secrets else "ask the operator to add it"
        raise BrowserError("unknown_secret", f"security.yaml names no such secret; {known}.")
    secret, site = secrets[name], parse_origin(origin)
    if site is None or not host_matches(site.host, secret.hosts, site.port):
        raise Refused(
            f"The field belongs to {shown_host(site.host) if site else 'no site'}, which is not "
            f"under secrets.{name}.hosts; type the secret only on its own site.",
            rule="SECRET-002",
        )
    if site.scheme != "https" and not site.is_loopback:
        raise Refused(
            f"The secret {name} would travel unencrypted; open the https address of the page.",
            rule="SECRET-003",
        )
    if not (is_password_field or secret.any_field):
        raise Refused(
            f"The secret {name} goes only into a password field; choose one, "
            f"or ask the operator to set secrets.{name}.any_field.",
            rule="SECRET-004",
        )
    if not (value := value_of(secret)):
        raise BrowserError(
            "secret_not_set",
            f"The secret {name} has no value; ask the operator to set the variable {secret.env}.",
        )
    return value
