"""What a failed call is made of.

BrowserError       any failure with a stable code and a sentence for the agent
├── ConfigError    security.yaml is missing or invalid
├── AuditError     the record could not be written
└── Refused        the guard or a pre hook said no
"""

from __future__ import annotations

import sys
from pathlib import Path

from .untrusted import Untrusted


class BrowserError(Exception):
    """`message` is ours; anything a page chose goes in `detail`, which is screened."""

    def __init__(self, code: str, message: str, *, detail: Untrusted | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.detail = detail


class ConfigError(BrowserError):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_config", message)


class AuditError(BrowserError):
    def __init__(self, message: str) -> None:
        super().__init__("audit_failed", message)


class Refused(BrowserError):
    def __init__(self, message: str, *, rule: str | None = None, code: str = "refused") -> None:
        super().__init__(code, message)
        self.rule = rule


def missing_dependency(error: ModuleNotFoundError) -> BrowserError:
    requirements = Path(__file__).resolve().parent.parent / "requirements.txt"
    target = f"-r {requirements}" if requirements.exists() else "--force-reinstall busy-38-browser"
    return BrowserError(
        "missing_dependency",
        f"The Python module {error.name} is missing; run: {sys.executable} -m pip install {target}",
    )
