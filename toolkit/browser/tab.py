"""One tab: its frames, its refs, and where its navigation stands."""

from __future__ import annotations

import asyncio
import contextlib
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from playwright.async_api import Error as PlaywrightError

from .frame import WORLD, DocumentGone, Frame, FrameFailed
from .page_scripts import bundle
from .watched import Watched

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Dialog, Page
    from playwright.async_api import Frame as PlaywrightFrame

    from .screening import ScreenedPage

Event = dict[str, Any]
# A navigation that a script asks for and then cancels ends with no event at all.
_REQUEST_GRACE = 0.5
_RESTLESS_COMMITS = 4
_AWAITED_RESOURCES = ("Script", "Stylesheet")


class Tab:
    def __init__(
        self, number: int, page: Page, cdp: CDPSession, main_id: str, wake: Callable[[], None]
    ) -> None:
        self.number = number
        self.page = page
        self.cdp = cdp
        self.main = Frame(main_id, cdp)
        self.frames = {main_id: self.main}
        self.subframe_ids: set[str] = set()
        self.parsed = self.loaded = True
        self.failed_url = ""
        self.navigating: dict[str, float] = {}
        self.loading_subframes: set[str] = set()
        self.loading_code: set[str] = set()
        self.windows_requested = 0
        self.downloads_begun = 0
        self.dropped_navigation = False  # one that ended with no page
        self.crashed = False
        self.dialog: Dialog | None = None
        self.dialog_url = ""
        self.pointer = (0.0, 0.0)
        # What the agent was last shown, and the last time that nothing covered it.
        self.seen: ScreenedPage | None = None
        self.seen_uncovered: ScreenedPage | None = None
        # A PDF that stands in for the page until the next action.
        self.document: ScreenedPage | None = None
        self.watched = Watched(wake)
        self._wake = wake
        self._commits: deque[float] = deque(maxlen=_RESTLESS_COMMITS)
        self._listened: WeakSet[CDPSession] = WeakSet()
        self._ref_starts: list[int] = []
        self._ref_owners: list[tuple[int, Frame]] = []
        self._remote: dict[PlaywrightFrame, tuple[str, CDPSession]] = {}

    @classmethod
    async def attach(cls, number: int, page: Page, wake: Callable[[], None]) -> Tab:
        cdp = await page.context.new_cdp_session(page)
        tab = cls(number, page, cdp, await _target_id(cdp), wake)
        await tab._watch(cdp)
        return tab

    async def _watch(self, cdp: CDPSession) -> None:
        self._listened.add(cdp)
        handlers: dict[str, Callable[[Event], object]] = {
            "Page.frameRequestedNavigation": self._on_requested,
            "Page.frameStartedNavigating": self._on_started,
            "Page.frameNavigated": self._on_committed,
            "Page.navigatedWithinDocument": lambda event: self.navigating.pop(event["frameId"], 0),
            "Page.frameStoppedLoading": self._on_stopped,
            "Page.frameAttached": lambda event: self.subframe_ids.add(event["frameId"]),
            "Page.frameDetached": self._on_detached,
            "Page.javascriptDialogOpening": lambda event: setattr(self, "dialog_url", event["url"]),
            "Page.windowOpen": self._on_window_open,
            "Page.downloadWillBegin": self._on_download,
            "Network.requestWillBeSent": self._on_request,
            "Network.loadingFinished": lambda event: self.loading_code.discard(event["requestId"]),
            "Network.loadingFailed": lambda event: self.loading_code.discard(event["requestId"]),
        }
        if cdp is self.cdp:
            handlers["Page.domContentEventFired"] = lambda _: setattr(self, "parsed", True)
            handlers["Page.loadEventFired"] = lambda _: setattr(self, "loaded", True)
        for name, handler in handlers.items():
            cdp.on(name, self._waking(handler))
        reader = {"source": bundle("world"), "worldName": WORLD}
        await asyncio.gather(
            cdp.send("Page.enable"),
            cdp.send("DOM.enable"),
            cdp.send("Page.addScriptToEvaluateOnNewDocument", reader),
        )

    def _waking(self, handler: Callable[[Event], object]) -> Callable[[Event], None]:
        def handle(event: Event) -> None:
            handler(event)
            self._wake()

        return handle

    def _on_requested(self, event: Event) -> None:
        if event["disposition"] == "currentTab":
            self.navigating.setdefault(event["frameId"], time.monotonic() + _REQUEST_GRACE)
        elif event["disposition"] != "download":
            self.windows_requested += 1

    def _on_started(self, event: Event) -> None:
        self.navigating[event["frameId"]] = float("inf")

    def _on_committed(self, event: Event) -> None:
        frame_id = event["frame"]["id"]
        self.navigating.pop(frame_id, None)
        if frame_id != self.main.id:
            self.loading_subframes.add(frame_id)
            self._forget(frame_id)
            return
        for frame in self.frames.values():
            frame.gone = True
        self._commits.append(time.monotonic())
        self.main = Frame(frame_id, self.cdp)
        self.frames = {frame_id: self.main}
        self.parsed = self.loaded = False
        self.failed_url = event["frame"].get("unreachableUrl", "")
        self.seen = self.seen_uncovered = self.document = None
        self._ref_starts, self._ref_owners = [], []
        for leftovers in (self.subframe_ids, self.loading_subframes, self.loading_code):
            leftovers.clear()
        self.navigating.clear()

    def _on_stopped(self, event: Event) -> None:
        self.loading_subframes.discard(event["frameId"])
        if self.navigating.get(event["frameId"]) == float("inf"):
            del self.navigating[event["frameId"]]
            self.dropped_navigation = True
        if event["frameId"] == self.main.id:
            self.parsed = self.loaded = True

    def _on_detached(self, event: Event) -> None:
        self.navigating.pop(event["frameId"], None)
        self.loading_subframes.discard(event["frameId"])
        self._forget(event["frameId"])

    def _on_window_open(self, _: Event) -> None:
        self.windows_requested += 1

    def _on_download(self, event: Event) -> None:
        self.navigating.pop(event["frameId"], None)
        self.downloads_begun += 1

    def _on_request(self, event: Event) -> None:
        if event.get("type") in _AWAITED_RESOURCES:
            self.loading_code.add(event["requestId"])

    def _forget(self, frame_id: str) -> None:
        if frame := self.frames.pop(frame_id, None):
            frame.gone = True

    def is_navigating(self, frame_id: str) -> bool:
        return self.navigating.get(frame_id, 0) > time.monotonic()

    def kept_navigating(self, seconds: float) -> bool:
        """Whether page followed page in the last `seconds`, as in a loop of script redirects."""
        since = time.monotonic() - seconds
        return sum(at > since for at in self._commits) == _RESTLESS_COMMITS

    @property
    def has_frames_loading(self) -> bool:
        return bool(self.loading_subframes) or any(map(self.is_navigating, self.navigating))

    def claim_refs(self, frame: Frame, start: int, end: int) -> None:
        if end > start:
            self._ref_starts.append(start)
            self._ref_owners.append((end, frame))
            frame.highest_ref = end - 1

    def frame_of(self, ref: int) -> Frame | None:
        index = bisect_right(self._ref_starts, ref) - 1
        if index < 0:
            return None
        end, frame = self._ref_owners[index]
        return frame if ref < end and not frame.gone else None

    async def child(self, parent: Frame, key: int) -> Frame:
        """The document inside one of `parent`'s frame elements."""
        if frame := self.frames.get(parent.child_ids.get(key, "")):
            return frame
        self._check_loaded(parent.child_ids.get(key, ""))
        element = await parent.object_id("frameElement", key)
        node = (await parent.send("DOM.describeNode", {"objectId": element}))["node"]
        if "frameId" not in node:
            raise DocumentGone
        frame_id = parent.child_ids[key] = node["frameId"]
        cdp = parent.cdp if "contentDocument" in node else await self._remote_session(frame_id)
        frame = self.frames[frame_id] = Frame(frame_id, cdp, parent, key)
        return frame

    def _check_loaded(self, frame_id: str) -> None:
        for candidate, (known_id, _) in self._remote.items():
            shows_error = candidate.url.startswith("chrome-error:") and not candidate.is_detached()
            if known_id == frame_id and shows_error:
                raise FrameFailed

    def drop(self, frame: Frame) -> None:
        """Forget a frame that stopped answering: it may have moved to another process."""
        self._forget(frame.id)
        self._remote = {key: known for key, known in self._remote.items() if known[0] != frame.id}

    async def _remote_session(self, frame_id: str) -> CDPSession:
        """A frame of another site runs in another process, which needs a session of its own."""
        self._remote = {key: known for key, known in self._remote.items() if not key.is_detached()}
        for candidate in self.page.frames[1:]:
            if candidate not in self._remote:
                with contextlib.suppress(PlaywrightError):  # one that shares its parent's process
                    cdp = await self.page.context.new_cdp_session(candidate)
                    self._remote[candidate] = (await _target_id(cdp), cdp)
        self._check_loaded(frame_id)
        for known_id, cdp in self._remote.values():
            if known_id == frame_id:
                if cdp not in self._listened:
                    await self._watch(cdp)
                return cdp
        raise DocumentGone


async def _target_id(cdp: CDPSession) -> str:
    """A target has the id of its top frame, and the browser answers even if the page is busy."""
    return str((await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"])
