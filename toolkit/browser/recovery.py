"""After a deadline has passed: the true cause, and a tab that answers again."""

from __future__ import annotations

import asyncio
import contextlib

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from .background import in_background
from .session import Session
from .tab import Tab

_DIAGNOSIS_SECONDS = 0.2
_RECOVERY_SECONDS = 0.7


async def explain_timeout(session: Session | None, seconds: float) -> BrowserError:
    """Also starts the recovery, which the session's next call waits for."""
    cause = "the call did not finish; try again with a longer timeout"
    if session and (tab := session.current):
        if tab.navigating:
            cause = "the server did not answer; try again later or with a longer timeout"
        elif not await _answers(tab, _DIAGNOSIS_SECONDS):
            cause = "the page's own script kept it busy, and is being stopped; try again"
        elif session.downloads.unfinished:
            cause = "the download is still running; a later reply will give its path"
        elif not tab.parsed or not tab.loaded:
            cause = "the page was still loading and was stopped; a snapshot shows what arrived"
        recover(session)
    return BrowserError("timeout", f"After {seconds:g}s {cause}.")


def recover(session: Session) -> None:
    if session.current and not session.current.dialog:
        session.recovery = in_background(_recover(session, session.current))


async def _recover(session: Session, tab: Tab) -> None:
    """The mildest step that works: stop loading, stop the script, close the tab."""
    for method in ("Page.stopLoading", "Runtime.terminateExecution"):
        with contextlib.suppress(PlaywrightError, asyncio.TimeoutError):
            await asyncio.wait_for(tab.cdp.send(method), _RECOVERY_SECONDS)
        tab.navigating.clear()
        # Twice, because a script that was stopped may have a timer that starts it again.
        if await _answers(tab, _RECOVERY_SECONDS):
            await asyncio.sleep(0.05)
            if await _answers(tab, _RECOVERY_SECONDS):
                return
    session.discard(tab, "its page would not respond")


async def _answers(tab: Tab, seconds: float) -> bool:
    try:
        await asyncio.wait_for(tab.cdp.send("Runtime.evaluate", {"expression": "0"}), seconds)
    except asyncio.TimeoutError:
        return False
    except PlaywrightError:
        return not tab.page.is_closed()
    return True
