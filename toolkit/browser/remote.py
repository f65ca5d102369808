"""A browser that somebody else started, and whether our egress rules hold in it."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from ..config import BrowserSettings
from ..errors import BrowserError
from .executable import named_executable
from .launching import DEAD_PROXY, FLAGS, ISOLATION_FLAG, LAUNCH_SECONDS, LEAK_FLAGS, proxy_on

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Playwright

_PROBE_SECONDS = 10
_URL = re.compile(r"\b(?:ws|http)s?://\S+")


async def connect(playwright: Playwright, settings: BrowserSettings) -> Browser:
    endpoint, timeout = str(settings.endpoint), LAUNCH_SECONDS * 1000
    try:
        if settings.endpoint_protocol == "cdp":
            return await playwright.chromium.connect_over_cdp(endpoint, timeout=timeout)
        headers = {"x-playwright-launch-options": json.dumps(_launch_options(settings))}
        return await playwright.chromium.connect(endpoint, headers=headers, timeout=timeout)
    except PlaywrightError as error:
        # Any part of the address but its host may be a token.
        cause = _URL.sub("its address", error.message.split("\n")[0].split(": ", 1)[-1])
        raise BrowserError(
            "connection_failed",
            f"Cannot connect to browser.endpoint at {urlsplit(endpoint).netloc.rpartition('@')[2]} "
            f"({cause[:300]}); check that it is running and speaks {settings.endpoint_protocol} "
            "(browser.endpoint_protocol).",
        ) from error


def _launch_options(settings: BrowserSettings) -> dict[str, Any]:
    """A server may ignore these, so `can_use_proxy` looks at what it really started."""
    options: dict[str, Any] = {"headless": settings.headless, "args": FLAGS, "proxy": DEAD_PROXY}
    if settings.remote_network_is_filtered:  # it may need its own DNS and connections
        options = {"headless": settings.headless, "args": [ISOLATION_FLAG]}
    if executable := named_executable(settings):
        options["executablePath"] = executable
    return options


async def can_use_proxy(browser: Browser, cdp: CDPSession, settings: BrowserSettings) -> bool:
    """Raises if traffic could go round the proxy, unless something else is said to filter it."""
    reaches_proxy = await _reaches_our_loopback(browser)
    if settings.remote_network_is_filtered:
        return reaches_proxy
    if not reaches_proxy:
        raise _unfiltered("cannot reach this machine's egress proxy")
    command_line = (await cdp.send("SystemInfo.getInfo"))["commandLine"]
    if missing := [flag for flag in LEAK_FLAGS if flag not in command_line]:
        names = ", ".join(flag.partition("=")[0] for flag in missing)
        raise _unfiltered(f"lacks the flags that keep WebRTC inside the egress proxy ({names})")
    return True


async def _reaches_our_loopback(browser: Browser) -> bool:
    """The address does not tell: an SSH tunnel or a container's port is on loopback too."""
    callers: list[asyncio.StreamWriter] = []

    def greet(_: asyncio.StreamReader, caller: asyncio.StreamWriter) -> None:
        callers.append(caller)
        caller.close()

    with contextlib.closing(await asyncio.start_server(greet, "127.0.0.1", 0)) as listener:
        context = await browser.new_context(proxy=proxy_on(listener.sockets[0].getsockname()[1]))
        page = await context.new_page()
        with contextlib.suppress(PlaywrightError):
            await page.goto("http://probe.invalid/", timeout=_PROBE_SECONDS * 1000)
        await context.close()
    return bool(callers)


def _unfiltered(problem: str) -> BrowserError:
    return BrowserError(
        "remote_unfiltered",
        f"The browser at browser.endpoint {problem}, so pages could reach private addresses. "
        "The operator can filter its network and then set browser.remote_network_is_filtered.",
    )
