"""What the answers of users' hooks mean for a call."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from .actions import Action, Call
from .actions.validation import validate
from .errors import BrowserError, Refused, Result
from .hooks import Hook, HookCall, Hooks


async def run_pre_hooks(hooks: Hooks, action: Action, call: Call) -> None:
    """Raises if one refuses. Changed parameters are validated again, and left in `call`."""
    # A rule about addresses must not be dodged by opening one with another action.
    opens = any(p.kind == "url" and call.params[name] for name, p in action.params.items())
    for hook in hooks.chain("pre", action.name, *(["navigate"] if opens else [])):
        copy = _copy(call)
        answer = await hook.run(copy)
        if answer is False or isinstance(answer, str):
            raise Refused(answer or f"The hook {hook.name} refused this call.")
        if isinstance(answer, BrowserError):
            raise answer
        if isinstance(answer, Mapping) and answer is not copy:
            copy.params.update(answer)
        elif answer is not None and answer is not True and answer is not copy:
            raise hook.failure("must return None, True, False, a reason, or new parameters")
        if copy.params != call.params:
            call.params = _revalidated(hook, action, call, copy.params)


async def run_post_hooks(hooks: Hooks, call: Call, result: Result) -> Result:
    """`result` has been screened. If a hook fails, none of it reaches the agent."""
    for hook in hooks.chain("post", call.action, *(["navigate"] if call.action == "open" else [])):
        try:
            copy = dict(result)
            result = _rewritten(hook, copy, await hook.run(_copy(call), copy))
        except BrowserError as error:
            # A failure has no `text` for the hook to read, and its own cause matters more.
            if result["success"] or not isinstance(error.__cause__, KeyError):
                return error.as_result()
    return result


def _copy(call: Call) -> HookCall:
    return HookCall(call.action, call.session, deepcopy(call.params))


def _revalidated(hook: Hook, action: Action, call: Call, new: dict[str, Any]) -> dict[str, Any]:
    if new.get("session") != call.session:
        raise hook.failure("cannot move a call to another session")
    try:
        return validate(action, new)
    except BrowserError as error:
        raise hook.failure(f"made the call invalid: {error.message.rstrip('.')}") from None


def _rewritten(hook: Hook, result: Result, answer: object) -> Result:
    if answer is False:
        raise Refused(f"The hook {hook.name} withheld this reply.")
    if isinstance(answer, str):
        result["text" if result.get("success") else "error"] = answer
    elif isinstance(answer, Mapping):
        result = dict(answer) if "success" in answer else {**result, **answer}
    elif answer is not None and answer is not True:
        raise hook.failure("must return None, text, or a result")
    # A list would bring brackets into a reply once it is encoded.
    is_flat = all(isinstance(value, str | int | float | None) for value in result.values())
    if not is_flat or not isinstance(result.get("success"), bool):
        raise hook.failure("must leave a result of text and numbers, with success true or false")
    if result["success"]:
        return result
    result.pop("text", None)
    return {"error": f"The hook {hook.name} failed this call.", "code": "refused", **result}
