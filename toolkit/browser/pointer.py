"""Real mouse input that reaches the element it was meant for, or fails."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from ..errors import BrowserError
from .frame import Frame
from .settling import Watch
from .tab import Tab

Point = tuple[float, float]
_HUMAN_STEPS = 20
_HUMAN_STEP_SECONDS = 0.015
_HUMAN_PRESS_MS = 90
_ATTEMPTS = 3
_FRAMES_TO_DRAW = 3
_CORNER = (0.0, 0.0)
_DRAG_STEPS = 8
_DRAG_THRESHOLD = 6
_PAST_THE_MIDDLE = 2


@dataclass(frozen=True)
class Aim:
    """One point, in the tab's viewport and in the element's own frame."""

    in_tab: Point
    in_frame: Point
    in_hovered_popup: bool


async def aim(
    watch: Watch, frame: Frame, ref: int, offset: Point | None = None, *, enabled: bool = False
) -> Aim:
    """Begins the watch, and scrolls the element into view if it has to."""
    found = await watch.begin(frame, "aim", ref, {"offset": offset, "mustBeEnabled": enabled})
    return Aim(await _uncovered_in_tab(frame, found), tuple(found["point"]), found["hovered"])


async def _uncovered_in_tab(frame: Frame, found: dict[str, Any]) -> Point:
    """Raises if anything in an outer frame lies over the point."""
    scrolled, inner = found["scrolled"], frame
    while inner.parent:
        if found["scrolled"]:
            await inner.call("nextFrame")  # the scroll is still on its way to the outer frames
        found = await inner.parent.call("throughFrame", inner.key, found["point"], True)
        scrolled |= found["scrolled"]
        inner = inner.parent
    if scrolled and frame.parent:
        # The browser routes input to other processes by what it last drew.
        for _ in range(_FRAMES_TO_DRAW):
            await inner.call("nextFrame")
    x, y = found["point"]
    return x, y


async def to_tab(frame: Frame, point: Point) -> Point:
    while frame.parent:
        point = tuple((await frame.parent.call("throughFrame", frame.key, point, False))["point"])
        frame = frame.parent
    return point


async def move(tab: Tab, point: Point, *, slowly: bool = False, steps: int = 1) -> None:
    steps = _HUMAN_STEPS if slowly else steps
    (from_x, from_y), (to_x, to_y) = tab.pointer, point
    for step in range(1, steps + 1):
        part = step / steps
        await tab.page.mouse.move(from_x + (to_x - from_x) * part, from_y + (to_y - from_y) * part)
        if slowly:
            await asyncio.sleep(_HUMAN_STEP_SECONDS)
    tab.pointer = point


async def arrive(
    watch: Watch, frame: Frame, ref: int, offset: Point | None = None, *, slowly: bool = False
) -> Point:
    """Put the pointer on the element, and have its frame stop a press that lands elsewhere."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        target = await _aim_past_hover_cards(watch, frame, ref, offset)
        if target.in_hovered_popup:
            # A list that opened under a resting pointer takes its first move for a choice.
            await move(watch.tab, (watch.tab.pointer[0] + 1, watch.tab.pointer[1]))
        await move(watch.tab, target.in_tab, slowly=slowly)
        try:
            # Hovering may have moved the element, or raised something over it or its frame.
            point = await _uncovered_in_tab(frame, {"point": target.in_frame, "scrolled": False})
            await frame.call("expectPress", ref, target.in_frame)
        except BrowserError as error:
            if not attempts_left or error.code not in ("covered", "not_visible"):
                raise
            await watch.settle(frames=1)
        else:
            if not attempts_left or not await watch.pictures():
                break
    return point


async def _aim_past_hover_cards(watch: Watch, frame: Frame, ref: int, offset: Point | None) -> Aim:
    """The cover may be a menu or a tip that is open only because of where we left the pointer."""
    try:
        return await aim(watch, frame, ref, offset, enabled=True)
    except BrowserError as error:
        if error.code != "covered" or watch.tab.pointer == _CORNER:
            raise
    await move(watch.tab, _CORNER)
    await watch.settle(frames=1)
    return await aim(watch, frame, ref, offset, enabled=True)


async def press(tab: Tab, point: Point, *, double: bool = False, slowly: bool = False) -> None:
    delay = _HUMAN_PRESS_MS if slowly else None
    await tab.page.mouse.click(*point, click_count=2 if double else 1, delay=delay)
    tab.pointer = point


async def drag(tab: Tab, start: Point, onto: tuple[Frame, int] | None, shift: Point) -> None:
    """From `start` to the middle of `onto`, or nowhere, and then on by `shift`."""
    await move(tab, start)
    end = await _drop_point(tab, *onto) if onto else start
    await tab.page.mouse.down()
    try:
        if onto and end is None:
            await move(tab, (start[0] + _DRAG_THRESHOLD, start[1] + _DRAG_THRESHOLD), steps=2)
            await onto[0].call("scroll", onto[1], None)
            await onto[0].call("nextFrame")
            end = await _drop_point(tab, *onto)
        if end is None:
            raise BrowserError("not_visible", "The place to drop on cannot be brought into view.")
        if not any(shift):  # sortable lists swap only once the pointer is past an entry's middle
            shift = (_onwards(start[0], end[0]), _onwards(start[1], end[1]))
        end = (end[0] + shift[0], end[1] + shift[1])
        await move(tab, end, steps=_DRAG_STEPS)
        await move(tab, end)  # a drop zone needs a dragover after its dragenter
    finally:
        if not tab.dialog:
            await tab.page.mouse.up()


def _onwards(start: float, end: float) -> float:
    return max(-_PAST_THE_MIDDLE, min(_PAST_THE_MIDDLE, end - start))


async def _drop_point(tab: Tab, frame: Frame, ref: int) -> Point | None:
    """None while it is scrolled out of view."""
    found = await frame.call("dropPoint", ref)
    x, y = await to_tab(frame, found["point"])
    size = tab.page.viewport_size
    in_tab = size is None or (0 <= x < size["width"] and 0 <= y < size["height"])
    return (x, y) if found["inView"] and in_tab else None
