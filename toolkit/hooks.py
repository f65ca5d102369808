"""Users' hooks. The built-in ones are listed in checks/__init__.py."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from .errors import BrowserError

Hook = Callable[..., Any]
EVERY_ACTION = "action"


class Hooks:
    """`pre_NAME(call)` and `post_NAME(call, result)`; `pre_action` and `post_action` see all."""

    def __init__(self) -> None:
        self._added: list[tuple[str, int, Hook]] = []

    def add(self, event: str, hook: Hook, priority: int = 50) -> None:
        """A lower priority runs first; equal ones run in the order that they were added."""
        from .actions import ACTIONS

        stage, _, name = event.partition("_")
        if stage not in ("pre", "post") or name not in (EVERY_ACTION, *ACTIONS):
            raise ValueError(
                f"There is no hook {event!r}: use pre_ or post_ with {EVERY_ACTION!r} "
                f"or one of {', '.join(ACTIONS)}."
            )
        if not callable(hook):
            raise TypeError(f"The hook for {event} must be callable.")
        self._added = sorted([*self._added, (event, priority, hook)], key=lambda each: each[1])

    def remove(self, event: str, hook: Hook) -> None:
        self._added = [each for each in self._added if (each[0], each[2]) != (event, hook)]

    def chain(self, stage: str, action: str) -> list[Hook]:
        events = (f"{stage}_{action}", f"{stage}_{EVERY_ACTION}")
        return [hook for event, _, hook in self._added if event in events]


async def run_hook(hook: Hook, *args: object) -> Any:
    """A plain function runs in a thread, so that a slow one holds up only its own call."""
    try:
        if inspect.iscoroutinefunction(hook):
            return await hook(*args)
        answer = await asyncio.to_thread(hook, *args)
        return await answer if inspect.isawaitable(answer) else answer
    except BrowserError:
        raise
    except Exception as error:
        message = f"The hook {name_of(hook)} raised {type(error).__name__}: {str(error)[:300]}"
        raise BrowserError("hook_failed", message) from error


def name_of(hook: Hook) -> str:
    return getattr(hook, "__name__", type(hook).__name__)
