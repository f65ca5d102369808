"""What is kept between one watch on a tab and the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

    from .frame import Frame

Event = dict[str, Any]


class Watched:
    """The frames that the last action touched, and the pictures that it made them load."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.frames: list[Frame] = []
        self.pictures: set[str] = set()
        self._wake = wake
        self._sessions: WeakSet[CDPSession] = WeakSet()

    def listen(self, cdp: CDPSession) -> None:
        if cdp not in self._sessions:
            self._sessions.add(cdp)
            cdp.on("Network.requestWillBeSent", self._on_request)
            cdp.on("Network.loadingFinished", self._on_end)
            cdp.on("Network.loadingFailed", self._on_end)

    def _on_request(self, event: Event) -> None:
        if event.get("type") == "Image":
            self.pictures.add(event["requestId"])

    def _on_end(self, event: Event) -> None:
        self.pictures.discard(event["requestId"])
        self._wake()
