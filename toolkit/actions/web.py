"""`fetch` and `search`. They leave the agent's tabs alone, so they wait for no session's turn."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..browser.screening import PageBlocked, Screened
from ..errors import BrowserError
from ..toots import Screening, Severity
from ..toots.findings import SEVERITIES
from .declaration import MAX_CHARS, PAGE, Call, Param, Params, action
from .navigation import URL
from .outcome import Outcome
from .turn import Turn

if TYPE_CHECKING:
    from .searching import Hits


@dataclass
class CommandCall(Call):
    """A call from `safe-web`, whose reply is never cut into pages.

    No agent can make one. `threats` are the screenings that were grave enough to block.
    """

    blocks_from: Severity = "high"
    threats: list[Screening] = field(default_factory=list)
    hits: Hits | None = None

    def begin(self, turn: Turn) -> None:
        if not turn.rules.settings.toots.enabled:
            message = "Nothing can be screened while enable_toots_screening is off; turn it on."
            raise BrowserError("screening_off", message)
        self.params["max_chars"] = sys.maxsize

    def weigh(self, screenings: list[Screening]) -> None:
        grave = SEVERITIES[SEVERITIES.index(self.blocks_from) :]
        self.threats = [s for s in screenings if s.verdict == "blocked" or s.severity in grave]


@action(
    "Read a URL as Markdown, leaving the tabs alone.",
    {
        "url": URL,
        "links": Param("boolean", "Show link addresses.", default=False),
        "render": Param("boolean", "Run the page's scripts.", default=False),
        "max_chars": MAX_CHARS,
        "page": PAGE,
    },
    returns="The status, the title and the screened page, text, JSON, feed or PDF.",
    seconds=30,
    waits_for_turn=False,
)
async def fetch(turn: Turn, params: Params) -> Outcome:
    from .fetching import fetch_page

    if not isinstance(command := turn.call, CommandCall):
        return await fetch_page(turn, params)
    command.begin(turn)
    outcome = await fetch_page(turn, params)
    if isinstance(outcome.failure, PageBlocked):
        command.weigh([outcome.failure.screening])
    elif not outcome.failure:
        command.weigh(turn.screenings)
        if command.threats:
            blocked = PageBlocked(replace(command.threats[0], verdict="blocked"))
            return Outcome(failure=blocked, status=outcome.status, events=outcome.events)
    return outcome


@action(
    "Search the web.",
    {
        "query": Param("string", "The words.", required=True),
        "count": Param("integer", "How many results.", default=10, bounds=(1, 200)),
        "max_chars": MAX_CHARS,
        "page": PAGE,
    },
    returns="The screened titles, addresses and descriptions, and how many were dropped.",
    permission="browser:search",
    seconds=30,
    waits_for_turn=False,
)
async def search(turn: Turn, params: Params) -> Outcome:
    from .searching import find_hits

    command = turn.call if isinstance(turn.call, CommandCall) else None
    if command:
        command.begin(turn)
    hits = await find_hits(turn, params["query"], params["count"])
    if command:
        command.hits = hits
        command.weigh(turn.screenings)
    listed = [
        "\n   ".join(filter(None, [f"{number}. {hit.title}", hit.url, hit.description]))
        for number, hit in enumerate(hits.kept, 1)
    ]
    notes = [hits.summary, *([f"There may be more. {hits.cut_short}"] if hits.cut_short else [])]
    return Outcome(notes, body=Screened("\n\n".join(listed)), more="the same search with")
