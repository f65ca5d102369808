"""Everything that the agent writes into a page, judged by the frame that would receive it."""

from __future__ import annotations

from typing import Any

from ..actions import Action, Turn
from ..actions.input import focused

_REMEMBERED_KEYSTROKES = 300


async def check_writing(turn: Turn, action: Action) -> None:
    writes = action.writes(turn.call.params) if action.writes else []
    gate, has_password = turn.rules.gate, False
    for ref, text in writes:
        field = await _receiver(turn, ref)
        if field["password"]:
            has_password = True
            gate.redactor.remember(text)
        verdict = gate.check_text(text, destination=field["origin"])
        session = turn.session
        # A card number can be sent in pieces, each harmless alone.
        continues = action.name == "press" or not turn.call.params.get("clear", True)
        earlier = (
            (field["value"] or session.keystrokes)[-_REMEMBERED_KEYSTROKES:] if continues else ""
        )
        if earlier and text and verdict.allowed and not field["password"]:
            together = gate.check_text(earlier + text, destination=field["origin"])
            if gate.check_text(earlier, destination=field["origin"]).allowed:
                verdict = together
        turn.enforce(verdict)
        session.keystrokes = (earlier + text)[-_REMEMBERED_KEYSTROKES:]
    turn.text_is_public = (
        bool(writes) and not has_password and action.name not in ("dialog", "press")
    )


async def _receiver(turn: Turn, ref: int | None) -> dict[str, Any]:
    if ref is not None:
        facts: dict[str, Any] = await turn.frame_of(ref).call("describe", ref)
        return facts
    tab = turn.session.current
    if tab and turn.call.action == "dialog":  # the page cannot answer while its dialog is open
        return {"origin": tab.dialog_url, "password": False, "value": ""}
    return (await focused(turn))[1]
