"""`Browser`: the pipeline for Python programs, on a thread and loop of its own."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import contextvars
import os
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from ..cheatcodes import Malformed, parse
from ..errors import BrowserError, Result, as_failure
from ..hooks import Hooks, caller_loop
from .loop_thread import LoopThread

if TYPE_CHECKING:
    from ..config import ConfigFile
    from ..pipeline import Pipeline

__all__ = ["Browser", "Result"]

T = TypeVar("T")
_CLOSE_SECONDS = 45
# The actions that start a browser. Their declarations say so too, but are slow to import.
HEAD_START = ("navigate", "open", "download", "fetch")


class Browser:
    """Safe to share between threads and event loops. Nothing starts until the first call."""

    def __init__(self, config: str | Path | None = None) -> None:
        self.hooks = Hooks()
        self._config = Path(os.path.expanduser(config)).absolute() if config else None
        self._reset()
        self._changing = threading.Lock()
        _browsers.add(self)

    def _reset(self) -> None:
        self._thread: LoopThread | None = None
        self._pipeline: Pipeline | None = None
        self._loading = asyncio.Lock()
        self._calls: set[asyncio.Task[Any]] = set()
        self._is_closing = False

    def execute(self, action: str, /, **params: Any) -> Result:
        """Run one action. It never raises: a failure has `success` false, `error` and `code`."""
        try:
            return self.wait(self.call(action, params, defuse=False))
        except Exception as error:
            return as_failure(error).as_result()

    async def aexecute(self, action: str, /, **params: Any) -> Result:
        return await asyncio.wrap_future(self.submit(self.call(action, params, defuse=False)))

    def run(self, text: str) -> list[Result]:
        """Run the cheatcodes in an agent's text, in order, up to the first failure."""
        try:
            return self.wait(self._run(text))
        except Exception as error:
            return [as_failure(error).as_result()]

    async def arun(self, text: str) -> list[Result]:
        return await asyncio.wrap_future(self.submit(self._run(text)))

    def close(self) -> None:
        """Close every session and the browser. A later call starts afresh."""
        with self._changing:
            if (thread := self._thread) is None:
                return
            atexit.unregister(self.close)
            try:
                closing = asyncio.run_coroutine_threadsafe(self._shut_down(), thread.loop)
                closing.result(_CLOSE_SECONDS)
            finally:
                thread.stop(_CLOSE_SECONDS)
                self._reset()

    def __enter__(self) -> Browser:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Browser:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    async def call(
        self, action: str, params: Mapping[str, Any], *, defuse: bool, malformed: str = ""
    ) -> Result:
        """For hosts, to be given to `submit` or `wait`."""
        task = asyncio.current_task()
        assert task
        self._calls.add(task)
        try:
            if not self._is_closing:
                pipeline = await self.pipeline(starts_browser=action in HEAD_START)
                from ..actions import Call

                call = Call(action if isinstance(action, str) else repr(action), dict(params))
                return await pipeline.execute(call, defuse=defuse, malformed=malformed)
        except asyncio.CancelledError:
            if not self._is_closing:
                raise
        except Exception as error:
            return as_failure(error).as_result()
        finally:
            self._calls.discard(task)
        return BrowserError(
            "session_closed", "The browser was closed during this call."
        ).as_result()

    async def pipeline(self, *, starts_browser: bool = False) -> Pipeline:
        """Our imports and the policy's check take about as long as the driver, so they overlap."""
        async with self._loading:  # which also keeps the first calls in order
            if self._pipeline is None:
                from ..browser.driver import Driver

                driver = Driver() if starts_browser else None
                try:
                    config = await asyncio.to_thread(self._load)
                except BaseException:
                    if driver:
                        await driver.stop()
                    raise
                from ..pipeline import Pipeline

                self._pipeline = Pipeline(config, self.hooks, driver)
            return self._pipeline

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Start `work` on our loop, for a caller that will await it."""
        try:
            return self._submit(work, asyncio.get_running_loop())
        except RuntimeError:
            return self._submit(work, None)

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._thread and self._thread.is_current:
            work.close()
            message = "An async hook must await aexecute; execute would block its loop."
            raise BrowserError("hook_failed", message)
        future = self._submit(work, None)
        try:
            return future.result()
        finally:
            future.cancel()  # for Ctrl-C

    def _submit(
        self, work: Coroutine[Any, Any, T], awaited_on: asyncio.AbstractEventLoop | None
    ) -> Future[T]:
        context = contextvars.copy_context()
        context.run(caller_loop.set, awaited_on)
        # `close` holds the lock while it waits for our loop.
        is_inside = self._thread and self._thread.is_current
        with contextlib.nullcontext() if is_inside else self._changing:
            if self._thread is None:
                self._thread = LoopThread()
                atexit.register(self.close)
            return context.run(asyncio.run_coroutine_threadsafe, work, self._thread.loop)

    def _load(self) -> ConfigFile:
        from ..config import ConfigFile

        import_module("..pipeline", __package__)
        config = ConfigFile(self._config)
        with contextlib.suppress(BrowserError):  # the call reports it
            config.current()
        return config

    async def _run(self, text: str) -> list[Result]:
        if not isinstance(text, str):
            reason = f"Cheatcodes must be text, not {type(text).__name__}."
            return [await self.call("", {}, defuse=True, malformed=reason)]
        results = []
        for found in parse(text):
            if isinstance(found, Malformed):
                results.append(await self.call("", {}, defuse=True, malformed=found.reason))
            else:
                results.append(await self.call(found.action, found.params, defuse=True))
            if not results[-1]["success"]:
                break
        return results

    async def _shut_down(self) -> None:
        """Calls end first, or one that is queued would start the browser again."""
        self._is_closing = True
        await _cancel(self._calls)
        if self._pipeline:
            await self._pipeline.close()
        await _cancel(asyncio.all_tasks() - {asyncio.current_task()})

    def _after_fork(self) -> None:
        if self._thread:
            self._thread.disown()
            # Finalising these would write to the parent's audit log and delete its files.
            _inherited.append(dict(vars(self)))
        self._reset()
        self._changing = threading.Lock()


async def _cancel(tasks: set[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(set(tasks), timeout=5)


def _start_afresh_in_child() -> None:
    for browser in _browsers:
        browser._after_fork()


_browsers: WeakSet[Browser] = WeakSet()
_inherited: list[object] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_child)
