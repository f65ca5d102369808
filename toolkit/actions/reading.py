"""Looking at the page without changing it."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence

from ..browser import markup, views
from ..browser.reader import Wanted
from ..browser.screening import ScreenedPage, host_of
from ..errors import BrowserError
from ..untrusted import Untrusted
from .declaration import MAX_CHARS, PAGE, Param, Params, action
from .effects import remember
from .outcome import Outcome
from .turn import Turn
from .validation import invalid

_VIEWS = {
    "ai": views.markdown,
    "interactive": views.interactive,
    "aria": views.tree,
    "text": views.prose,
}
_LISTED_MESSAGES = 50


@action(
    "Read the current page.",
    {
        "format": Param(
            "string",
            "ai: text with refs; interactive: controls only; aria: a tree; text: no refs.",
            default="ai",
            choices=(*_VIEWS, "html"),
        ),
        "interactive": Param("boolean", "Same as format=interactive.", default=False),
        "compact": Param("boolean", "Drop navigation, header and footer.", default=False),
        "urls": Param("boolean", "Show link addresses.", default=False),
        "ref": Param("ref", "Only the form, table or section round this ref."),
        "max_chars": MAX_CHARS,
        "page": PAGE,
    },
    returns="The screened page.",
)
async def snapshot(turn: Turn, params: Params) -> Outcome:
    shape, ref = params["format"], params["ref"]
    if params["interactive"]:
        if shape not in ("ai", "interactive"):
            raise invalid(f"interactive=true contradicts format={shape}; give one of them.")
        shape = "interactive"
    if ref is not None:
        turn.frame_of(ref)
    wanted = Wanted(urls=params["urls"], tree=shape == "html", all_options=ref is not None)
    page = turn.tab.document or await turn.read(wanted)
    if page is turn.tab.document:
        turn.screenings.append(page.screening)
    elif ref is None and not params["urls"]:
        remember(turn, page)
    numbers = _chosen_lines(page, ref, compact=params["compact"])
    outcome = Outcome(views.hint_notes(page.hints), heading=page, more=_same_call(params))
    if shape == "html" and page.source:
        steps, screening = markup.screened_steps(page, turn.rules, numbers)
        turn.screenings.append(screening)
        outcome.body, outcome.is_html = markup.as_html(steps, urls=params["urls"]), True
    else:
        outcome.body = _VIEWS.get(shape, views.prose)(page, numbers)
    return outcome


def _chosen_lines(page: ScreenedPage, ref: int | None, *, compact: bool) -> Sequence[int]:
    numbers = views.all_lines(page)
    if ref is not None:
        if (line := views.line_of(page, ref)) is None:
            raise BrowserError("stale_ref", f"Ref {ref} is not showing now; take a whole snapshot.")
        numbers = views.part_around(page, line)
    return views.without_furniture(page, numbers) if compact else numbers


def _same_call(params: Params) -> str:
    changed = [
        f"{name}={str(params[name]).lower()}"
        for name, param in snapshot.params.items()
        if name not in ("page", "max_chars") and params[name] != param.default
    ]
    return " ".join(["snapshot", *changed])


@action(
    "Find passages that contain some text.",
    {"text": Param("string", "In any case.", required=True), "max_chars": MAX_CHARS, "page": PAGE},
    returns="The matching passages, with their refs.",
)
async def find(turn: Turn, params: Params) -> Outcome:
    if not params["text"].strip():
        raise invalid("text is empty; give the words to look for.")
    page = turn.tab.document or await turn.read()
    numbers = views.matching_lines(page, params["text"])
    count = f"{len(numbers)} matching passage{'s' * (len(numbers) != 1)}."
    return Outcome(
        notes=[count] if numbers else ["No visible text matches.", *views.hint_notes(page.hints)],
        body=views.passages(page, numbers, params["text"]),
        more="the same find with",
    )


@action("Count the page's console messages.", {}, returns="Counts by level.")
async def console(turn: Turn, params: Params) -> Outcome:
    page = turn.tab.page
    logged, thrown = await asyncio.gather(page.console_messages(), page.page_errors())
    messages = [(str(each.type), each.text) for each in logged]
    messages += [("uncaught error", each.message) for each in thrown]
    levels = Counter(level for level, _ in messages)
    counts = ", ".join(f"{count} {level}" for level, count in levels.most_common())
    outcome = Outcome([f"Console: {counts or 'no messages'}."])
    if turn.rules.settings.reader.message_bodies:
        lines = [f"{level}: {text[:1000]}" for level, text in messages[-_LISTED_MESSAGES:]]
        outcome.body = Untrusted("\n\n".join(lines))
    elif messages:
        outcome.notes.append("Their text is not shown unless reader.message_bodies is on.")
    return outcome


@action("Count the page's latest requests.", {}, returns="Counts by host and status.")
async def requests(turn: Turn, params: Params) -> Outcome:
    made = await turn.tab.page.requests()
    answered = {each: asyncio.ensure_future(each.response()) for each in made if not each.failure}
    if answered:
        await asyncio.wait(answered.values(), timeout=0.3)
    detailed = turn.rules.settings.reader.message_bodies
    counts: Counter[tuple[str, str]] = Counter()
    for request in made:
        status = "failed"
        if task := answered.get(request):
            response = task.result() if task.done() and not task.exception() else None
            status = str(response.status) if response else "pending"
            task.cancel()
        where = f"{request.method} {request.url[:300]}" if detailed else host_of(request.url)[-80:]
        counts[where, status] += 1
    lines = [f"{where} {status} x{count}" for (where, status), count in counts.items()]
    return Outcome([f"{len(made)} recent requests."], body=Untrusted("\n\n".join(lines)))
