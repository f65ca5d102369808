"""The one path: validate, pre hooks, audit, action, post hooks, audit."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Mapping
from typing import Any

from playwright.async_api import Error as PlaywrightError

from . import checks, records
from .actions import Action, Call, Outcome, Turn
from .actions.validation import find_action, validate
from .audit import AuditLog
from .browser.rules import RuleBook, Rules
from .browser.session import Events
from .browser.sessions import Sessions
from .checks.fence import defuse_brackets
from .config import ConfigFile
from .errors import BrowserError, Refused, missing_dependency
from .hooks import Hooks, name_of, run_hook
from .running import before_deadline, perform, seconds_allowed, tell_events

Result = dict[str, Any]
_log = logging.getLogger("busy38_browser")
_POST_HOOK_SECONDS = 30


class Pipeline:
    """Lives on one event loop."""

    def __init__(self, config: ConfigFile, hooks: Hooks) -> None:
        self.hooks = hooks
        self.rulebook = RuleBook(config)
        self.sessions = Sessions(self.rulebook)
        self._rules: Rules | None = None
        self._audit: AuditLog | None = None

    async def execute(self, call: Call, *, defuse: bool = False, malformed: str = "") -> Result:
        """Never raises. `defuse` is for hosts that would run a cheatcode found in the reply."""
        try:
            result = await self._execute(call, malformed)
        except BrowserError as error:  # the policy or the log is out of order
            result = {"success": False, "error": error.message, "code": error.code}
        except Exception as error:
            result = {"success": False, "error": _internal(error).message, "code": "internal_error"}
        redact = self.rulebook.redactor.redact
        result = {
            k: redact(v) if k in _FREE_TEXT and isinstance(v, str) else v for k, v in result.items()
        }
        teaches = call.action == "help" and result["success"]
        return defuse_brackets(result) if defuse and not teaches else result

    async def close(self) -> None:
        await self.sessions.close()
        if self._audit:
            self._audit.close()
        self._rules = self._audit = None

    def _current(self) -> tuple[Rules, AuditLog]:
        rules = self.rulebook.current()
        if rules is not self._rules or self._audit is None:
            if self._audit:
                self._audit.close()
            self._rules, self._audit = rules, AuditLog(rules.settings.audit)
            for session in self.sessions.open:
                session.proxy.recheck()
        return rules, self._audit

    async def _execute(self, call: Call, malformed: str) -> Result:
        turn = Turn(call, self._current()[0], self.sessions)
        given = call.params
        try:
            if malformed:
                raise BrowserError("malformed_cheatcode", malformed)
            action = find_action(call.action)
            call.params = validate(action, given)
        except BrowserError as error:
            return await self._audited(turn, None, error)
        if not action.waits_for_turn:
            return await self._audited(turn, action)
        async with self.sessions.slot(call.session).turn:
            turn.rules = self._current()[0]
            try:
                return await self._audited(turn, action)
            finally:
                self.sessions.touch(call.session, turn.rules.settings.browser.idle_minutes)

    async def _audited(
        self, turn: Turn, action: Action | None, failure: BrowserError | None = None
    ) -> Result:
        call_id, started = secrets.token_hex(8), time.monotonic()
        result: Result = {"success": False, "code": "cancelled"}
        events = Events()
        try:
            if action:
                await self._permit(turn, action)
        except Exception as error:
            failure = _as_failure(error)
        finally:
            # If this cannot be written, the action does not run.
            self._current()[1].write(records.intent(turn, call_id))
        try:
            outcome = (
                Outcome(failure=failure) if failure or not action else await self._act(turn, action)
            )
            if action and action.waits_for_turn:
                events = tell_events(turn, outcome)
            result = self._screened(turn, outcome)
            if action:
                result = await self._rewritten(turn, result)
        finally:
            took = time.monotonic() - started
            assert self._audit
            self._audit.write(records.outcome(turn, call_id, result, events, took))
        return result

    async def _permit(self, turn: Turn, action: Action) -> None:
        session = turn.open_session
        if session and action.waits_for_turn:
            if session.recovery:
                await asyncio.wait([session.recovery])
                session.recovery = None
            session.proxy.reset_budget()
        turn.deadline = time.monotonic() + seconds_allowed(turn, action)
        await before_deadline(turn, action, self._pre_hooks(turn, action))

    async def _pre_hooks(self, turn: Turn, action: Action) -> None:
        for hook in self.hooks.chain("pre", action.name):
            copy = Call(action.name, dict(turn.call.params))
            answer = await run_hook(hook, copy)
            if answer is False or isinstance(answer, str):
                raise Refused(answer or f"The hook {name_of(hook)} refused this call.")
            changed = {k: v for k, v in copy.params.items() if v != turn.call.params.get(k)}
            if changed:
                checked = validate(action, {**copy.params, "timeout": None})
                turn.call.params |= {
                    k: checked[k] for k in changed if k not in ("session", "timeout")
                }
        for check in checks.PRE:
            await check(turn, action)

    async def _act(self, turn: Turn, action: Action) -> Outcome:
        try:
            if (
                action.starts_browser
                and not turn.open_session
                and turn.call.params.get("ref") is None
            ):
                await self.sessions.start(turn.call.session)
                turn.deadline = time.monotonic() + seconds_allowed(turn, action)
            outcome = await perform(turn, action)
            if (session := turn.open_session) and turn.acted:
                with contextlib.suppress(PlaywrightError, asyncio.TimeoutError):
                    await session.save_logins()
            return outcome
        except Exception as error:
            return Outcome(failure=_as_failure(error))

    def _screened(self, turn: Turn, outcome: Outcome) -> Result:
        draft = checks.Draft(turn, outcome)
        try:
            for check in checks.POST:
                check(draft)
        except Exception as error:
            failure = _as_failure(error)
            return {"success": False, "error": failure.message, "code": failure.code}
        return draft.result

    async def _rewritten(self, turn: Turn, result: Result) -> Result:
        for hook in self.hooks.chain("post", turn.call.action):
            try:
                answer = await asyncio.wait_for(
                    run_hook(hook, turn.call, result), _POST_HOOK_SECONDS
                )
                if isinstance(answer, str):
                    result["text" if result["success"] else "error"] = answer
                elif answer is not None:
                    result = _flat(answer, name_of(hook))
                result = _flat(result, name_of(hook))
            except asyncio.TimeoutError:
                message = f"The hook {name_of(hook)} took over {_POST_HOOK_SECONDS}s."
                return {"success": False, "error": message, "code": "hook_failed"}
            except BrowserError as error:
                return {"success": False, "error": error.message, "code": error.code}
        return result


_FREE_TEXT = ("text", "error", "title", "url")


def _flat(answer: object, hook: str) -> Result:
    """A list would bring brackets into a reply once it is encoded."""
    if (
        not isinstance(answer, Mapping)
        or "success" not in answer
        or not all(isinstance(value, str | int | float | None) for value in answer.values())
    ):
        message = f"The hook {hook} must return None, text, or a flat result with a success key."
        raise BrowserError("hook_failed", message)
    return dict(answer)


def _as_failure(error: Exception) -> BrowserError:
    return error if isinstance(error, BrowserError) else _internal(error)


def _internal(error: Exception) -> BrowserError:
    """Only the type is shown: the message of an unexpected error may quote the page."""
    _log.debug("Unexpected error", exc_info=error)
    if isinstance(error, ModuleNotFoundError):
        return missing_dependency(error)
    return BrowserError(
        "internal_error",
        f"The plugin failed with {type(error).__name__} and withheld the page; try again.",
    )
