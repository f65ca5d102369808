"""Playwright's Node.js driver. This file imports little, so that the driver can start first."""

from __future__ import annotations

import asyncio
import contextlib

from playwright.async_api import Playwright, async_playwright

from ..errors import BrowserError
from .background import in_background

_START_SECONDS = 30
_STOP_SECONDS = 5


class Driver:
    """Begins to start as soon as it is made."""

    def __init__(self) -> None:
        self._starting = in_background(async_playwright().start())

    async def ready(self) -> Playwright:
        try:
            return await asyncio.wait_for(asyncio.shield(self._starting), _START_SECONDS)
        except Exception as error:
            cause = str(error).split("\n")[0][:300] or f"no answer in {_START_SECONDS}s"
            message = f"Playwright's driver did not start ({cause}). Run `busy38-browser doctor`."
            raise BrowserError("launch_failed", message) from error

    async def stop(self) -> None:
        with contextlib.suppress(Exception):  # it may be dead already
            playwright = await self.ready()
            await asyncio.wait([in_background(playwright.stop())], timeout=_STOP_SECONDS)
