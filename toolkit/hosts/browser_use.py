"""The guard and Toots round a Browser-Use `Controller` (also called `Tools`)."""

from __future__ import annotations

import functools
import inspect
import re
import time
from collections.abc import Mapping
from typing import Any, TypeVar

from ..guard import BrowserGuard, Violation
from ..guard.arguments import arguments
from .checkpoint import Checkpoint, refusal_text, screened, screened_error, screened_result

Controller = TypeVar("Controller")

_TEXT_FIELDS = ("extracted_content", "long_term_memory", "error")
_ERROR_FIELDS = ("short_term_memory", "long_term_memory")
_PLACEHOLDER = re.compile(r"<secret>([^<]*)</secret>")
# The agent's answer goes to its own user and touches no page.
_FINAL_ANSWER = "done"
_SECRET_IN_URL = Violation(
    "SECRET-001",
    "CRITICAL",
    "A secret would be written into a URL or a search.",
    "Type it into the page's own field.",
)


def guard_browser_use_controller(
    controller: Controller, guard: BrowserGuard | None = None
) -> Controller:
    """Guards `controller` in place, actions registered later included, and returns it."""
    from browser_use.agent.views import ActionResult

    registry = controller.registry  # type: ignore[attr-defined]
    execute_action = registry.execute_action
    signature = inspect.signature(execute_action)
    checkpoint = Checkpoint(guard)

    @functools.wraps(execute_action)
    async def guarded(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs).arguments
        action = call["action_name"]
        if action == _FINAL_ANSWER:
            return await execute_action(*args, **kwargs)
        if refusal := _refusal(checkpoint, action, call["params"], call.get("sensitive_data")):
            return ActionResult(error=refusal)  # a plain string would count as page content
        try:
            result = await execute_action(*args, **kwargs)
        except Exception as error:
            for name in _ERROR_FIELDS:
                if text := getattr(error, name, None):
                    setattr(error, name, await screened(text))
            raise await screened_error(error) from None
        return await screened_result(result, _TEXT_FIELDS)

    registry.execute_action = guarded
    return controller


def _refusal(
    checkpoint: Checkpoint,
    action: str,
    params: Mapping[str, Any],
    sensitive_data: Mapping[str, Any] | None,
) -> str | None:
    """Browser-Use fills in placeholders after us, by the page being left, not the destination."""
    if not sensitive_data:
        return checkpoint.refusal(action, params)
    whole_url = _PLACEHOLDER.fullmatch(str(params.get("url", "")))
    if whole_url and (urls := _values_named(whole_url[1], sensitive_data)):
        params = {**params, "url": urls}
    if any(
        (each.role == "url" or action == "search") and _PLACEHOLDER.search(each.value)
        for each in arguments(action, params)
    ):
        judge = checkpoint.guard.judge
        verdict = judge.decide(action, str(params), [_SECRET_IN_URL], time.perf_counter())
        if refusal := refusal_text(verdict):
            return refusal
    return checkpoint.refusal(action, params)


def _values_named(name: str, sensitive_data: Mapping[str, Any]) -> list[str]:
    """Values are given directly, or in a mapping under a domain pattern."""
    groups = [sensitive_data, *(each for each in sensitive_data.values() if isinstance(each, dict))]
    return [group[name] for group in groups if isinstance(group.get(name), str)]
