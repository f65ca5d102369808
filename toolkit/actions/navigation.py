"""Going to pages, and waiting on them."""

from __future__ import annotations

import asyncio
import time

from ..browser import views
from ..browser.screening import ScreenedPage
from ..errors import BrowserError
from .declaration import MAX_CHARS, Param, Params, action
from .effects import DOWNLOAD_GRACE, begin, report, report_downloads
from .outcome import Outcome
from .turn import Turn
from .validation import invalid

URL = Param("url", "The address; a bare example.com means https.", required=True)
THE_PAGE = "The status, the title and the screened page."
_FIRST_POLL = 0.02
_LONGEST_POLL = 0.25
# The last look is taken this long before the deadline, which would blame the page instead.
_TIME_TO_ANSWER = 0.1
_TIME_TO_START = 2.0


@action(
    "Open a URL and read the page.",
    {
        "url": URL,
        "wait_until": Param(
            "string",
            "When to read; auto does not wait long for slow pictures.",
            default="auto",
            choices=("auto", "commit", "domcontentloaded", "load", "networkidle"),
        ),
        "max_chars": MAX_CHARS,
    },
    returns=THE_PAGE,
    seconds=30,
    starts_browser=True,
)
async def navigate(turn: Turn, params: Params) -> Outcome:
    session = turn.open_session
    assert session
    tab = session.current or await session.new_tab()
    if tab.dialog:
        dialog, tab.dialog = tab.dialog, None
        await dialog.dismiss()
    return await go(turn, params["url"], params["wait_until"])


async def go(turn: Turn, url: str, wait_until: str = "auto") -> Outcome:
    session, tab = turn.session, turn.tab
    watch = turn.watch()
    downloads_seen = session.downloads.seen
    tab.document = None
    turn.acted = True
    reply = await tab.cdp.send("Page.navigate", {"url": url})
    if reply.get("isDownload"):
        await session.until(lambda: session.downloads.seen > downloads_seen, DOWNLOAD_GRACE)
    elif (failure := reply.get("errorText")) == "net::ERR_ABORTED":
        raise turn.load_failure(url, "it sent no page")
    elif "loaderId" in reply:
        await session.until(lambda: watch.left_page or tab.main.gone)
        if failure == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
            return await _empty_error_page(turn)
        if failure:
            raise turn.load_failure(tab.failed_url or url, failure)
    else:  # only the fragment changed, and the page's router may react
        watch.resume()
    await watch.settle(wait_until=wait_until)
    if reply.get("isDownload"):
        return await report_downloads(turn)
    tab.seen = None
    return await report(turn, watch, "")


async def _empty_error_page(turn: Turn) -> Outcome:
    """Chromium shows a page of its own for an error status with no body."""
    requests = [each for each in await turn.tab.page.requests() if each.is_navigation_request()]
    response = await requests[-1].response() if requests else None
    if response is None:
        raise turn.load_failure("", "the server sent an error status and no page")
    return Outcome(notes=[f"Status {response.status}. The page is empty."], status=response.status)


async def _travel(turn: Turn, step: int, word: str) -> Outcome:
    tab = turn.tab
    history = await tab.cdp.send("Page.getNavigationHistory")
    index = history["currentIndex"] + step
    entries = history["entries"]
    if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
        raise BrowserError("no_history", f"There is no page to go {word} to.")
    return await _load(turn, "Page.navigateToHistoryEntry", {"entryId": entries[index]["id"]})


async def _load(turn: Turn, method: str, params: dict[str, int]) -> Outcome:
    tab = turn.tab
    watch = await begin(turn)
    expected = tab.navigating[tab.main.id] = time.monotonic() + _TIME_TO_START
    turn.acted = True
    await tab.cdp.send(method, params)
    # A step through the history may move only a frame, and then the page itself never starts.
    unchanged = {tab.main.id: expected}
    await turn.session.until(
        lambda: tab.navigating != unchanged or tab.loading_subframes, _TIME_TO_START
    )
    if tab.navigating.get(tab.main.id) == expected:
        del tab.navigating[tab.main.id]
    await watch.settle()
    tab.seen = None
    return await report(turn, watch, "")


@action("Go back.", {}, returns=THE_PAGE, seconds=30)
async def back(turn: Turn, params: Params) -> Outcome:
    return await _travel(turn, -1, "back")


@action("Go forward.", {}, returns=THE_PAGE, seconds=30)
async def forward(turn: Turn, params: Params) -> Outcome:
    return await _travel(turn, 1, "forward")


@action("Reload the page.", {}, returns=THE_PAGE, seconds=30)
async def reload(turn: Turn, params: Params) -> Outcome:
    return await _load(turn, "Page.reload", {})


@action(
    "Wait for text to appear or go, for a URL, or for a time.",
    {
        "text": Param("string", "Text to appear."),
        "text_gone": Param("string", "Text to go."),
        "url": Param("string", "Part of the address; * matches anything."),
        "time": Param("duration", "Such as 2s."),
    },
    one_of=("text", "text_gone", "url", "time"),
    seconds=10,
)
async def wait(turn: Turn, params: Params) -> Outcome:
    watch = turn.watch()
    if params["time"] is not None:
        await asyncio.sleep(params["time"] / 1000)
        return await report(turn, watch, "Waited.")
    awaited = next(name for name in ("text", "text_gone", "url") if params[name] is not None)
    if not params[awaited].strip():
        raise invalid(f"{awaited} is empty; give the words to wait for.")
    pause = _FIRST_POLL
    while True:
        started = time.monotonic()
        page = await turn.read()
        if _has_happened(page, params):
            return await report(turn, watch, "It has happened.", page)
        turn.screenings.clear()
        now = time.monotonic()
        reading_takes = now - started
        spare = turn.deadline - _TIME_TO_ANSWER - 2 * reading_takes - now
        if spare <= 0:
            message = f"The {awaited} condition was not met in time; take a snapshot to see why."
            raise BrowserError("timeout", message)
        # A page that is slow to read gets as long again to itself.
        await asyncio.sleep(min(max(pause, reading_takes), spare))
        pause = min(pause * 1.5, _LONGEST_POLL)


def _has_happened(page: ScreenedPage, params: Params) -> bool:
    """Judged on the screened page, or waiting could be used to guess at hidden text."""
    if params["url"] is not None:
        address, at = views.comparable(page.url), 0
        for piece in views.comparable(params["url"]).split("*"):
            if (at := address.find(piece, at)) < 0:
                return False
            at += len(piece)
        return True
    text = params["text_gone"] if params["text"] is None else params["text"]
    return views.shows(page, text) == (params["text"] is not None)
