"""Tabs, dialogs and the window's size."""

from __future__ import annotations

from ..browser.session import Session
from ..browser.tab import Tab
from ..errors import BrowserError
from ..untrusted import Untrusted
from .declaration import MAX_CHARS, Param, Params, action
from .effects import begin, settle_and_report, whole_page
from .navigation import THE_PAGE, URL, go
from .outcome import Outcome
from .turn import Turn


@action("List the tabs.", {}, returns="Each tab's number, title and address.")
async def tabs(turn: Turn, params: Params) -> Outcome:
    session = turn.open_session
    if session is None or not session.tabs:
        return Outcome(["No tabs are open."])
    outcome = Outcome([f"{len(session.tabs)} open."])
    for tab in session.tabs:
        # Asked of the browser, which answers even while the page is busy.
        info = (await tab.cdp.send("Target.getTargetInfo"))["targetInfo"]
        turn.rules.gate.note_read(info["url"])
        label = f"Tab {tab.number}{' (current)' * (tab is session.current)}:"
        outcome.quotes += [
            (label, Untrusted(info["title"][:200])),
            ("  at", Untrusted(info["url"][:300])),
        ]
    return outcome


@action(
    "Open a URL in a new tab.",
    {"url": URL, "max_chars": MAX_CHARS},
    returns=THE_PAGE,
    seconds=30,
    starts_browser=True,
)
async def open_(turn: Turn, params: Params) -> Outcome:
    session = turn.open_session
    assert session
    previous = session.current
    is_unused = previous and previous.page.url == "about:blank" and previous.seen is None
    tab = previous if previous and is_unused else await session.new_tab()
    try:
        outcome = await go(turn, params["url"])
    except BrowserError as error:
        if tab is not previous and error.code in ("navigation_failed", "refused"):
            await close_tab(session, tab)
            session.current = previous
        raise
    outcome.notes.insert(0, f"Tab {tab.number} is open and current.")
    return outcome


def tab_numbered(turn: Turn, number: int) -> Tab:
    session = turn.session
    for tab in session.tabs:
        if tab.number == number:
            return tab
    numbers = ", ".join(str(tab.number) for tab in session.tabs)
    raise BrowserError("no_such_tab", f"There is no tab {number}; the open ones are {numbers}.")


async def close_tab(session: Session, tab: Tab) -> None:
    session.forget(tab)
    await tab.page.close()


@action(
    "Switch to a tab.",
    {"tab": Param("integer", "Its number.", required=True), "max_chars": MAX_CHARS},
    returns=THE_PAGE,
)
async def focus(turn: Turn, params: Params) -> Outcome:
    tab = turn.session.current = tab_numbered(turn, params["tab"])
    await tab.page.bring_to_front()
    return whole_page(turn, await turn.read(), Outcome([f"Tab {tab.number} is current."]))


@action(
    "Answer a confirm or prompt dialog.",
    {
        "accept": Param("boolean", "False cancels.", default=True),
        "text": Param("string", "The answer to a prompt."),
    },
    writes=lambda params: [] if params["text"] is None else [(None, params["text"])],
)
async def dialog(turn: Turn, params: Params) -> Outcome:
    session = turn.session
    tab = session.current
    assert tab
    if tab.dialog is None:
        if session.acknowledged_alert:
            session.acknowledged_alert = False
            return Outcome(["The alert has already been acknowledged."])
        raise BrowserError("no_dialog", "No dialog is open.")
    question, tab.dialog = tab.dialog, None
    watch = turn.watch()
    turn.acted = True
    if params["accept"]:
        await question.accept(question.default_value if params["text"] is None else params["text"])
    else:
        await question.dismiss()
    watch.resume()
    return await settle_and_report(turn, watch, "Accepted." if params["accept"] else "Dismissed.")


@action(
    "Resize the viewport.",
    {
        "width": Param("integer", "In pixels.", required=True, bounds=(200, 4000)),
        "height": Param("integer", "In pixels.", required=True, bounds=(200, 4000)),
    },
)
async def resize(turn: Turn, params: Params) -> Outcome:
    watch = await begin(turn)
    session = turn.session
    session.viewport = {"width": params["width"], "height": params["height"]}
    for tab in session.tabs:
        if not tab.dialog:
            await tab.page.set_viewport_size(session.viewport)
    done = f"The viewport is {params['width']}x{params['height']}."
    return await settle_and_report(turn, watch, done, frames=2)
