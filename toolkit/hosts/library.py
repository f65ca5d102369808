"""`Browser`: the pipeline for Python programs, on a thread and loop of its own."""

from __future__ import annotations

import asyncio
import atexit
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..cheatcodes import Malformed, parse
from ..errors import missing_dependency
from ..hooks import Hooks

if TYPE_CHECKING:
    from ..pipeline import Pipeline

T = TypeVar("T")
Result = dict[str, Any]
_CLOSE_SECONDS = 20


class Browser:
    """Safe to share between threads and event loops. Nothing starts until the first call."""

    def __init__(self, config: str | Path | None = None) -> None:
        self.hooks = Hooks()
        self._config = Path(config).expanduser().absolute() if config else None
        self._starting = threading.Lock()
        self._thread: tuple[threading.Thread, asyncio.AbstractEventLoop] | None = None
        self._pipeline: Pipeline | None = None

    def execute(self, action: str, /, **params: Any) -> Result:
        """Run one action. It never raises: a failure has `success` false, `error` and `code`."""
        return self.wait(self.call(action, params, defuse=False))

    async def aexecute(self, action: str, /, **params: Any) -> Result:
        return await asyncio.wrap_future(self.submit(self.call(action, params, defuse=False)))

    def run(self, text: str) -> list[Result]:
        """Run the cheatcodes in an agent's text, in order, up to the first failure."""
        return self.wait(self._run(text))

    async def arun(self, text: str) -> list[Result]:
        return await asyncio.wrap_future(self.submit(self._run(text)))

    def close(self) -> None:
        """Close every session and the browser. A later call starts afresh."""
        with self._starting:
            running, self._thread = self._thread, None
            if running is None:
                return
            atexit.unregister(self.close)
            thread, loop = running
            try:
                asyncio.run_coroutine_threadsafe(self._shut_down(), loop).result(_CLOSE_SECONDS)
            finally:
                loop.call_soon_threadsafe(loop.stop)
                thread.join(_CLOSE_SECONDS)
                if not thread.is_alive():
                    loop.close()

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
        try:
            from ..actions import Call
            from ..config import ConfigFile
            from ..pipeline import Pipeline

            self._pipeline = self._pipeline or Pipeline(ConfigFile(self._config), self.hooks)
        except ModuleNotFoundError as error:
            failure = missing_dependency(error)
            return {"success": False, "error": failure.message, "code": failure.code}
        call = Call(action if isinstance(action, str) else repr(action), dict(params))
        return await self._pipeline.execute(call, defuse=defuse, malformed=malformed)

    async def _run(self, text: str) -> list[Result]:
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
        if self._pipeline:
            await self._pipeline.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        if others:
            await asyncio.wait(others, timeout=2)

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Playwright cannot share the caller's loop: the host may be blocking it on this call."""
        with self._starting:
            if self._thread is None:
                loop = asyncio.new_event_loop()
                thread = threading.Thread(
                    target=loop.run_forever, name="busy38-browser", daemon=True
                )
                thread.start()
                self._thread = (thread, loop)
                atexit.register(self.close)
            return asyncio.run_coroutine_threadsafe(work, self._thread[1])

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._thread and self._thread[0] is threading.current_thread():
            work.close()
            raise RuntimeError("An async hook must await aexecute; execute would block its loop.")
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()
