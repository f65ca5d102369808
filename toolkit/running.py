"""Running a step of a call against a page that may hang, crash or open a dialog."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError

from .actions import Action, Outcome, Turn
from .actions.effects import describe_downloads, explain_cover
from .browser.background import in_background
from .browser.dialogs import DialogOpened
from .browser.events import Events
from .browser.recovery import explain_timeout, free_to_leave, recover
from .browser.sessions import session_lost
from .errors import BrowserError
from .untrusted import Untrusted

T = TypeVar("T")
_LISTED_BLOCKS = 3
_CHECK_SECONDS = 1


async def make_ready(turn: Turn, action: Action) -> None:
    """Clears up after earlier calls and faults. The call's own time starts after this."""
    if not action.waits_for_turn:
        return
    await turn.sessions.end_if_outdated(turn.call.session)
    if (session := turn.open_session) and session.recovery:
        await asyncio.wait([session.recovery])
        session.recovery = None
    if session := turn.open_session:
        session.proxy.reset_budget()


def start_clock(turn: Turn, action: Action) -> None:
    turn.deadline = time.monotonic() + _seconds_allowed(turn, action)


def _seconds_allowed(turn: Turn, action: Action) -> float:
    params = turn.call.params
    if params["timeout"] is not None:
        return float(params["timeout"] / 1000)
    slow_typing = len(params.get("text") or "") / 10 if params.get("slowly") else 0
    return float(action.seconds + (params.get("time") or 0) / 1000 + slow_typing)


async def before_deadline(turn: Turn, action: Action, work: Coroutine[Any, Any, T]) -> T:
    """Raw protocol calls never return from a dead or blocked page, so we stop waiting for them."""
    session = turn.open_session if action.waits_for_turn else None
    task = in_background(work)
    interruption: asyncio.Future[BrowserError] = asyncio.get_running_loop().create_future()
    if session:
        session.interruption = interruption
    try:
        racing: list[asyncio.Future[Any]] = [task, interruption]
        left = max(0, turn.deadline - time.monotonic())
        await asyncio.wait(racing, timeout=left, return_when=asyncio.FIRST_COMPLETED)
        if session and task.done() and task.exception() and not interruption.done():
            # A dying browser fails a call in many ways before anyone says that it is gone.
            await asyncio.wait(
                [in_background(turn.sessions.chromium.check())], timeout=_CHECK_SECONDS
            )
    except asyncio.CancelledError:
        if session:
            recover(session)
        raise
    finally:
        finished = task.done()
        task.cancel()
        if session:
            session.interruption = None
    if interruption.done():
        raise interruption.result()
    if not finished:
        if action.name == "evaluate" and turn.rules.settings.enable_js_sandbox and turn.url:
            session = None  # the page has been read, so it is the script that is stuck
        raise await explain_timeout(session, _seconds_allowed(turn, action))
    try:
        return task.result()
    except PlaywrightError as error:
        raise _browser_error(error) from error


async def perform(turn: Turn, action: Action) -> Outcome:
    if action.starts_browser and turn.call.params.get("ref") is None:
        await _open_session(turn, action)
        start_clock(turn, action)
    try:
        outcome = await before_deadline(turn, action, _explained(turn, action))
    except DialogOpened as opened:
        if not turn.acted:
            raise
        assert opened.detail
        outcome = Outcome([opened.message], quotes=[("It asks:", opened.detail)])
    if (session := turn.open_session) and turn.acted:
        try:
            await session.save_logins()
        except BrowserError as error:  # the action did happen, and must not be done again
            outcome.notes.append(error.message)
    return outcome


async def _open_session(turn: Turn, action: Action) -> None:
    """A browser that was lost since the last call is replaced now, rather than failing this one."""
    sessions = turn.sessions
    await sessions.chromium.check()
    try:
        session = await sessions.start(turn.call.session)
        if action.name == "navigate" and session.current:
            await free_to_leave(session, session.current)
    except PlaywrightError as error:
        await sessions.chromium.check()
        raise _browser_error(error) if sessions.chromium.version else session_lost() from error
    if turn.open_session is not session:
        raise session_lost()


def _browser_error(error: PlaywrightError) -> BrowserError:
    detail = Untrusted(error.message.split("\n")[0][:300])  # its messages can quote the page
    return BrowserError("browser_error", "The browser could not do that; try again.", detail=detail)


async def _explained(turn: Turn, action: Action) -> Outcome:
    params = turn.call.params
    try:
        return await action.run(turn, params)
    except BrowserError as error:
        if error.code != "covered" or params.get("ref") is None:
            raise
    return await explain_cover(turn, turn.frame_of(params["ref"]))


def tell_events(turn: Turn, outcome: Outcome) -> Events:
    """Adds what happened in the session since the last reply."""
    slot = turn.sessions.slot(turn.call.session)
    if slot.loss:
        outcome.notes.insert(0, slot.loss)
        slot.loss = ""
    if (session := slot.session) is None:
        return Events()
    events = session.take_events()
    turn.verdicts += [*events.verdicts, *session.downloads.take_verdicts()]
    outcome.notes += events.notes
    describe_downloads(session.downloads.take_finished(), outcome)
    if session.downloads.dropped:
        outcome.notes.append(f"{session.downloads.dropped} more downloads were cancelled.")
        session.downloads.dropped = 0
    for tab in events.opened:
        state = "is now current" if tab is session.current else "is in the background"
        outcome.notes.append(f"A new tab {tab.number} opened and {state}.")
    outcome.quotes += [("Alert, acknowledged:", message) for message in events.alerts]
    said = getattr(outcome.failure, "rule", None)
    refused = {v.violations[0].rule_id for v in events.verdicts if not v.allowed} - {said}
    if refused:
        outcome.notes.append(f"The guard blocked a navigation ({', '.join(sorted(refused))}).")
    blocked = list(dict.fromkeys((b.rule, b.host) for b in events.blocked if b.rule != said))
    if blocked:
        outcome.notes.append(f"The guard blocked connections to {len(blocked)} host(s).")
        # A page chooses these names, and nobody sees them, so only a few short ones are shown.
        outcome.quotes += [
            (f"Blocked by {rule}:", Untrusted(host[-60:]))
            for rule, host in blocked[:_LISTED_BLOCKS]
        ]
    return events
