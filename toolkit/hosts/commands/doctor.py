"""`busy38-browser doctor`: whether a call would work, and if not, what to do."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ... import __version__
from ...config import ConfigFile, Settings
from ...errors import BrowserError, missing_dependency
from .. import health
from .mcp import INSTALL_SDK
from .terminal import say

# These load on first use, so a working page does not show that they are there.
MODULES = (
    "playwright", "yaml", "jsonschema", "bs4", "nh3", "ada_url", "numpy", "re2", "tree_sitter",
    "tree_sitter_javascript", "PIL", "pypdfium2", "platformdirs",
)  # fmt: skip


def register(subparsers: Any) -> None:
    subparsers.add_parser("doctor", help="check the installation").set_defaults(run=_doctor)


def _doctor(args: argparse.Namespace) -> int:
    say(f"busy38-browser {__version__} on Python {platform.python_version()}, {sys.executable}")
    if not _report("packages", _packages):
        return 1
    config = ConfigFile(args.config)
    if not _report("policy", lambda: health.policy(config.current())):
        return 1
    settings = config.current()
    passed = [
        _report("model", lambda: health.model(settings)),
        _report("audit", lambda: health.audit(settings)),
        _report("browser", lambda: _started_browser(settings)),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        _line("note", "sandbox", "Chromium's own sandbox is off for root; run as another user.")
    for name, secret in settings.secrets.items():
        if not os.environ.get(secret.env):
            _line("note", "secrets", f"{name} cannot be typed until {secret.env} is set.")
    if not find_spec("mcp"):
        _line("note", "mcp", INSTALL_SDK)
    return 0 if all(passed) else 1


def _packages() -> str:
    try:
        for name in MODULES:
            import_module(name)
    except ModuleNotFoundError as error:
        raise missing_dependency(error) from None
    return "all present"


def _started_browser(settings: Settings) -> str:
    from ..library import Browser

    found = health.browser(settings)
    with Browser(settings.source) as browser:
        result = browser.execute("navigate", url="about:blank", session="doctor")
    if not result["success"]:
        raise BrowserError(
            result["code"], result["error"].replace(" Run `busy38-browser doctor`.", "")
        )
    return f"{found}, which starts and reads a page"


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        _line("ok", name, check())
    except BrowserError as error:
        _line("FAILED", name, error.message)
    except Exception as error:  # a damaged package can raise anything
        _line("FAILED", name, f"{type(error).__name__}: {error}")
    else:
        return True
    return False


def _line(state: str, name: str, message: str) -> None:
    say(f"{state:<7}{name:<10}{message}")
