"""Which browser to start."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ..config import BrowserSettings
from ..errors import BrowserError

VARIABLE = "BUSY38_BROWSER_EXECUTABLE"
# The headless shell starts faster, is smaller, and calls nobody; it cannot show a window.
_SHELL_BUILDS = ("chromium_headless_shell-*/*/*headless?shell", "chromium_headless_shell-*/*/*.exe")
_FULL_BUILDS = ("chromium-*/*/chrome", "chromium-*/*/chrome.exe", "chromium-*/*/*.app/*/MacOS/*")
_SHELL_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def named_executable(settings: BrowserSettings) -> str | None:
    return os.environ.get(VARIABLE) or settings.executable


def find_executable(settings: BrowserSettings) -> str:
    """The configured browser, else Playwright's, else one on PATH."""
    package = "chromium-headless-shell" if settings.headless else "chromium"
    hint = (
        f"Install one with `python -m playwright install chromium` or `apt-get install {package}`."
    )
    if named := named_executable(settings):
        if found := shutil.which(os.path.expanduser(named)):
            return found
        source = VARIABLE if os.environ.get(VARIABLE) else "browser.executable"
        raise BrowserError(
            "browser_missing", f"{source} names {named}, which is not a program. {hint}"
        )
    for candidate in _candidates(headless=settings.headless):
        if found := shutil.which(candidate):
            return found
    kind = "Chromium" if settings.headless else "Chromium that can show a window"
    raise BrowserError("browser_missing", f"No {kind} was found. {hint}")


def _candidates(*, headless: bool) -> Iterator[str]:
    folder = _playwright_folder()
    for pattern in (*(_SHELL_BUILDS if headless else ()), *_FULL_BUILDS):
        builds = [str(path) for path in folder.glob(pattern)]
        yield from sorted(builds, key=_numbers, reverse=True)
    yield from (*(_SHELL_COMMANDS if headless else ()), *_FULL_COMMANDS)


def _numbers(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path)]


def _playwright_folder() -> Path:
    """Asking Playwright would mean starting its driver, which `status` must not do."""
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0":
        import playwright

        return Path(playwright.__file__).parent / "driver" / "package" / ".local-browsers"
    if chosen:
        return Path(chosen)
    from platformdirs import user_cache_path

    cache = Path(os.environ["LOCALAPPDATA"]) if sys.platform == "win32" else user_cache_path()
    return cache / "ms-playwright"
