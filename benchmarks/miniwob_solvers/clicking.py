"""Tasks done with clicks alone."""

from __future__ import annotations

import re

from scripted import Agent, controls_in

from .registry import instruction, ordinal, quoted, read, solves, submit


@solves("click-test")
def only_button(agent: Agent, page: str) -> None:
    agent.click(agent.the(role="button", among=page))


@solves("click-test-2", "click-test-transfer", "click-button-sequence")
def buttons_in_order(agent: Agent, page: str) -> None:
    for name in re.findall(r"button (ONE|TWO)", instruction(page)):
        agent.click(name)


@solves("click-button", "unicode-test", "click-link")
def named_control(agent: Agent, page: str) -> None:
    agent.click(quoted(page)[0])


@solves("click-dialog", "click-dialog-2")
def dialog_button(agent: Agent, page: str) -> None:
    name = quoted(page)[0]
    agent.click("Close" if name == "x" else name, "button")


@solves("click-widget")
def widget_of_a_kind(agent: Agent, page: str) -> None:
    kind = quoted(page)[0]
    role = "textbox" if kind in ("text", "textarea") else kind
    controls = controls_in(page, role)
    agent.click(next(c for c in controls if c.words.endswith("multiline") == (kind == "textarea")))


@solves("focus-text", "focus-text-2")
def focus_field(agent: Agent, page: str) -> None:
    fields = controls_in(page, "textbox")
    agent.click(fields[ordinal("input", page) if len(fields) > 1 else 0])


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def tick_named(agent: Agent, page: str) -> None:
    names = read(r"Select (.*) and click Submit", page)[1].split(", ")
    for control in controls_in(page):
        if control.name in names:
            agent.do("check", ref=control)
    submit(agent)


@solves("ascending-numbers")
def ascending(agent: Agent, page: str) -> None:
    """The first click hides the other numbers, under boxes that come in the same order."""
    later = [number.name for number in controls_in(page, "clickable") if number.name != "1"]
    boxes = controls_in(agent.click("1"), "clickable")
    for number in sorted(later):
        agent.click(boxes[later.index(number)])


@solves("grid-coordinate")
def grid_point(agent: Agent, page: str) -> None:
    agent.click(read(r"\(.*\)", instruction(page))[0])


@solves("click-tab")
def named_tab(agent: Agent, page: str) -> None:
    agent.click(read(r"Tab #\d", page)[0])


@solves(
    "click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard",
    "click-collapsible-2", "click-collapsible-2-nodelay",
)  # fmt: skip
def link_in_some_panel(agent: Agent, page: str) -> None:
    sought, unopened = quoted(page)[0], controls_in(page, "tab")
    while not (links := [c for c in controls_in(page, "clickable") if c.name == sought]):
        page = agent.click(unopened.pop(0))
        if "START" in page:  # in the medium task, opening the right tab is enough
            return
    agent.click(links[0])


@solves("click-collapsible", "click-collapsible-nodelay")
def expand_and_submit(agent: Agent, page: str) -> None:
    agent.click(agent.the(role="tab", among=page))
    submit(agent)


@solves("click-menu")
def menu_path(agent: Agent, page: str) -> None:
    *parents, last = instruction(page).removeprefix("Select ").split(">")
    for name in parents:
        page = agent.do("hover", ref=agent.the(name, among=page))
    agent.click(agent.the(last, among=page))


@solves("click-pie", "click-pie-nodelay")
def pie_item(agent: Agent, page: str) -> None:
    agent.click("+")
    agent.click(quoted(page)[0])


@solves("navigate-tree")
def file_in_tree(agent: Agent, page: str) -> None:
    sought, opened = quoted(page)[0], set()
    while sought not in [control.name for control in agent.all()]:
        folder = next(c for c in agent.all() if "hitarea" in c.name and c.ref not in opened)
        opened.add(folder.ref)
        agent.click(folder)
    agent.click(sought)


@solves("odd-or-even")
def parity(agent: Agent, page: str) -> None:
    for odd, number, even in re.findall(r"\{(\d+) button Odd\}\s(-?\d+)\s\{(\d+)", page):
        agent.do("click", ref=odd if int(number) % 2 else even)
    submit(agent)


@solves("find-greatest")
def greatest_card(agent: Agent, page: str) -> None:
    cards = controls_in(page, "clickable")
    numbers = [int(read(rf"\{{{card} \w+ (\d+)", agent.click(card))[1]) for card in cards]
    if max(numbers) != numbers[-1]:
        agent.click(cards[numbers.index(max(numbers))])
    submit(agent)


@solves("generate-number")
def generate_until_fitting(agent: Agent, page: str) -> None:
    wanted = instruction(page)

    def fits(number: int) -> bool:
        if bound := re.search(r"(less|greater) than (\d+)", wanted):
            return number < int(bound[2]) if bound[1] == "less" else number > int(bound[2])
        return number % 2 == ("odd" in wanted)

    for _ in range(200):
        agent.click("Generate")
        if fits(int(read(r"\n(\d+)\n", agent.look())[1])):
            break
    submit(agent)


@solves("buy-ticket")
def best_ticket(agent: Agent, page: str) -> None:
    offers = re.findall(r"(\d+)h (\d+)m\s\{(\d+) button Book for \$(\d+)", page)
    agent.do("click", ref=best_offer(offers, instruction(page)))


def best_offer(offers: list[tuple[str, str, str, str]], wanted: str) -> str:
    """Each offer is its hours, minutes, ref and price."""
    by_time = re.search("shortest|longest", wanted)
    ranked = sorted(offers, key=lambda o: int(o[0]) * 60 + int(o[1]) if by_time else int(o[3]))
    return ranked[-1 if re.search("longest|expensive", wanted) else 0][2]
