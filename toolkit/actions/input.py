"""The mouse, the keyboard and scrolling."""

from __future__ import annotations

import re
from typing import Any

from playwright.async_api import Error as PlaywrightError

from ..browser import pointer
from ..browser.frame import Frame
from ..browser.pointer import Point
from ..browser.settling import Watch
from ..errors import BrowserError
from .declaration import SLOWLY, Param, Params, action
from .effects import begin, report, settle_and_report
from .outcome import Outcome
from .turn import Turn
from .validation import invalid

X = Param("number", "Pixels from the left of ref, or of the viewport.")
Y = Param("number", "Pixels from the top of ref, or of the viewport.")
ANY_REF = Param("ref", "The element's ref.")
_DRAG_STEPS = 8
_KEY_NAMES = {
    **{
        name.lower(): name
        for name in (
            "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End", "PageUp",
            "PageDown", "Space", "Control", "Shift", "Alt", "Meta", "ArrowUp", "ArrowDown",
            "ArrowLeft", "ArrowRight",
        )
    },
    "return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}  # fmt: skip
_MODIFIERS = ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")
PASTED = "\N{CLIPBOARD}"


def _offset(turn: Turn, params: Params) -> Point | None:
    x, y = params["x"], params["y"]
    if (x is None) != (y is None):
        raise invalid("x and y go together.")
    if params["ref"] is None:
        if x is None:
            raise BrowserError("missing_parameter", f"{turn.call.action} needs ref, or x and y.")
        size = turn.session.viewport
        if not (0 <= x < size["width"] and 0 <= y < size["height"]):
            raise invalid(f"x and y must lie within the {size['width']}x{size['height']} viewport.")
    return None if x is None else (x, y)


async def click_ref(
    turn: Turn,
    watch: Watch,
    ref: int,
    *,
    offset: Point | None = None,
    double: bool = False,
    slowly: bool = False,
) -> None:
    """Click and settle. Raises unless the press reached the element."""
    frame = turn.frame_of(ref)
    await watch.begin(frame)
    point = await pointer.arrive(watch.tab, frame, ref, offset=offset, slowly=slowly)
    turn.acted = True
    await pointer.press(watch.tab, point, double=double, slowly=slowly)
    await watch.settle()
    if watch.press == "intercepted":
        raise BrowserError("covered", "Something covers that element.")
    if watch.press == "":
        raise BrowserError("click_missed", "The click did not reach that element; try again.")


@action(
    "Click an element, or a point.",
    {
        "ref": ANY_REF,
        "double": Param("boolean", "Double-click.", default=False),
        "slowly": SLOWLY,
        "x": X,
        "y": Y,
    },
)
async def click(turn: Turn, params: Params) -> Outcome:
    offset, ref = _offset(turn, params), params["ref"]
    manner = {"double": params["double"], "slowly": params["slowly"]}
    turn.session.keystrokes = ""
    if ref is not None:
        watch = Watch(turn.session, turn.tab)
        await click_ref(turn, watch, ref, offset=offset, **manner)
        return await report(turn, watch, "Clicked.")
    assert offset
    watch = await begin(turn)
    await pointer.move(watch.tab, offset, slowly=params["slowly"])
    turn.acted = True
    await pointer.press(watch.tab, offset, **manner)
    return await settle_and_report(turn, watch, "Clicked.")


@action("Move the mouse over an element, or a point.", {"ref": ANY_REF, "x": X, "y": Y})
async def hover(turn: Turn, params: Params) -> Outcome:
    watch, point = await _start_at(turn, params)
    turn.acted = True
    await pointer.move(watch.tab, point)
    return await settle_and_report(turn, watch, "Hovering.", frames=1)


async def _start_at(turn: Turn, params: Params) -> tuple[Watch, Point]:
    offset, ref = _offset(turn, params), params["ref"]
    frame = None if ref is None else turn.frame_of(ref)
    watch = await begin(turn, frame)
    point = (await pointer.aim(frame, ref, offset=offset)).in_tab if frame else offset
    assert point
    return watch, point


@action(
    "Drag an element onto another, or by a distance.",
    {
        "ref": ANY_REF,
        "to": Param("ref", "The ref to drop on."),
        "dx": Param("number", "Pixels to the right; with to, from its middle.", default=0),
        "dy": Param("number", "Pixels down.", default=0),
        "x": X,
        "y": Y,
    },
)
async def drag(turn: Turn, params: Params) -> Outcome:
    to = params["to"]
    if to is None and not (params["dx"] or params["dy"]):
        raise BrowserError("missing_parameter", "drag needs to, or dx and dy.")
    destination = None if to is None else turn.frame_of(to)
    watch, start = await _start_at(turn, params)
    tab = watch.tab
    await pointer.move(tab, start)
    end = start if destination is None else await _drop_point(destination, to)
    turn.acted = True
    await tab.page.mouse.down()
    try:
        size = turn.session.viewport
        if destination and not (0 <= end[0] < size["width"] and 0 <= end[1] < size["height"]):
            await pointer.move(tab, (start[0] + 6, start[1] + 6), steps=2)  # begins the drag
            await destination.call("scroll", to, None)
            end = await _drop_point(destination, to)
        # Sortable lists swap only once the pointer is past the middle of an entry.
        nudge = 0 if destination is None else 2 if end[1] > start[1] else -2
        end = (end[0] + params["dx"], end[1] + params["dy"] + nudge)
        await pointer.move(tab, end, steps=_DRAG_STEPS)
        await pointer.move(tab, end)
    finally:
        if not tab.dialog:
            await tab.page.mouse.up()
    return await settle_and_report(turn, watch, "Dragged.", frames=1)


async def _drop_point(frame: Frame, ref: int) -> Point:
    return await pointer.to_tab(frame, (await frame.call("boundsFor", ref))["middle"])


def _chord(key: str) -> list[str]:
    parts = re.split(r"\+(?=.)", key if len(key) == 1 else key.strip())
    keys = [_KEY_NAMES.get(part.lower(), part) for part in parts]
    if not key or any(each not in _MODIFIERS for each in keys[:-1]):
        raise invalid("key must be one key, such as Enter or Control+a; use type for text.")
    return keys


def _keystroke(params: Params) -> list[tuple[int | None, str]]:
    *modifiers, key = _chord(params["key"])
    key = " " if key == "Space" else re.sub(r"^(?:Digit|Numpad|Key)(?=.$)", "", key)
    commands = set(modifiers) - {"Shift"}
    # The clipboard can carry one site's text to another.
    if (commands and key.lower() == "v") or (modifiers and key == "Insert"):
        return [(params["ref"], PASTED)]
    return [(params["ref"], key)] if len(key) == 1 and not commands else []


@action(
    "Press a key.",
    {
        "key": Param("string", "Such as Enter or Control+a.", required=True),
        "ref": Param("ref", "Focus this first."),
    },
    writes=_keystroke,
)
async def press(turn: Turn, params: Params) -> Outcome:
    keys, ref = _chord(params["key"]), params["ref"]
    frame = (await focused(turn))[0] if ref is None else turn.frame_of(ref)
    watch = await begin(turn, frame)
    if ref is not None:
        await frame.call("focus", ref)
    turn.acted = True
    keyboard = watch.tab.page.keyboard
    try:
        await (
            keyboard.type(keys[0]) if len(params["key"]) == 1 else keyboard.press("+".join(keys))
        )
    except PlaywrightError as error:
        if "Unknown key" not in error.message:
            raise
        for modifier in keys[:-1]:
            await keyboard.up(modifier)
        raise invalid("key is not a key's name, such as Enter or Tab; use type for text.") from None
    return await settle_and_report(turn, watch, "Pressed.")


async def focused(turn: Turn) -> tuple[Frame, dict[str, Any]]:
    """The frame that would receive a key, and the facts about its focused element."""
    frame = turn.tab.main
    while "frame" in (facts := await frame.call("describeFocus")):
        frame = await turn.tab.child(frame, facts["frame"])
    return frame, facts


@action(
    "Scroll the page or the box round a ref; with only a ref, bring it into view.",
    {
        "direction": Param(
            "string", "Which way.", choices=("down", "up", "left", "right", "top", "bottom")
        ),
        "ref": ANY_REF,
    },
)
async def scroll(turn: Turn, params: Params) -> Outcome:
    ref = params["ref"]
    direction = params["direction"] or ("down" if ref is None else None)
    frame = turn.tab.main if ref is None else turn.frame_of(ref)
    watch = await begin(turn, frame)
    turn.acted = True
    found = await frame.call("scroll", ref, direction)
    if found is None:
        done = "Scrolled into view."
    elif found["moved"]:
        done = f"Scrolled to {found['position']} of {found['room']} px."
    elif found["room"]:
        done = "It scrolls no further that way."
    else:
        # Some pages move their own content in answer to the wheel.
        size = turn.session.viewport
        await pointer.move(watch.tab, (size["width"] / 2, size["height"] / 2))
        step = size["height"] * (-1 if direction in ("up", "top", "left") else 1)
        await watch.tab.page.mouse.wheel(
            *((step, 0) if direction in ("left", "right") else (0, step))
        )
        done = "There is no scroll bar that way; turned the wheel."
    return await settle_and_report(turn, watch, done, frames=2)
