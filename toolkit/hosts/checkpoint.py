"""What the Browser-Use and OpenManus adapters share: the guard going out, Toots coming in."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ..guard import BrowserGuard, Verdict
from ..toots import screen_text

_log = logging.getLogger("busy38_browser.guard")
_KEYS_KEPT = 128


class Checkpoint:
    def __init__(self, guard: BrowserGuard | None) -> None:
        self.guard = guard or BrowserGuard()
        self._pressed = ""

    def refusal(self, action: str, params: Mapping[str, Any]) -> str | None:
        """The text to hand the agent in place of running the action, if it may not run."""
        verdict = self.guard.evaluate_action(action, params)
        keys = params.get("keys")
        if verdict.allowed and isinstance(keys, str):
            # A card number can be pressed one key at a time.
            together = self._pressed + keys
            sequence = self.guard.evaluate_action(action, {"sequence": together})
            verdict = sequence if sequence.violations else verdict
            if verdict.allowed:
                self._pressed = together[-_KEYS_KEPT:]
        elif verdict.allowed:
            self._pressed = ""
        return refusal_text(verdict)


def refusal_text(verdict: Verdict) -> str | None:
    """Also logs the violations, which is all that monitor mode leaves of them."""
    for each in verdict.violations:
        _log.warning("%s %s: %s", verdict.verdict, each.rule_id, each.message)
    if verdict.allowed:
        return None
    cause = verdict.violations[0]
    # Existing agent prompts match on this prefix.
    return (
        f"AEGIS_BLOCKED: {cause.rule_id}: {cause.message} "
        f"Fix: {cause.suggested_fix} Proof: {verdict.proof_hash}"
    )


async def screened(value: Any) -> Any:
    """`value` with every string in it passed through Toots."""
    return await asyncio.to_thread(_screened, value) if value else value


def _screened(value: Any) -> Any:
    if isinstance(value, str):
        report = screen_text(value)
        return report.text if report.verdict == "clean" else f"{report.commentary}\n{report.text}"
    if isinstance(value, dict):
        return {_screened(key): _screened(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_screened(each) for each in value]
    return value


async def screened_result(result: Any, fields: Sequence[str]) -> Any:
    """A pydantic result with those fields screened, or a plain value screened whole."""
    if not hasattr(result, "model_copy"):
        return await screened(result)
    texts = {name: getattr(result, name) for name in fields if getattr(result, name, None)}
    return result.model_copy(update={name: await screened(text) for name, text in texts.items()})


async def screened_error(error: Exception) -> Exception:
    """Both frameworks show the agent an exception's text, which may quote the page."""
    text = await screened(str(error))
    return error if text == str(error) else RuntimeError(text)
