"""The mouse, the keyboard and scrolling."""

from __future__ import annotations

import re
from typing import Any

from ..browser import pointer
from ..browser.frame import Frame
from ..browser.pointer import Point
from ..browser.settling import Watch
from ..errors import BrowserError
from . import keys
from .declaration import SLOWLY, Param, Params, action
from .effects import begin, report, settle_and_report
from .outcome import Outcome
from .turn import Turn
from .validation import invalid

X = Param("number", "Pixels from the left of ref, or of the viewport.")
Y = Param("number", "Pixels from the top of ref, or of the viewport.")
ANY_REF = Param("ref", "The element's ref.")
# A press that is known to have had no effect gets a second try.
_PRESSES = 2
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
    then: tuple[object, ...] = (),
) -> Any:
    """Click and settle, answering `then`. Raises unless the press reached the element."""
    frame = turn.frame_of(ref)
    for _ in range(_PRESSES):
        alerts = len(turn.session.events.alerts)
        point = await pointer.arrive(watch, frame, ref, offset, slowly=slowly)
        turn.sending_input()
        await pointer.press(watch.tab, point, double=double, slowly=slowly)
        found = await watch.settle(then=then)
        if watch.press in ("landed", None):  # a page that has gone cannot say
            return found
        # The browser drops input while an alert is up.
        dropped = watch.press == "" and len(turn.session.events.alerts) > alerts
        if watch.press != "slipped" and not dropped:
            break
    if watch.press == "intercepted":
        raise BrowserError("covered", "Something covers that element.")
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
        watch = turn.watch()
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
    if ref is None:
        assert offset
        return await begin(turn), offset
    watch = turn.watch()
    return watch, (await pointer.aim(watch, turn.frame_of(ref), ref, offset)).in_tab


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
    if to is not None and to == params["ref"]:
        raise invalid("to is the element being dragged; give another ref, or dx and dy.")
    onto = None if to is None else (turn.frame_of(to), to)
    watch, start = await _start_at(turn, params)
    turn.acted = True
    await pointer.drag(watch.tab, start, onto, (params["dx"], params["dy"]))
    return await settle_and_report(turn, watch, "Dragged.", frames=1)


def _keystroke(params: Params) -> list[tuple[int | None, str]]:
    *modifiers, key = keys.chord(params["key"])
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
    chord, ref = keys.chord(params["key"]), params["ref"]
    watch = turn.watch()
    if ref is not None:
        await watch.begin(turn.frame_of(ref), "focus", ref)
    else:
        turn.tab.document = None
        has_frames = len(watch.tab.page.frames) > 1
        await watch.begin((await focused(turn))[0] if has_frames else watch.tab.main)
    turn.acted = True
    await keys.press(watch.tab.page.keyboard, chord)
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
        await _turn_wheel(turn, direction)
        done = "There is no scroll bar that way; turned the wheel."
    return await settle_and_report(turn, watch, done, frames=2)


async def _turn_wheel(turn: Turn, direction: str | None) -> None:
    """Some pages move their own content in answer to the wheel."""
    size = turn.session.viewport
    await pointer.move(turn.tab, (size["width"] / 2, size["height"] / 2))
    step = size["height"] * (-1 if direction in ("up", "top", "left") else 1)
    across, down = (step, 0) if direction in ("left", "right") else (0, step)
    await turn.tab.page.mouse.wheel(across, down)
