"""Putting a value into a field, and reading it back, since a page may refuse or rewrite it."""

from __future__ import annotations

import re

from playwright.async_api import Keyboard

from ..browser.frame import Frame
from ..browser.settling import Watch
from ..errors import BrowserError
from .agreement import Field, agrees, in_field_format
from .effects import not_kept
from .turn import Turn
from .validation import invalid

_HUMAN_KEY_MS = 60
_LONGEST_RETYPE = 200
_MOST_STEPS = 500
_READ_BACK = ("readBack",)


async def enter_text(
    turn: Turn, watch: Watch, ref: int, text: str, *, clear: bool = True, slowly: bool = False
) -> Field | None:
    """The field afterwards, or None if it has gone, as one that submits itself does."""
    frame = turn.frame_of(ref)
    before = await watch.begin(frame, "prepare", ref, clear)
    after: Field | None
    if before["kind"] == "set":
        expected = in_field_format(text, before["type"])
        await frame.call("setValue", ref, expected)
        after = await watch.settle(then=_READ_BACK)
    elif before["kind"] == "stepped":
        expected = text.strip()
        after = await _step_to(watch, before, expected)
    elif before["kind"] in ("text", "rich"):
        text = re.sub(r"\r\n?|\n", "\n" if before["multiline"] else " ", text)
        expected = text if clear else before["value"] + text
        await _write(watch.tab.page.keyboard, before, text, clear=clear, slowly=slowly)
        after = await watch.settle(then=_READ_BACK)
        if after and clear and not agrees(after, expected):
            after = await _write_another_way(watch, frame, after, text)
    else:
        raise BrowserError("wrong_element", f"Ref {ref} takes no text; use click, select or check.")
    if after and not agrees(after, expected):
        raise await not_kept(turn, ref, "value")
    return after


async def _write(keyboard: Keyboard, field: Field, text: str, *, clear: bool, slowly: bool) -> None:
    # What overflows a short box may be meant for the next one, which takes over the focus.
    by_key = slowly or 0 < field["maxLength"] < len(text) <= _LONGEST_RETYPE
    if clear and field["value"] and (by_key or not text):
        await keyboard.press("Backspace")
    if by_key:
        await keyboard.type(text, delay=_HUMAN_KEY_MS if slowly else None)
    elif field["kind"] == "rich" or not (text[-1:].isascii() and text[-1:].isprintable()):
        await keyboard.insert_text(text)  # in one piece: an editor may re-render between keys
    elif text:
        # The last letter is a real key, for pages that listen to keys rather than to input.
        if text[:-1]:
            await keyboard.insert_text(text[:-1])
        await keyboard.type(text[-1])


async def _write_another_way(watch: Watch, frame: Frame, field: Field, text: str) -> Field | None:
    """A field that re-rendered under the keys needs one piece; a mask may need single keys."""
    in_one_piece = field["replaced"] or field["kind"] == "rich"
    # An empty field may have consumed the text, as a tag box does, and must not get it twice.
    if not text or not field["value"] or (len(text) > _LONGEST_RETYPE and not in_one_piece):
        return field
    keyboard = watch.tab.page.keyboard
    await watch.begin(frame, "prepare", None, True)
    if in_one_piece:
        await keyboard.insert_text(text)
    else:
        await keyboard.press("Backspace")
        await keyboard.type(text)
    after: Field | None = await watch.settle(then=_READ_BACK)
    return after


async def _step_to(watch: Watch, slider: Field, text: str) -> Field | None:
    """A slider drawn by script has no value to set, so it is worked with the arrow keys."""
    try:
        goal = float(text)
    except ValueError:
        raise invalid("A slider takes a number.") from None
    now: Field | None = slider
    rising = goal > _position(slider)
    for _ in range(_MOST_STEPS):
        if not now or (_position(now) >= goal if rising else _position(now) <= goal):
            break
        await watch.tab.page.keyboard.press("ArrowUp" if rising else "ArrowDown")
        previous, now = now, await watch.settle(then=_READ_BACK)
        if now and now["value"] == previous["value"]:
            break
    return now


def _position(slider: Field) -> float:
    try:
        return float(slider["value"])
    except ValueError:
        return float("nan")


async def enter_secret(turn: Turn, watch: Watch, ref: int, name: str) -> Field | None:
    frame = turn.frame_of(ref)
    field = await frame.call("describe", ref)
    value = turn.rules.gate.secret_for(
        name, origin=field["origin"], is_password_field=field["trulyPassword"]
    )
    await watch.begin(frame, "prepare", ref, True)
    await frame.call("insertSecret", ref, value, turn.rules.settings.secrets[name].any_field)
    after: Field | None = await watch.settle(then=_READ_BACK)
    if after and after["value"] != value:
        raise BrowserError("value_mismatch", f"The page did not keep the secret in ref {ref}.")
    return after
