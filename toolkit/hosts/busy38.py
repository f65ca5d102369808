"""The Busy38 vendor toolkit. Loading it imports nothing heavy and starts no browser."""

from __future__ import annotations

import asyncio
import logging
import re
from typing import Any

from .library import Browser, Result

NAMESPACE = "browser"
_ASYNC_HANDLER = re.compile(rb"""(?im)^[^#\n]*async_handler["']? *:\s*["']?(?:true|yes|on)\b""")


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
    """`browser` is there for the host's own code, to add hooks to."""

    def __init__(self) -> None:
        self.browser = Browser()
        self.handler = (AsyncHandler if _host_awaits() else Handler)(self.browser)
        try:
            from core.cheatcodes.registry import register_namespace

            register_namespace(NAMESPACE, self.handler)
        except (ImportError, ValueError) as error:
            # We are outside Busy38, or were loaded twice and the first handler goes on serving.
            log = logging.getLogger("busy38_browser")
            log.warning("The %s namespace was not registered: %s", NAMESPACE, error)


def _host_awaits() -> bool:
    """Read without the YAML parser, which is slow to load and may be missing.

    A host that awaits must get a coroutine even when the rest of the policy is invalid,
    or it would never see the reply that says so.
    """
    try:
        from ..config.paths import locate_config

        path = locate_config()
        content = path.read_bytes() if path.is_file() else b""
    except (ImportError, OSError):
        return False
    return bool(_ASYNC_HANDLER.search(content.replace(b"\0", b"")))  # UTF-16 has the NULs
