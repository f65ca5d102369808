"""Runs the agent's script: on an inert copy of the screened page or, if allowed, on the page."""

from __future__ import annotations

import asyncio
import contextlib
import json
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from ..untrusted import Untrusted
from .background import in_background
from .launching import DEAD_PROXY
from .page_scripts import HANDLE, bundle
from .screening import host_of, origin_of

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession, Page, Route

    from .markup import Step

RESULT_CHARS = 2_000_000
_NO_ADDRESS = "http://blank.invalid"
_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; form-action 'none'; base-uri 'none'",
}


class Sandbox:
    """A context of its own with a dead proxy: no network, and none of the session's storage."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._context: BrowserContext | None = None
        self._page: tuple[Page, CDPSession] | None = None
        self._expecting_document = False
        # The next script's empty document and its origin, loaded while the agent thinks.
        self._spare: tuple[str, asyncio.Task[tuple[Page, CDPSession]]] | None = None

    async def run(
        self, url: str, title: str, steps: list[Step], function: str, arg: object
    ) -> Untrusted:
        # The copy has the page's address, so that links resolve, unless its host was redacted.
        address = url if url.startswith("http") and "(" not in host_of(url) else _NO_ADDRESS
        origin = origin_of(address)
        content = json.dumps(json.dumps([address, title, steps]))
        build = f"{bundle('copy')}{HANDLE}(...JSON.parse({content}));"
        try:
            _, cdp = await self._blank_page(origin)
            return await run_script(cdp, function, arg, preamble=build)
        except BaseException as error:
            if not (isinstance(error, BrowserError) and error.detail):
                in_background(self.close())  # it may be spinning
                self._page = None
            raise
        finally:
            if self._page:
                self._spare = (origin, in_background(self._load(origin)))

    async def clipboard(self) -> Untrusted:
        """What a paste would write. Contexts share one clipboard, and no page sees this paste."""
        page, _ = await self._blank_page(_NO_ADDRESS)
        await page.set_content("<textarea></textarea>")
        await page.press("textarea", "ControlOrMeta+v")
        return Untrusted(await page.input_value("textarea"))

    async def _blank_page(self, origin: str) -> tuple[Page, CDPSession]:
        spare, self._spare = self._spare, None
        if spare:
            with contextlib.suppress(PlaywrightError):  # the last script may have navigated too
                page = await spare[1]
                if spare[0] == origin:
                    return page
        return await self._load(origin)

    async def _load(self, origin: str) -> tuple[Page, CDPSession]:
        if self._page is None:
            context = self._context = await self._browser.new_context(
                proxy=DEAD_PROXY, accept_downloads=False, service_workers="block"
            )
            await context.route("**", self._answer)
            page = await context.new_page()
            context.on("page", lambda popup: popup.close())
            page.on("crash", lambda _: in_background(self.close()))
            self._page = (page, await context.new_cdp_session(page))
        ready, self._expecting_document = self._page, True
        await ready[0].goto(origin, wait_until="domcontentloaded", timeout=0)
        return ready

    async def _answer(self, route: Route) -> None:
        if self._expecting_document:
            self._expecting_document = False
            await route.fulfill(headers=_HEADERS, body="<!doctype html><body>")
        else:
            await route.abort("aborted")

    async def close(self) -> None:
        if self._spare:
            self._spare[1].cancel()
        context, self._context, self._page, self._spare = self._context, None, None, None
        if context:
            with contextlib.suppress(PlaywrightError):
                await context.close()


async def run_script(cdp: CDPSession, function: str, arg: object, preamble: str = "") -> Untrusted:
    call = f"{HANDLE}(({function}),{json.dumps(arg)},{RESULT_CHARS})"
    try:
        reply: dict[str, Any] = await cdp.send(
            "Runtime.evaluate",
            {"expression": preamble + bundle("run") + call, "awaitPromise": True},
        )
    except PlaywrightError as error:
        message = "The page went away before the script finished; do not navigate from a script."
        raise BrowserError("script_error", message) from error
    result = reply["result"]
    if "exceptionDetails" in reply:
        thrown = str(result.get("description") or result.get("value")).split("\n    at ")[0]
        raise BrowserError("script_error", "The script threw an error.", detail=Untrusted(thrown))
    return Untrusted(str(result.get("value")))
