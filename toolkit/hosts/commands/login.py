"""`busy38-browser login`: a window in which a person signs in, for a profile to keep."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...config import ConfigFile, Settings
from ...errors import BrowserError
from .terminal import complain, reply_text, say

if TYPE_CHECKING:
    from ...browser.session import Session
    from ...pipeline import Pipeline

_PATIENCE_MINUTES = 24 * 60
_POLL_SECONDS = 0.1


class _WithWindow(ConfigFile):
    """The operator's policy, with a browser that is on this screen and waits for a person."""

    _last_seen: tuple[Settings, Settings] | None = None

    def current(self) -> Settings:
        settings = super().current()
        if self._last_seen is None or self._last_seen[0] is not settings:
            browser = replace(
                settings.browser, headless=False, endpoint=None, idle_minutes=_PATIENCE_MINUTES
            )
            self._last_seen = settings, replace(settings, browser=browser)
        return self._last_seen[1]


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("login", help="open a window to sign in to a profile")
    parser.add_argument("profile", help="a name under profiles in security.yaml")
    parser.add_argument("url", nargs="?", help="where to start (default: its first host)")
    parser.set_defaults(run=_login)


def _login(args: argparse.Namespace) -> int:
    config = _WithWindow(args.config)
    settings = config.current()
    if args.profile not in settings.profiles:
        raise BrowserError(
            "bad_input",
            f"{settings.source} has no profile {args.profile} (it has "
            f"{', '.join(settings.profiles) or 'none'}). Add one:\n"
            f"profiles:\n  {args.profile}: {{hosts: [example.com]}}",
        )
    _check_window(settings)
    url = args.url or settings.profiles[args.profile].hosts[0]
    path = asyncio.run(_sign_in(config, args.profile, url))
    say(f"Saved in {path}. An agent uses it with session={args.profile}.")
    return 0


def _check_window(settings: Settings) -> None:
    from ...browser.executable import VARIABLE, find_executable

    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise BrowserError(
            "no_display",
            "There is no display for a window. Sign in on a desktop, or over ssh -X, and copy "
            f"the profile's file to {settings.files.profile_folder}.",
        )
    if "headless" in Path(executable := find_executable(settings.browser)).name:
        message = f"{executable} cannot show a window; name a full Chromium in {VARIABLE}."
        raise BrowserError("browser_missing", message)


async def _sign_in(config: ConfigFile, profile: str, url: str) -> Path:
    from ...actions import Call
    from ...browser import profiles
    from ...hooks import Hooks
    from ...pipeline import Pipeline

    pipeline = Pipeline(config, Hooks())
    try:
        opening = Call("navigate", {"url": url, "session": profile, "wait_until": "commit"})
        result = await pipeline.execute(opening)
        session = pipeline.sessions.slot(profile).session
        # A page that Toots would keep from an agent is still fit for a person.
        if session is None or not (result["success"] or result.get("verdict") == "blocked"):
            raise BrowserError(result["code"], reply_text(result))
        say("Sign in, then press Enter here or close the window. Ctrl-C cancels.")
        await _until_done(pipeline, session)
        if session not in pipeline.sessions.open:
            message = "The browser quit before the login was saved; next time press Enter first."
            raise BrowserError("browser_lost", message)
        for tab in session.tabs:
            tab.dialog = None  # the person answered it in the window, which we are not told
        await session.save_logins()
        path = profiles.path_of(config.current(), profile)
        if path is None or not path.exists():
            raise BrowserError("no_login", "The site stored no login to save; sign in first.")
        return path
    finally:
        await pipeline.sessions.end(profile, save=False)
        await pipeline.close()


async def _until_done(pipeline: Pipeline, session: Session) -> None:
    entered = threading.Event()

    def wait_for_enter() -> None:
        if os.read(0, 1024):  # with no input at all, only the window is left to wait for
            entered.set()

    threading.Thread(target=wait_for_enter, daemon=True).start()
    while session.tabs and session in pipeline.sessions.open and not entered.is_set():
        await asyncio.sleep(_POLL_SECONDS)
        events = session.take_events()
        for verdict in events.verdicts:
            if not verdict.allowed:
                complain(f"Blocked: {verdict.violations[0].message} Edit the policy and try again.")
        for blocked in events.blocked:
            complain(f"Blocked: {blocked.message}")
