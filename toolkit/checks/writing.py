"""Everything that the agent writes into a page, judged by the frame that would receive it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from ..actions import Action, Turn
from ..actions.input import PASTED, focused
from ..errors import Refused
from ..guard import Verdict
from ..guard.verdict import digest
from .draft import Draft

_REMEMBERED_CHARS = 300
_LEAVING_KEYS = ("enter", "return", "tab", "shift+tab", "escape", "esc")
# `status` shows how long a restriction has left, so it must not start it again.
_NOT_FROM_THE_TAB = ("status", "fetch", "search")
# Only a card's groups add up across boxes, or a security code and a date would pass for an SSN.
_CARD_GROUPS = re.compile(r"\d{4}(?: \d{4,6})+")
# The rules on what text says. Length, for one, does not add up across fields.
_CONTENT_RULES = {"DATA-001", "DATA-002", "SECRET-001"}


async def check_writing(turn: Turn, action: Action) -> None:
    params = turn.call.params
    writes = action.writes(params) if action.writes else []
    is_key = action.name == "press"
    edits = is_key or not params.get("clear", True)
    if edits and params.get("key", "").strip().lower() not in _LEAVING_KEYS:
        _keep_secret_whole(turn, await _receiver(turn, params["ref"]))
    is_public = bool(writes) and action.name not in ("dialog", "press")
    for ref, text in writes:
        field = await _receiver(turn, ref)
        if is_key and text == PASTED:
            text = await _clipboard(turn)
        is_public = is_public and not field["password"]
        before = _leading_up_to(text, turn.session.keystrokes, continues=edits)
        verdict = _judge(turn, text, before, field, continues=edits)
        turn.enforce(verdict if is_public else _without_text(verdict, field["origin"]))
        if field["password"]:
            turn.rules.gate.redactor.remember(text)
        if text:
            turn.session.keystrokes = (before + text)[-_REMEMBERED_CHARS:]
    turn.text_is_public = is_public


def note_reading(draft: Draft) -> None:
    """A page also speaks through dialogs, errors and its console, which no reading of it covers."""
    turn, outcome = draft.turn, draft.outcome
    speaks = outcome.quotes or outcome.body or (outcome.failure and outcome.failure.detail)
    session = turn.open_session
    if (
        speaks
        and session
        and (tab := session.current)
        and turn.call.action not in _NOT_FROM_THE_TAB
    ):
        for url in (tab.page.url, tab.dialog_url if tab.dialog else ""):
            turn.rules.gate.note_read(url)


def _leading_up_to(text: str, written: str, *, continues: bool) -> str:
    """The page controls a field's value, so what the agent wrote is remembered apart from it."""
    if continues:
        return written
    return f"{written} " if _CARD_GROUPS.fullmatch(f"{written} {text}") else ""


def _judge(
    turn: Turn, text: str, written: str, field: dict[str, Any], *, continues: bool
) -> Verdict:
    """A card number can be sent key by key or box by box, each piece harmless alone."""

    def check(candidate: str) -> Verdict:
        return turn.rules.gate.check_text(candidate, destination=field["origin"])

    verdict = check(text)
    if verdict.violations or not text:
        return verdict
    earlier = [(written, _CONTENT_RULES)] if written else []
    # A refusal that depended on a password's value would let the agent guess at it.
    if continues and not field["password"]:
        earlier.append((field["value"], _CONTENT_RULES | {"BROWSER-009"}))
    for before, rules in earlier:
        together = check(before + text)
        if (broken := _rules_of(together) & rules) and broken - _rules_of(check(before)):
            return replace(
                together, violations=[v for v in together.violations if v.rule_id in broken]
            )
    return verdict


def _rules_of(verdict: Verdict) -> set[str]:
    return {each.rule_id for each in verdict.violations}


def _without_text(verdict: Verdict, origin: str) -> Verdict:
    """The proof hash is logged, and one key or a PIN could be guessed back from it."""
    facts = ["input", origin, verdict.policy_commitment_hash, verdict.allowed]
    return replace(verdict, proof_hash=digest([*facts, sorted(_rules_of(verdict))]))


def _keep_secret_whole(turn: Turn, field: dict[str, Any]) -> None:
    """Less one letter, a secret would no longer be recognised when the page echoes it."""
    if turn.rules.gate.redactor.holds_secret(field["value"]):
        raise Refused(
            "That field holds a secret, which cannot be edited or copied; type over it instead.",
            rule="SECRET-005",
        )


async def _clipboard(turn: Turn) -> str:
    if not turn.rules.settings.browser.headless:
        message = "With a window open, the clipboard is the user's own; use type instead."
        raise Refused(message, rule="DATA-004")
    # Never empty: a picture on the clipboard is something written too.
    return (await turn.session.sandbox.clipboard()).raw or PASTED


async def _receiver(turn: Turn, ref: int | None) -> dict[str, Any]:
    if ref is not None:
        facts: dict[str, Any] = await turn.frame_of(ref).call("describe", ref)
        return facts
    tab = turn.session.current
    if tab and turn.call.action == "dialog":  # the page cannot answer while its dialog is open
        return {"origin": tab.dialog_url, "password": False, "value": ""}
    return (await focused(turn))[1]
