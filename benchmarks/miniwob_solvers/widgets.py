"""Tasks on widgets drawn by script: pickers, sliders, completions and editors."""

from __future__ import annotations

import calendar
import re

from scripted import Agent, Control, controls_in

from .clicking import best_offer
from .forms import answer
from .registry import instruction, ordinal, quoted, read, solves, submit


def pick_date(agent: Agent, field: Control, page: str) -> None:
    month, day, year = map(int, read(r"(\d+)/(\d+)/(\d{4})", instruction(page)).groups())
    agent.click(field)
    months = list(calendar.month_name)
    name, shown_year = read(rf"({'|'.join(months[1:])})\s(\d{{4}})", agent.look()).groups()
    ahead = (year - int(shown_year)) * 12 + month - months.index(name)
    for _ in range(abs(ahead)):
        agent.click("Next" if ahead > 0 else "Prev")
    agent.click(str(day), "link")


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def date_picker(agent: Agent, page: str) -> None:
    pick_date(agent, agent.the(role="textbox", among=page), page)
    submit(agent)


@solves("use-autocomplete", "use-autocomplete-nodelay")
def completion(agent: Agent, page: str) -> None:
    start, end = (*quoted(page), "")[:2]
    offered = controls_in(agent.type(agent.the(role="textbox", among=page), start))
    agent.click(next(c for c in offered if c.name.startswith(start) and c.name.endswith(end)))
    submit(agent)


@solves("book-flight", "book-flight-nodelay")
def flight(agent: Agent, page: str) -> None:
    *airports, date = controls_in(page, "textbox")
    for field, place in zip(airports, read("from: (.*) to: (.*) on ", page).groups(), strict=True):
        offered = controls_in(agent.type(field, place))
        agent.click(next(c for c in offered if c.role != "textbox" and place in c.name))
    pick_date(agent, date, page)
    agent.click("Search")
    offers = re.findall(r"(\d+)h (\d+)m\s\{(\d+) button Book flight for \$(\d+)", agent.look())
    agent.do("click", ref=best_offer(offers, instruction(page)))


def slide(agent: Agent, page: str, goals: list[str]) -> None:
    sliders = re.findall(r"\{(\d+) \w+ ui-slider-handle\}\s(-?\d+)", page)
    for (handle, now), goal in zip(sliders, goals, strict=True):
        steps = int(goal) - int(now)
        for _ in range(abs(steps)):
            agent.do("press", ref=handle, key="ArrowRight" if steps > 0 else "ArrowLeft")


@solves("use-slider", "use-slider-2")
def sliders(agent: Agent, page: str) -> None:
    slide(agent, page, re.findall(r"-?\d+", instruction(page)))
    submit(agent)


@solves("form-sequence")
def slider_and_checkbox(agent: Agent, page: str) -> None:
    slide(agent, page, [read(r"Select (-?\d+)", page)[1]])
    agent.do("check", ref=controls_in(page, "checkbox")[ordinal("checkbox", page)])
    submit(agent)


@solves("form-sequence-3")
def drawn_dropdown(agent: Agent, page: str) -> None:
    dropdown = controls_in(page, "clickable")[-1]
    agent.do("select", ref=dropdown, value=read("Choose (.*) from", page)[1])
    agent.click(quoted(page)[0])


@solves("use-spinner")
def spinner(agent: Agent, page: str) -> None:
    goal = int(read(r"Select (-?\d+)", page)[1])
    up, down, _ = controls_in(page, "button")
    for _ in range(abs(goal)):
        agent.click(up if goal > 0 else down)
    submit(agent)


@solves("terminal")
def terminal(agent: Agent, page: str) -> None:
    def run(command: str) -> str:
        for key in command:
            agent.do("press", key=key)
        agent.do("press", key="Enter")
        return agent.look()

    extension = re.search(r"extension (\.\S+)", instruction(page))
    agent.click(agent.the(role="clickable", among=page))
    files = read(r"\$ ls\s([^$]*)\suser\$", run("ls"))[1].split()
    doomed = next(f for f in files if (f.endswith(extension[1]) if extension else "." not in f))
    run(f"rm {doomed}")


@solves("use-colorwheel")
def named_colour(agent: Agent, page: str) -> None:
    answer(agent, page, _COLOURS[read(r"Select (\w+) with", page)[1]])


_COLOURS = {
    "aqua": "00FFFF", "black": "000000", "blue": "0000FF", "cyan": "00FFFF", "gray": "808080",
    "green": "008000", "lime": "00FF00", "magenta": "FF00FF", "maroon": "800000", "navy": "000080",
    "olive": "808000", "orange": "FFA500", "pink": "FFC0CB", "purple": "800080", "red": "FF0000",
    "silver": "C0C0C0", "teal": "008080", "white": "FFFFFF", "yellow": "FFFF00",
}  # fmt: skip
