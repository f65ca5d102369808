"""Tasks in small imitations of real applications."""

from __future__ import annotations

import re

from scripted import Agent, Control, controls_in

from .registry import instruction, ordinal, quoted, read, solves, submit


def controls_after(pattern: str, page: str) -> list[Control]:
    return controls_in(page[read(pattern, page).end() :])


@solves(
    "email-inbox", "email-inbox-delete", "email-inbox-forward", "email-inbox-important",
    "email-inbox-noscroll", "email-inbox-reply", "email-inbox-star-reply",
)  # fmt: skip
def mail(agent: Agent, page: str) -> None:
    wanted = instruction(page)
    sender = read(r"email by (\S+)", wanted)[1]
    row = read(rf"\{{(\d+) clickable\}}\n{sender}\n", page)
    if icon := re.search("(trash|star) icon", wanted):
        agent.click(agent.the(icon[1], among=page[row.end() :]))
        return
    agent.do("click", ref=row[1])
    recipient = re.search(r"forward that email to (\w+)", wanted)
    agent.click("Forward" if recipient else "Reply")
    agent.type(agent.the(role="textbox"), recipient[1] if recipient else quoted(page)[0])
    agent.click(next(control for control in agent.all() if "send" in control.name))


@solves("social-media")
def one_post(agent: Agent, page: str) -> None:
    user, action = read(r"user (@\w+)", page)[1], quoted(page)[0].lower()
    buttons = {c.name: c for c in controls_after(rf"{user} \d+h ago", page)[:4]}
    if action in buttons:
        agent.click(buttons[action])
        return
    menu = controls_in(agent.click(buttons["more"]))
    agent.click(next(entry for entry in menu if entry.name.lower().startswith(action)))


@solves("social-media-all", "social-media-some")
def several_posts(agent: Agent, page: str) -> None:
    amount, user = read(r"on (\w+) posts? by (@\w+)", page).groups()
    posts = page.split(f" {user}\n")[1:]
    for post in posts if amount == "all" else posts[: int(amount)]:
        agent.click(agent.the(quoted(page)[0].lower(), among=post))
    submit(agent)


@solves("search-engine")
def search_result(agent: Agent, page: str) -> None:
    agent.type(agent.the(role="textbox", among=page), quoted(page)[0])
    agent.click("Search")
    results_page, place = divmod(ordinal("search result", page), 3)
    if results_page:
        agent.click(str(results_page + 1), "link")
    agent.click(agent.all("link")[place])


@solves("phone-book")
def contact(agent: Agent, page: str) -> None:
    name, detail = read(r"Find (\S+) in .* their (\w+)", page).groups()
    while f"## {name}\n" not in page:
        agent.click(">")
        page = agent.look()
    agent.click(controls_after(f"{detail.title()}:", page)[0])
