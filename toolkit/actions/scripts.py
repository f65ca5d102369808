"""Running the agent's own JavaScript."""

from __future__ import annotations

import json

from ..browser import markup, views
from ..browser.reader import Wanted
from ..browser.sandbox import run_script
from ..guard.scripts import as_function
from .declaration import MAX_CHARS, PAGE, Param, Params, action
from .outcome import Outcome
from .turn import Turn

_INERT = "Ran on an inert copy; changes did not reach the page."


@action(
    "Run JavaScript on an inert copy of the visible page.",
    {
        "fn": Param("script", "A body, an expression or a function.", required=True),
        "arg": Param("json", "Passed to it as arg."),
        "max_chars": MAX_CHARS,
        "page": PAGE,
    },
    returns="What the script returned: a string as it is, anything else as JSON.",
    permission="browser:evaluate",
    seconds=10,
)
async def evaluate(turn: Turn, params: Params) -> Outcome:
    function, tab = as_function(params["fn"]), turn.tab
    sandboxed = turn.rules.settings.enable_js_sandbox
    page = await turn.read(Wanted(tree=sandboxed))
    if sandboxed:
        steps, screening = markup.screened_steps(page, turn.rules, views.all_lines(page))
        turn.screenings.append(screening)
        value = await turn.session.sandbox.run(page.url, page.title, steps, function, params["arg"])
    else:
        written = f"{params['fn']} {json.dumps(params['arg'])}"
        turn.enforce(turn.rules.gate.check_text(written, destination=tab.page.url))
        for password in await tab.main.call("passwords"):
            turn.rules.gate.redactor.remember(password)
        turn.acted = True
        value = await run_script(tab.cdp, function, params["arg"])
    notes = [_INERT if sandboxed else "Ran in the live page."]
    if not value.raw:
        notes.append("It returned an empty string.")
    return Outcome(notes, body=value, more="the same evaluate with")
