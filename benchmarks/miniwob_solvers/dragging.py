"""Tasks done by dragging."""

from __future__ import annotations

import re

from scripted import Agent, controls_in

from .registry import instruction, ordinal, read, solves, submit

_FAR = 40
_SHIFTS = {"left": (-_FAR, 0), "right": (_FAR, 0), "up": (0, -_FAR), "down": (0, _FAR)}


@solves("drag-box")
def box_into_box(agent: Agent, page: str) -> None:
    agent.do("drag", ref=agent.the("s", among=page), to=agent.the("L", among=page))
    submit(agent)


@solves("drag-single-shape", "drag-circle")
def shape_in_a_direction(agent: Agent, page: str) -> None:
    dx, dy = _SHIFTS[read(r"\b(left|right|up|down)\b", instruction(page))[1]]
    agent.do("drag", ref=controls_in(page)[0], dx=dx, dy=dy)
    submit(agent)


@solves("drag-items")
def entry_in_a_list(agent: Agent, page: str) -> None:
    entries, wanted = controls_in(page, "clickable"), instruction(page)
    moved = agent.the(read(r"Drag (\S+)", wanted)[1], among=page)
    at = entries.index(moved)
    places = {" up ": at - 1, " down ": at + 1, " top": 0, " bottom": -1}
    named = [place for word, place in places.items() if word in wanted]
    agent.do("drag", ref=moved, to=entries[named[0] if named else ordinal("position", wanted)])


@solves("drag-items-grid")
def entry_in_a_grid(agent: Agent, page: str) -> None:
    entries = controls_in(page, "clickable")
    name, where = read(r"Drag (\S+) (.*)", instruction(page)).groups()
    moved = agent.the(name, among=page)
    row, column = divmod(entries.index(moved), 3) if "by one" in where else (1, 1)
    row += bool(re.search("down|bottom", where)) - bool(re.search("up|top", where))
    column += ("right" in where) - ("left" in where)
    agent.do("drag", ref=moved, to=entries[row * 3 + column])


@solves("drag-sort-numbers")
def sort_numbers(agent: Agent, page: str) -> None:
    ordered = sorted(controls_in(page, "clickable"), key=lambda entry: int(entry.name))
    for place, entry in enumerate(ordered):
        if (occupant := agent.all("clickable")[place]) != entry:
            agent.do("drag", ref=entry, to=occupant)
    submit(agent)


@solves("resize-textarea")
def resize(agent: Agent, page: str) -> None:
    side, change = read("(height|width) is (larger|smaller)", page).groups()
    shift = {"dy" if side == "height" else "dx": 20 if change == "larger" else -20}
    agent.do("drag", ref=agent.the(role="draggable", among=page), **shift)
    submit(agent)
