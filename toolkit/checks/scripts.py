"""The agent's scripts are screened before they run, sandbox or not."""

from __future__ import annotations

from ..actions import Action, Turn


async def check_scripts(turn: Turn, action: Action) -> None:
    for source in turn.values_of(action, "script"):
        turn.enforce(turn.rules.gate.check_script(source))
