"""The one path: validate, pre hooks, audit, action, post hooks, audit."""

from __future__ import annotations

import contextlib
import secrets
import time

from . import checks, records
from .actions import Action, Call, Outcome, Turn
from .actions.validation import find_action, validate
from .audit import AuditLog
from .browser.driver import Driver
from .browser.events import Events
from .browser.rules import RuleBook, Rules
from .browser.sessions import Sessions
from .checks.fence import defuse_brackets
from .config import ConfigFile
from .errors import BrowserError, Result, as_failure
from .hooking import run_post_hooks, run_pre_hooks
from .hooks import Hooks
from .running import before_deadline, make_ready, perform, start_clock, tell_events

_FREE_TEXT = ("text", "error", "title", "url")


class Pipeline:
    """Lives on one event loop. `driver` is one that was started ahead of the first call."""

    def __init__(self, config: ConfigFile, hooks: Hooks, driver: Driver | None = None) -> None:
        self.hooks = hooks
        self.rulebook = RuleBook(config)
        self.sessions = Sessions(self.rulebook, driver)
        self._last_valid: Rules | None = None
        self._audit: AuditLog | None = None

    async def execute(self, call: Call, *, defuse: bool = False, malformed: str = "") -> Result:
        """Never raises. `defuse` is for hosts that would run a cheatcode found in the reply."""
        call.as_cheatcode = defuse
        try:
            result = await self._execute(call, malformed)
        except Exception as error:  # the policy or the log is out of order
            result = as_failure(error).as_result()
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

    async def _execute(self, call: Call, malformed: str) -> Result:
        # While the policy is invalid, the last valid one says where the refusal is recorded.
        turn = Turn(call, self._last_valid or self._rules(), self.sessions)
        call_id, started = secrets.token_hex(8), time.monotonic()
        result: Result = {"success": False, "code": "cancelled"}
        action, failure, events = None, None, Events()
        async with contextlib.AsyncExitStack() as holding:
            log: AuditLog | None = None
            try:
                try:
                    action = self._validate(turn, malformed)
                    if action.waits_for_turn:
                        await holding.enter_async_context(
                            self.sessions.slot(call.session).turn.wait()
                        )
                        turn.rules, started = self._rules(), time.monotonic()
                    elif action.name == "close":  # keeps its place among the session's calls
                        await holding.enter_async_context(self.sessions.turn_soon(call.session))
                    await self._permit(turn, action)
                except Exception as error:
                    failure = as_failure(error)
                finally:
                    log = self._record_intent(turn, call_id)
                outcome = await _outcome_of(turn, action, failure)
                had_turn = action and action.waits_for_turn
                events = tell_events(turn, outcome) if had_turn else outcome.events
                screened = _screened(turn, outcome)
                result = await run_post_hooks(self.hooks, call, screened) if action else screened
            finally:
                if log:
                    took = time.monotonic() - started
                    log.write(records.outcome(turn, call_id, result, events, took))
        return result

    def _rules(self) -> Rules:
        self._last_valid = self.sessions.rules()
        return self._last_valid

    def _validate(self, turn: Turn, malformed: str) -> Action:
        turn.rules = self._rules()
        if malformed:
            raise BrowserError("malformed_cheatcode", malformed)
        action = find_action(turn.call.action)
        turn.call.params = validate(action, turn.call.params)
        return action

    async def _permit(self, turn: Turn, action: Action) -> None:
        await run_pre_hooks(self.hooks, action, turn.call)
        await make_ready(turn, action)
        start_clock(turn, action)
        await before_deadline(turn, action, _check(turn, action))

    def _record_intent(self, turn: Turn, call_id: str) -> AuditLog:
        """If this raises, the action does not run. The outcome goes to the same log."""
        settings = turn.rules.settings.audit
        if self._audit is None or self._audit.settings != settings:
            if self._audit:
                self._audit.close()
            self._audit = AuditLog(settings)
        self._audit.write(records.intent(turn, call_id))
        return self._audit


async def _check(turn: Turn, action: Action) -> None:
    for check in checks.PRE:
        await check(turn, action)


async def _outcome_of(turn: Turn, action: Action | None, failure: BrowserError | None) -> Outcome:
    if failure or action is None:
        return Outcome(failure=failure)
    try:
        return await perform(turn, action)
    except Exception as error:
        return Outcome(failure=as_failure(error))


def _screened(turn: Turn, outcome: Outcome) -> Result:
    draft = checks.Draft(turn, outcome)
    try:
        for check in checks.POST:
            check(draft)
    except Exception as error:
        return as_failure(error).as_result()
    return draft.result
