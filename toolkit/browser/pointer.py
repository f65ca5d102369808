"""Real mouse input that reaches the element it was meant for, or fails."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from ..errors import BrowserError
from .frame import Frame
from .tab import Tab

Point = tuple[float, float]
_HUMAN_STEPS = 20
_HUMAN_STEP_SECONDS = 0.015
_HUMAN_PRESS_MS = 90
_ATTEMPTS = 3


@dataclass(frozen=True)
class Aim:
    """One point, in the tab's viewport and in the element's own frame."""

    in_tab: Point
    in_frame: Point


async def aim(
    frame: Frame, ref: int, *, offset: Point | None = None, must_be_enabled: bool = False
) -> Aim:
    """Scrolls the element into view if it has to."""
    found = await frame.call("aim", ref, {"offset": offset, "mustBeEnabled": must_be_enabled})
    in_frame, scrolled, inner = found["point"], found["scrolled"], frame
    while inner.parent:
        if found["scrolled"]:
            await inner.call("nextFrame")  # the scroll is still on its way to the outer frames
        found = await inner.parent.call("throughFrame", inner.key, found["point"], True)
        scrolled |= found["scrolled"]
        inner = inner.parent
    if scrolled and frame.parent:
        # The browser routes input to other processes by what it last drew.
        for _ in range(3):
            await inner.call("nextFrame")
    return Aim(tuple(found["point"]), tuple(in_frame))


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
    tab: Tab, frame: Frame, ref: int, *, offset: Point | None = None, slowly: bool = False
) -> Point:
    """Put the pointer on the element, and have its frame stop a press that lands elsewhere."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        target = await aim(frame, ref, offset=offset, must_be_enabled=True)
        await move(tab, target.in_tab, slowly=slowly)
        try:
            await frame.call("expectPress", ref, target.in_frame)
            break
        except BrowserError as error:  # hovering may have moved it
            if not attempts_left or error.code not in ("covered", "not_visible"):
                raise
    return target.in_tab


async def press(tab: Tab, point: Point, *, double: bool = False, slowly: bool = False) -> None:
    delay = _HUMAN_PRESS_MS if slowly else None
    await tab.page.mouse.click(*point, click_count=2 if double else 1, delay=delay)
    tab.pointer = point
