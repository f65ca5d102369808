"""The Busy38 vendor toolkit. Loading it imports nothing heavy and starts no browser."""

from __future__ import annotations

import asyncio
import logging
import re
from typing import Any

from .library import Browser, Result

NAMESPACE = "browser"


class Handler:
    """Replies go back through the host's cheatcode parser, so their brackets are defused."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser

    def execute(self, action: str, /, **attributes: Any) -> Result:
        return self.browser.wait(self.browser.call(action, attributes, defuse=True))


class AsyncHandler:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser

    async def execute(self, action: str, /, **attributes: Any) -> Result:
        call = self.browser.call(action, attributes, defuse=True)
        return await asyncio.wrap_future(self.browser.submit(call))


class Toolkit:
    def __init__(self) -> None:
        from core.cheatcodes.registry import register_namespace

        self.browser = Browser()
        self.handler = (AsyncHandler if _host_awaits() else Handler)(self.browser)
        try:
            register_namespace(NAMESPACE, self.handler)
        except ValueError:
            # The host loaded us twice, and the first handler goes on serving.
            logging.getLogger("busy38_browser").warning("%s is already registered", NAMESPACE)


def _host_awaits() -> bool:
    """A policy that cannot be read is reported by the first call, not by stopping the host."""
    try:
        from ..config import ConfigFile

        config = ConfigFile()
        # Checking a whole policy takes longer than the host should spend on loading us.
        is_set = re.search(
            rb"(?m)^[^#\n]*async_handler(?!: *false)", config.path.read_bytes().replace(b"\0", b"")
        )
        return bool(is_set) and config.current().busy38.async_handler
    except Exception:
        return False
