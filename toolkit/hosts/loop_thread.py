"""An event loop on a thread of its own: the host may be blocking its own loop on our call."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import threading
from selectors import BaseSelector
from typing import Any


class LoopThread:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_exception_handler(_log_quietly)
        self._thread = threading.Thread(
            target=self.loop.run_forever, name="busy38-browser", daemon=True
        )
        self._thread.start()

    @property
    def is_current(self) -> bool:
        return self._thread is threading.current_thread()

    def stop(self, seconds: float) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join(seconds)
        if not self._thread.is_alive():
            self.loop.close()

    def disown(self) -> None:
        """In a forked child, let go of the parent's pipes and sockets.

        The driver exits, and takes Chromium with it, only when every copy of its pipe is closed.
        The numbers stay taken, since the inherited objects will close them in their own time.
        """
        selector: BaseSelector | None = getattr(self.loop, "_selector", None)
        if selector is None:
            return
        descriptors = list(selector.get_map())
        if hasattr(selector, "fileno"):  # an epoll set is shared with the parent too
            with contextlib.suppress(ValueError):  # a kqueue is not inherited
                descriptors.append(selector.fileno())
        with open(os.devnull, "rb") as nothing:
            for descriptor in descriptors:
                assert isinstance(descriptor, int)
                os.dup2(nothing.fileno(), descriptor, inheritable=False)


def _log_quietly(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Playwright leaves errors lying about when its driver dies, and some quote the page."""
    logging.getLogger("busy38_browser").debug(context["message"], exc_info=context.get("exception"))
