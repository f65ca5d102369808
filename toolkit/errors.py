"""What a failed call is made of.

BrowserError       any failure with a stable code and a sentence for the agent
├── ConfigError    security.yaml is missing or invalid
├── AuditError     the record could not be written
└── Refused        the guard or a pre hook said no
"""

from __future__ import annotations

import logging
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from .untrusted import Untrusted

Result = dict[str, Any]


class BrowserError(Exception):
    """`message` is ours; anything a page chose goes in `detail`, which is screened."""

    def __init__(self, code: str, message: str, *, detail: Untrusted | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.detail = detail

    def as_result(self) -> Result:
        """Without `detail`, which only the post hooks may show."""
        return {"success": False, "error": self.message, "code": self.code}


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

    def as_result(self) -> Result:
        return super().as_result() | ({"rule": self.rule} if self.rule else {})


def as_failure(error: Exception) -> BrowserError:
    """Of an unexpected error only the type is shown: its message may quote the page."""
    if isinstance(error, BrowserError):
        return error
    logging.getLogger("busy38_browser").debug("Unexpected error", exc_info=error)
    if isinstance(error, ModuleNotFoundError):
        return missing_dependency(error)
    if isinstance(error, OSError) and error.errno:
        return BrowserError("system_error", f"The system refused: {os.strerror(error.errno)}.")
    message = f"The plugin failed with {type(error).__name__} and withheld the page; try again."
    return BrowserError("internal_error", message)


def missing_dependency(error: ModuleNotFoundError) -> BrowserError:
    command = shlex.join([sys.executable, "-m", "pip", "install", *_requirements()])
    message = f"The Python module {error.name} is missing; run: {command}"
    return BrowserError("missing_dependency", message)


def _requirements() -> list[str]:
    """Never our own name: in a package index it may be a stranger's."""
    listed = Path(__file__).resolve().parent.parent / "requirements.txt"
    if listed.exists():
        return ["-r", str(listed)]
    from importlib.metadata import distributions

    installed = distributions(name="busy-38-browser")
    return [need for each in installed for need in each.requires or () if "extra ==" not in need]
