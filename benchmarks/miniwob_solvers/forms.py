"""Tasks of reading something and filling it in."""

from __future__ import annotations

import operator
import re

from scripted import Agent, controls_in

from .registry import lines_of, ordinal, quoted, read, solves, submit

_OPERATIONS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def answer(agent: Agent, page: str, text: object, role: str = "textbox") -> None:
    """Into the last field."""
    agent.type(controls_in(page, role)[-1], text)
    submit(agent)


def fill(agent: Agent, values: dict[object, str]) -> None:
    agent.do("fill", **{f"e{ref}": value for ref, value in values.items()})


@solves("enter-text", "enter-text-dynamic")
def quoted_text(agent: Agent, page: str) -> None:
    answer(agent, page, quoted(page)[0])


@solves("enter-text-2")
def text_in_a_case(agent: Agent, page: str) -> None:
    text = quoted(page)[0]
    answer(agent, page, text.upper() if "upper case" in page else text.lower())


@solves("text-transform")
def distorted_text(agent: Agent, page: str) -> None:
    answer(agent, page, lines_of(page)[1].replace(" ", ""))


@solves("enter-date")
def date(agent: Agent, page: str) -> None:
    answer(agent, page, read(r"(\d+)/(\d+)/(\d+) as", page).expand(r"\3-\1-\2"), "date")


@solves("enter-time")
def time(agent: Agent, page: str) -> None:
    answer(agent, page, read(r"Enter (.*) as the time", page)[1], "time")


@solves("enter-password")
def password_twice(agent: Agent, page: str) -> None:
    fill(agent, dict.fromkeys(controls_in(page, "password"), quoted(page)[0]))
    submit(agent)


@solves("login-user", "login-user-popup")
def log_in(agent: Agent, page: str) -> None:
    fields = [agent.the(role=role, among=page) for role in ("textbox", "password")]
    for field, text in zip(fields, quoted(page), strict=True):
        if not agent.attempt("type", ref=field, text=text)["success"]:
            agent.click("Cancel")
            agent.type(field, text)
    agent.click(agent.the(role="button", among=page))


@solves("copy-paste", "copy-paste-2")
def copy_text(agent: Agent, page: str) -> None:
    fields = controls_in(page, "textbox")
    areas = [field for field in fields if field.words.endswith("multiline")]
    text = areas[ordinal("text area", page) if len(areas) > 1 else 0].value
    agent.type(next(field for field in fields if field not in areas), text)
    submit(agent)


@solves("scroll-text")
def word_at_an_end(agent: Agent, page: str) -> None:
    words = re.findall(r"\w+", controls_in(page, "textbox")[0].value)
    answer(agent, page, words[-1 if "last word" in page else 0])


@solves("scroll-text-2")
def scroll_to_an_end(agent: Agent, page: str) -> None:
    direction = read("to the (top|bottom)", page)[1]
    agent.do("scroll", ref=agent.the(role="textbox", among=page), direction=direction)
    submit(agent)


@solves("find-word")
def nth_word(agent: Agent, page: str) -> None:
    words = re.findall(r"\w+", lines_of(page)[1])
    answer(agent, page, words[-1 if "last word" in page else ordinal("word", page)])


@solves("simple-arithmetic")
def arithmetic(agent: Agent, page: str) -> None:
    left, sign, right = read(r"(-?\d+) ([-+x]) (-?\d+) =", page).groups()
    answer(agent, page, _OPERATIONS[sign](int(left), int(right)))


@solves("simple-algebra")
def algebra(agent: Agent, page: str) -> None:
    left, sign, right, total = read(r"(\w+) ([-+]) (\w+) = (-?\d+)", page).groups()

    def balances(x: int) -> bool:
        operands = [x if term == "x" else int(term) for term in (left, right)]
        return bool(_OPERATIONS[sign](*operands) == int(total))

    answer(agent, page, next(filter(balances, range(-500, 500))))


@solves("guess-number")
def guess(agent: Agent, page: str) -> None:
    low, high = 0, 9
    while low <= high:
        middle = (low + high) // 2
        answer(agent, page, middle, "number")
        feedback = agent.look()
        if "START" in feedback:
            return
        low, high = (middle + 1, high) if "higher" in feedback else (low, middle - 1)


def _table(page: str) -> dict[str, str]:
    return dict(re.findall(r"^\| (.*?) \| (.*?) \|$", page, re.MULTILINE))


@solves("read-table")
def table_value(agent: Agent, page: str) -> None:
    answer(agent, page, _table(page)[read("value of (.*) into", page)[1]])


@solves("read-table-2")
def table_values(agent: Agent, page: str) -> None:
    asked = re.findall(r"^(.*):\s\{(\d+) textbox", page, re.MULTILINE)
    fill(agent, {ref: _table(page)[label] for label, ref in asked})
    submit(agent)


@solves("multi-orderings", "multi-layouts")
def movie_search(agent: Agent, page: str) -> None:
    wanted = read(
        r"for (?P<genre>.*) movies directed by (?P<direct>.*) from year (?P<year>\d+)", page
    )
    form = "\n".join(lines_of(page)[1:]).lower().replace("release", "year")
    labels = dict.fromkeys(re.findall("genre|direct|year", form))
    fields = controls_in(page, "textbox")
    fill(agent, {field: wanted[label] for field, label in zip(fields, labels, strict=True)})
    agent.click([c for c in controls_in(page) if c.role in ("button", "clickable")][-1])


@solves("choose-list", "click-scroll-list")
def options(agent: Agent, page: str) -> None:
    value = read("Select (.*) from the", page)[1]
    agent.do("select", ref=agent.the(role="select", among=page), value=value)
    submit(agent)


@solves("form-sequence-2")
def radio_and_number(agent: Agent, page: str) -> None:
    radio = controls_in(page, "radio")[ordinal("radio", page)]
    field = controls_in(page, "textbox")[ordinal("textbox", page)]
    fill(agent, {radio: "true", field: quoted(page)[0]})
    submit(agent)


@solves("sign-agreement")
def agreement(agent: Agent, page: str) -> None:
    if not quoted(page):
        agent.click("Cancel")
        return
    name, button = quoted(page)
    text, field = controls_in(page, "textbox")
    agent.do("scroll", ref=text, direction="bottom")
    agent.type(field, name)
    agent.click(button)
