"""Starting a browser on this machine, with no way out but the proxy."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright, ProxySettings

LAUNCH_SECONDS = 30
# Without these WebRTC sends names to DNS and packets to STUN servers, round the proxy.
LEAK_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# The headless shell would otherwise let a spinning frame freeze its parent.
ISOLATION_FLAG = "--site-per-process"
# Chromium holds a page's tasks back for a frame after each click or key, and we wait on those
# tasks. The switch replaces Playwright's own, so its two features are repeated.
_FEATURES = (
    "DeferRendererTasksAfterInput:policy/minimal-types",
    "CDPScreenshotNewSurface",
    "SkipListAccountsWithoutGaiaCookies",
)
FLAGS = [*LEAK_FLAGS, "--disable-quic", ISOLATION_FLAG, f"--enable-features={','.join(_FEATURES)}"]


def proxy_on(port: int) -> ProxySettings:
    return {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}


# Nothing listens on port 1: a context that was given no proxy of its own reaches nothing.
DEAD_PROXY = proxy_on(1)


async def launch(playwright: Playwright, executable: str, *, headless: bool) -> Browser:
    try:
        return await playwright.chromium.launch(
            executable_path=executable,
            headless=headless,
            args=FLAGS,
            proxy=DEAD_PROXY,
            # Chromium refuses to start its sandbox as root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            timeout=LAUNCH_SECONDS * 1000,
            handle_sigint=False,  # Ctrl-C is the host's to handle
        )
    except PlaywrightError as error:
        message = f"{executable} did not start: {_cause(error.message)}."
        raise BrowserError("launch_failed", f"{message} Run `busy38-browser doctor`.") from error


def _cause(message: str) -> str:
    """Chromium's own words, from among Playwright's log of the launch."""
    said = dict.fromkeys(re.findall(r"\[err\] (?:\[[^\]]*\] ?)?(.+)", message))
    exited = re.search(r"exitCode=(\d+)", message)
    cause = " ".join(said) or (
        f"it exited with code {exited[1]}" if exited else message.split("\n")[0]
    )
    return cause[:400].rstrip(".")
