"""Cuts a long body into pages, after it has been screened whole."""

from __future__ import annotations

from ..actions.declaration import MAX_CHARS
from ..errors import BrowserError
from .draft import Draft

# Room for the fence and our notes. It is fixed, so that `snapshot page=2` goes on exactly
# where `navigate` stopped.
_SMALL_RESERVE = 200
_RESERVE = 600


def fit_to_size(draft: Draft) -> None:
    params, outcome = draft.turn.call.params, draft.outcome
    most, number = params.get("max_chars", MAX_CHARS.default), params.get("page", 1)
    room = max(most - (_RESERVE if most >= 5 * _RESERVE else _SMALL_RESERVE), most // 3)
    starts = _page_starts(draft.body, room)
    if number > len(starts) and not outcome.failure:
        message = f"There is no page {number}; this reply has {len(starts)}."
        outcome.failure, draft.body = BrowserError("invalid_parameter", message), ""
    elif len(starts) > 1:
        draft.body = draft.body[starts[number - 1] : [*starts, None][number]].strip("\n")
        size = f" max_chars={most}" if most != MAX_CHARS.default else ""
        if not outcome.heading and outcome.more == "snapshot":
            hint = "More changed; take a snapshot for the rest."
        elif number < len(starts) and outcome.more:
            hint = (
                f"Page {number} of {len(starts)}; for more: {outcome.more}{size} page={number + 1}"
            )
        else:
            hint = f"Page {number} of {len(starts)}."
        outcome.notes.append(hint)


def _page_starts(text: str, room: int) -> list[int]:
    """Breaks after a line if it can, else after a control, else after a word."""
    starts = [0]
    while len(text) - starts[-1] > room:
        start = starts[-1]
        ends = (text.rfind(mark, start + room // 2, start + room) for mark in ("\n", "}", ">", " "))
        starts.append(next((end + 1 for end in ends if end >= 0), start + room))
    return starts
