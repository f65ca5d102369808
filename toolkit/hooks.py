"""Users' hooks. The built-in ones are listed in checks/__init__.py."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from .errors import BrowserError

EVERY_ACTION = "action"
_OFFERED = ("call", "action", "session", "params")

# The loop that awaits the call. What an async hook uses, such as a queue, belongs to that loop.
caller_loop: contextvars.ContextVar[asyncio.AbstractEventLoop | None] = contextvars.ContextVar(
    "caller_loop", default=None
)
_running: contextvars.ContextVar[tuple[Hook, ...]] = contextvars.ContextVar("hooks", default=())


@dataclass(eq=False)
class HookCall(Mapping[str, Any]):
    """A hook's own copy of the call. `call.url` and `call["url"]` are `call.params["url"]`."""

    action: str
    session: str
    params: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name] if name in ("action", "params") else self.params[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.params[name] = value

    def __iter__(self) -> Iterator[str]:
        return iter(self.params)

    def __len__(self) -> int:
        return len(self.params)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("params", ()):
            raise AttributeError(f"this call has no parameter {name!r}")
        return self.params[name]

    def __setattr__(self, name: str, value: Any) -> None:
        (self.params if "params" in vars(self) else vars(self))[name] = value


@dataclass(frozen=True, eq=False)
class Hook:
    event: str
    function: Callable[..., Any]
    priority: float
    seconds: float | None
    # What is passed by position, in order, and what by keyword.
    positional: tuple[str, ...]
    keywords: tuple[str, ...]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    def failure(self, problem: str) -> BrowserError:
        return BrowserError("hook_failed", f"The {self.event} hook {self.name} {problem}.")

    async def run(self, call: HookCall, result: dict[str, Any] | None = None) -> Any:
        values = {**call.params, **vars(call), "call": call, "result": result}
        running = asyncio.ensure_future(self._run(values))
        try:
            await asyncio.wait([running], timeout=self.seconds)
            if not running.done():
                raise self.failure(f"took over {self.seconds:g}s")
        finally:
            running.cancel()
        if running.cancelled():
            raise self.failure("was cancelled")
        return running.result()

    async def _run(self, values: Mapping[str, Any]) -> Any:
        _running.set((*_running.get(), self))

        def invoke() -> Any:
            keywords = {name: values.get(name) for name in self.keywords}
            return self.function(*map(values.get, self.positional), **keywords)

        try:
            is_async = inspect.iscoroutinefunction(self.function)
            answer = invoke() if is_async else await _in_thread(invoke)
            return await _on_caller_loop(answer) if inspect.isawaitable(answer) else answer
        except (BrowserError, asyncio.CancelledError):
            raise
        except BaseException as error:  # a hook that exits must not take our loop with it
            said = str(error)[:300].rstrip(".")
            raise self.failure(f"raised {type(error).__name__}: {said}") from error


class Hooks:
    """`pre_NAME` and `post_NAME` run round one action; `pre_action` and `post_action` round all."""

    def __init__(self) -> None:
        self._added: list[Hook] = []
        self._changing = threading.Lock()

    def add(
        self,
        event: str,
        hook: Callable[..., Any],
        priority: float = 50,
        *,
        timeout: float | None = 30,
    ) -> None:
        """A lower priority runs first, and equal ones in the order added. `timeout` is seconds."""
        from .actions import ACTIONS

        stage, _, name = event.partition("_")
        if stage not in ("pre", "post") or name not in (EVERY_ACTION, *ACTIONS):
            raise ValueError(
                f"There is no hook {event!r}: use pre_ or post_ with {EVERY_ACTION!r} "
                f"or one of {', '.join(ACTIONS)}."
            )
        if not callable(hook):
            raise TypeError(f"The hook for {event} must be callable.")
        actions = ACTIONS.values() if name == EVERY_ACTION else [ACTIONS[name]]
        params = {param for action in actions for param in action.params}
        added = Hook(event, hook, priority, timeout, *_arguments(hook, stage, params))
        with self._changing:
            self._added = sorted([*self._added, added], key=lambda each: each.priority)

    def remove(self, event: str, hook: Callable[..., Any]) -> None:
        with self._changing:
            self._added = [one for one in self._added if (one.event, one.function) != (event, hook)]

    def chain(self, stage: str, *actions: str) -> list[Hook]:
        """A call that a hook makes does not set off that hook again."""
        events = [f"{stage}_{name}" for name in (*actions, EVERY_ACTION)]
        return [each for each in self._added if each.event in events and each not in _running.get()]


def _arguments(
    function: Callable[..., Any], stage: str, params: set[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """An argument gets what it is named after. Other names get the call, then the result."""
    usual = ["call"] if stage == "pre" else ["call", "result"]
    try:
        wanted = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in such as print
        return tuple(usual), ()
    known = {*_OFFERED, *usual, *params}
    left = [name for name in usual if all(each.name != name for each in wanted)]
    positional: list[str] = []
    keywords: list[str] = []
    for each in wanted:
        if each.kind is each.VAR_POSITIONAL:
            positional += left
        elif each.kind is each.VAR_KEYWORD:
            keywords += sorted(
                {"action", "session", *usual[1:], *params} - {*positional, *keywords}
            )
        elif each.default is not each.empty:
            continue  # as in `lambda call, url=url:`, where the default is the point
        elif each.kind is each.KEYWORD_ONLY:
            keywords.append(each.name)
        else:
            positional.append(each.name)
    unnamed = [name for name in positional if name not in known]
    if len(unnamed) > len(left) or not known.issuperset(keywords):
        raise TypeError(
            f"A {stage} hook takes ({', '.join(usual)}), or arguments named from: "
            f"{', '.join(sorted(known))}."
        )
    meant = dict(zip(reversed(unnamed), reversed(left), strict=False))
    return tuple(meant.get(name, name) for name in positional), tuple(keywords)


async def _in_thread(invoke: Callable[[], Any]) -> Any:
    """A thread each: in a pool, stuck hooks would hold up other sessions, DNS and the exit."""
    answer: Future[tuple[Any, BaseException | None]] = Future()
    answer.set_running_or_notify_cancel()

    def work() -> None:
        try:
            answer.set_result((invoke(), None))
        except BaseException as error:
            answer.set_result((None, error))

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    value, error = await asyncio.wrap_future(answer)
    if error:
        raise error
    return value


async def _on_caller_loop(answer: Awaitable[Any]) -> Any:
    async def awaited() -> Any:
        return await answer

    loop = caller_loop.get()
    if loop is None or loop is asyncio.get_running_loop():
        return await answer
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(awaited(), loop))
