"""After a deadline has passed: the true cause, and a tab that answers again."""

from __future__ import annotations

import asyncio
import contextlib

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from .background import in_background
from .session import Session
from .tab import Tab

_DIAGNOSIS_SECONDS = 0.4
_BUSY_SECONDS = 1.0
# Closing a tab loses work, so a machine under load gets longer to answer before that.
_LAST_CHANCE_SECONDS = 3.0
_FROZEN = "the browser did not answer, and is restarted if that lasts; try again"


async def explain_timeout(session: Session | None, seconds: float) -> BrowserError:
    """Also starts the recovery, which the session's next call waits for."""
    cause = "the call did not finish; try again with a longer timeout"
    if session and (tab := session.current):
        cause = await _diagnose(session, tab, seconds) or cause
        recover(session)
    return BrowserError("timeout", f"After {seconds:g}s {cause}.")


async def _diagnose(session: Session, tab: Tab, seconds: float) -> str | None:
    if tab.kept_navigating(seconds):
        return "the page keeps navigating to itself or to others; use another page"
    was_navigating, was_loading = tab.is_navigating(tab.main.id), not tab.loaded
    # A page answers nothing while it waits for a server, so the wait is ended first.
    if was_navigating and not await _answers(tab, _DIAGNOSIS_SECONDS, "Page.stopLoading"):
        return _FROZEN
    if not await _answers(tab, _DIAGNOSIS_SECONDS):
        if not await _answers(tab, _DIAGNOSIS_SECONDS, "Target.getTargetInfo"):
            return _FROZEN
        return "the page's own script kept it busy, and is being stopped; try again"
    if was_navigating:
        return "the server did not answer; try again later or with a longer timeout"
    if session.downloads.unfinished:
        return "the download is still running; a later reply will give its path"
    if was_loading:
        return "the page was still loading and was stopped; a snapshot shows what arrived"
    return None


def recover(session: Session) -> None:
    if session.current and not session.current.dialog:
        session.recovery = in_background(_recover(session, session.current))


async def _recover(session: Session, tab: Tab) -> None:
    """The mildest step that works: stop loading, stop the script, close the tab."""
    steps = {"Page.stopLoading": _BUSY_SECONDS, "Runtime.terminateExecution": _LAST_CHANCE_SECONDS}
    for method, patience in steps.items():
        await _answers(tab, _BUSY_SECONDS, method)
        tab.navigating.clear()
        # Twice, because a script that was stopped may have a timer that starts it again.
        if await _answers(tab, patience):
            await asyncio.sleep(0.05)
            if await _answers(tab, patience):
                return
        if tab.dialog:  # it is waiting for the agent
            return
    if tab in session.tabs:
        session.discard(tab, "its page would not respond")


async def free_to_leave(session: Session, tab: Tab) -> None:
    """A page that spins or keeps asking questions must not keep the agent from going elsewhere."""
    session.leaving = tab
    try:
        if dialog := tab.dialog:
            tab.dialog = None
            with contextlib.suppress(PlaywrightError):
                await dialog.dismiss()
        if tab.navigating or not await _answers(tab, _BUSY_SECONDS):
            await _recover(session, tab)
    finally:
        session.leaving = None
    if tab not in session.tabs:
        await session.new_tab()


async def _answers(tab: Tab, seconds: float, method: str = "Runtime.evaluate") -> bool:
    params = {"expression": "0"} if method == "Runtime.evaluate" else {}
    try:
        await asyncio.wait_for(tab.cdp.send(method, params), seconds)
    except asyncio.TimeoutError:
        return False
    except PlaywrightError:
        return not tab.page.is_closed()
    return True
