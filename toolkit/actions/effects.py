"""Doing something to a page, then telling the truth about what came of it."""

from __future__ import annotations

from ..browser import changes, marks, views
from ..browser.downloads import Saved, saving_instead_of_showing
from ..browser.frame import Frame
from ..browser.pdf_text import read_pdf
from ..browser.screening import Screened, ScreenedPage, screen_document
from ..browser.settling import Watch, finish_drawing, loaded
from ..errors import BrowserError, Refused
from ..untrusted import Untrusted
from .outcome import Outcome
from .turn import Turn

_STILL_BUSY = {
    "requests": "The page is still waiting on a request; use wait if you expect more.",
    "timers": "The page is still changing; use wait if you expect more.",
}
_SHOWN_VALUE_CHARS = 300
DOWNLOAD_GRACE = 2.0


async def begin(turn: Turn, frame: Frame | None = None) -> Watch:
    tab = turn.tab
    tab.document = None
    watch = turn.watch()
    await watch.begin(frame or tab.main)
    return watch


async def settle_and_report(turn: Turn, watch: Watch, done: str, *, frames: int = 0) -> Outcome:
    await watch.settle(frames=frames)
    return await report(turn, watch, done)


async def report(turn: Turn, watch: Watch, done: str, page: ScreenedPage | None = None) -> Outcome:
    """`done` says what we did. A new page is shown whole; otherwise only what changed.

    `page` is a reading that the caller has only just taken.
    """
    session = turn.open_session
    outcome = Outcome(notes=[done] if done else [])
    if session is None or session.current is None:
        outcome.notes.append("The page closed its tab, and no other is open.")
        return outcome
    tab = session.current
    if watch.tab not in session.tabs:
        outcome.notes.append(f"The page closed its tab; tab {tab.number} is now current.")
    if watch.busy:
        outcome.notes.append(_STILL_BUSY[watch.busy])
    if await _add_downloads(turn, outcome):
        return outcome
    is_new = tab is not watch.tab or watch.left_page
    refusal = next((each for each in session.events.verdicts if not each.allowed), None)
    if refusal and not is_new:
        cause = refusal.violations[0]
        raise Refused(f"The page tried to go elsewhere. {cause.sentence}", rule=cause.rule_id)
    page = page or await turn.read()
    if is_new and page.source and page.source.facts["contentType"] == "application/pdf":
        return await _pdf_behind_viewer(turn, page.source.facts["url"])
    if is_new and page.hints.looks_unfinished and await finish_drawing(tab, turn.deadline):
        page = await _after_any_redirect(turn)
    before = tab.seen
    if is_new or before is None or session.current is not tab:
        return whole_page(turn, page, outcome)
    return _what_changed(turn, before, page, outcome)


def _what_changed(
    turn: Turn, before: ScreenedPage, page: ScreenedPage, outcome: Outcome
) -> Outcome:
    found = changes.compare(before, page, turn.tab.seen_uncovered)
    remember(turn, page)
    outcome.notes += found.notes
    outcome.body, outcome.more = found.shown, "snapshot"
    if (page.url, page.title) != (before.url, before.title):
        outcome.heading = page
    elif found.nothing and not outcome.path and not turn.session.events.alerts:
        outcome.notes.append("Nothing visible changed.")
    return outcome


async def _pdf_behind_viewer(turn: Turn, url: str) -> Outcome:
    """Full Chromium draws a PDF in a viewer that has no text to read, so it is fetched again."""
    session, tab = turn.session, turn.tab
    seen = session.downloads.seen
    async with saving_instead_of_showing(tab):
        await tab.cdp.send("Page.navigate", {"url": url.partition("#")[0]})
        await session.until(lambda: session.downloads.seen > seen, DOWNLOAD_GRACE)
    await session.until(lambda: not session.downloads.unfinished)
    return await report_downloads(turn)


async def _after_any_redirect(turn: Turn) -> ScreenedPage:
    tab = turn.tab
    if tab.is_navigating(tab.main.id) or not tab.loaded:
        await loaded(turn.session, tab)
    return await turn.read()


def whole_page(turn: Turn, page: ScreenedPage, outcome: Outcome) -> Outcome:
    remember(turn, page)
    outcome.heading, outcome.more = page, "snapshot"
    outcome.status = page.status or None
    outcome.body = views.markdown(page, views.all_lines(page))
    if page.status:
        outcome.notes.append(f"Status {page.status}.")
    outcome.notes += views.hint_notes(page.hints)
    return outcome


def remember(turn: Turn, page: ScreenedPage) -> None:
    """The next action reports its changes against what the agent has now been shown."""
    tab = turn.tab
    if page is not tab.document:
        tab.seen = page
        if not page.hints.modal:
            tab.seen_uncovered = page


async def report_downloads(turn: Turn) -> Outcome:
    """For an address that sent a file, and so left the page as it was."""
    outcome = Outcome()
    await _add_downloads(turn, outcome)
    if outcome.path is None:
        raise BrowserError("download_failed", "The address began a download that never arrived.")
    return outcome


async def _add_downloads(turn: Turn, outcome: Outcome) -> bool:
    """True if a PDF arrived, whose text then stands in for the page."""
    finished = turn.session.downloads.take_finished()
    saved = [each for each in finished if isinstance(each, Saved)]
    if finished and not saved:
        raise next(each for each in finished if isinstance(each, BrowserError))
    describe_downloads(finished, outcome)
    if len(saved) != 1 or not saved[0].is_pdf or turn.call.action == "download":
        return False
    try:
        visible, hidden = await read_pdf(saved[0].path.read_bytes())
    except BrowserError as error:
        outcome.notes.append(error.message)
        return False
    page = screen_document(visible, saved[0].url, saved[0].path.name, turn.rules, hidden=hidden)
    turn.screenings.append(page.screening)
    turn.tab.document = page
    whole_page(turn, page, outcome)
    return True


def describe_downloads(finished: list[Saved | BrowserError], outcome: Outcome) -> None:
    for each in finished:
        if isinstance(each, Saved):
            outcome.path = each.path
            outcome.quotes.append((f"Downloaded {each.size:,} bytes to", Screened(str(each.path))))
        elif (note := f"A download was not saved: {each.message}") not in outcome.notes:
            outcome.notes.append(note)


async def explain_cover(turn: Turn, frame: Frame) -> Outcome:
    """The failure for a covered element, with the controls that might remove the cover."""
    page = await turn.read()
    refs: list[int] = []
    asked: Frame | None = frame
    while asked and not refs:
        refs, asked = await asked.call("coverControls"), asked.parent
    numbers = {views.line_of(page, ref) for ref in refs} - {None}
    named = f" with ref {', '.join(map(str, refs))}" if refs else ""
    advice = "dismiss that first" if refs else "press Escape, scroll, or wait for it to go"
    failure = BrowserError("covered", f"That element is covered by something{named}; {advice}.")
    lines = sorted(number for number in numbers if number is not None)
    return Outcome(failure=failure, body=views.markdown(page, lines))


async def not_kept(turn: Turn, ref: int, what: str) -> BrowserError:
    """Quotes the screened page, since the field's own value may hold text that nobody can see."""
    page = await turn.read()
    message = f"The page did not keep that {what} in ref {ref}"
    if (number := views.line_of(page, ref)) is None:
        return BrowserError("value_mismatch", f"{message}; take a snapshot.")
    control = next(each for each in marks.controls_in(page.lines[number]) if each.ref == ref)
    shown = marks.without_refs(control.marked).strip()[:_SHOWN_VALUE_CHARS]
    if not shown:
        return BrowserError("value_mismatch", f"{message}; it shows nothing.")
    return BrowserError("value_mismatch", f"{message}; it shows this:", detail=Untrusted(shown))
