"""One document in a tab, reached through our isolated world."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from ..untrusted import Untrusted
from .page_scripts import HANDLE, bundle

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

WORLD = "busy38"
_FAILURES = {
    "stale_ref": "That element is no longer on the page; take a snapshot for current refs.",
    "disabled": "That control is disabled; something else on the page must be done first.",
    "readonly": "That field is read-only; click it, in case it opens a picker.",
    "covered": "Something covers that element.",
    "not_visible": "That element is not visible now; take a snapshot to see what is.",
    "not_focusable": "The page would not let that element keep the keyboard focus; click it first.",
    "outside": "x and y lie outside that element; they count from its top left corner.",
    "bad_format": "That field takes a value written like {example}.",
    "no_document": "The tab holds no document; navigate to a page.",
    "too_many_elements": "The page has more elements than limits.elements allows.",
}
_FORMATS = {
    "date": "2027-01-31",
    "time": "14:30",
    "datetime-local": "2027-01-31T14:30",
    "month": "2027-01",
    "week": "2027-W05",
    "color": "#ff8800",
    "range": "4",
}


class DocumentGone(BrowserError):
    """The frame navigated or was removed while we were talking to it."""

    def __init__(self) -> None:
        super().__init__("stale_ref", _FAILURES["stale_ref"])


class FrameFailed(BrowserError):
    """The frame shows Chromium's own error page, as a blocked advert does."""

    def __init__(self) -> None:
        super().__init__("navigation_failed", "That frame did not load; click elsewhere first.")


@dataclass(eq=False)
class Frame:
    """A navigation makes a new Frame, so a ref can never reach into the next page."""

    id: str
    cdp: CDPSession
    parent: Frame | None = None
    key: int = 0
    gone: bool = False
    highest_ref: int = 0
    unexplained_nodes: int = 0
    child_ids: dict[int, str] = field(default_factory=dict)
    _context: int | None = None

    async def call(self, method: str, *args: object) -> Any:
        """Call a method of page/world.js. The answer is page-made: treat it as untrusted."""
        found = await self._evaluate(f'{HANDLE}.call("{method}",{json.dumps(args)})')
        answer = json.loads(found["value"])
        if failure := answer.get("failure"):
            example = _FORMATS.get(answer.get("type"))
            raise BrowserError(failure, _FAILURES[failure].format(example=example))
        return answer.get("value")

    async def object_id(self, method: str, number: int) -> str:
        return str((await self._evaluate(f"{HANDLE}.{method}({number})"))["objectId"])

    async def adopt_closed_root(self, backend_node_id: int) -> None:
        node = {"backendNodeId": backend_node_id, "executionContextId": await self.context()}
        root = await self.send("DOM.resolveNode", node)
        adopt = f"function(){{{HANDLE}.adoptClosedRoot(this)}}"
        await self.send(
            "Runtime.callFunctionOn",
            {"objectId": root["object"]["objectId"], "functionDeclaration": adopt},
        )

    async def send(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if self.gone:
            raise DocumentGone
        try:
            return await self.cdp.send(method, params)
        except PlaywrightError as error:
            self._context = None
            raise DocumentGone from error

    async def context(self) -> int:
        if self._context is None:
            world = {"frameId": self.id, "worldName": WORLD}
            created = await self.send("Page.createIsolatedWorld", world)
            self._context = created["executionContextId"]
        return self._context

    async def _evaluate(self, expression: str) -> dict[str, Any]:
        params = {"expression": expression, "contextId": await self.context(), "awaitPromise": True}
        reply = await self.send("Runtime.evaluate", params)
        if f"{HANDLE} is not defined" in reply["result"].get("description", ""):
            # A document that was there before we attached. The world is asked for afresh, since
            # context ids are reused between processes and the reader must not land in the page's.
            self._context = None
            params["contextId"] = await self.context()
            reply = await self.send(
                "Runtime.evaluate", {**params, "expression": bundle("world") + expression}
            )
        if "exceptionDetails" in reply:
            raise BrowserError(
                "page_error",
                "The page could not be read or acted on; try again, or reload it.",
                detail=Untrusted(reply["result"].get("description", "")[:300]),
            )
        result: dict[str, Any] = reply["result"]
        return result
