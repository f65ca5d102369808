"""Works AdminLTE's advanced form, data table and mail composer by cheatcodes alone.

The pages name outside hosts, so run this where only loopback exists:

    python benchmarks/adminlte.py FOLDER_FROM_UNPACK_ADMINLTE
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from busy38_browser import Browser
from harness import policy_file
from scripted import Agent, Control, Stuck, controls_in, reporting_site

State = dict[str, Any]
_ATTACHMENT = "minutes.txt"
_LETTER = "The minutes are attached."
_REPORT_SECONDS = 5


def after(words: str, page: str, role: str = "") -> list[Control]:
    return controls_in(page[page.index(words) :], role)


def advanced_form(agent: Agent, page: str) -> State:
    single, _disabled, multiple, with_disabled_option = after("Minimal", page, "combobox")[:4]
    agent.do("select", ref=single, value="Texas")
    agent.do("select", ref=multiple, value="Alaska")
    agent.do("select", ref=multiple, value="Delaware")
    if agent.attempt("select", ref=with_disabled_option, value="California (disabled)")["success"]:
        raise Stuck("a disabled option was reported as chosen")
    agent.do("select", ref=with_disabled_option, value="Washington")
    agent.do("select", ref=after("Duallistbox", page, "select")[0], value="Tennessee")

    masked = ["31012027", "01/31/2027", "5550102030", "555-010-2030", "192.0.2.7"]
    fields = zip(after("Date masks:", page, "textbox"), masked, strict=False)
    agent.do("fill", fields="; ".join(f"{field}={text}" for field, text in fields))
    agent.type(after("Color picker:", page)[0], "#FF8800")
    agent.type(after("\nDate:", page)[0], "03/14/2027")
    dates = "03/01/2027 - 03/05/2027"
    agent.click(agent.the("Apply", among=agent.type(after("Date range:", page)[0], dates)))

    first, second, _, _, other_radio = after("iCheck", page)[:5]
    agent.do("fill", fields=f"{first}=false; {second}=true; {other_radio}=true")
    agent.click(agent.the("ON", among=page))
    email, password, onwards = after("Various information", page)[:3]
    agent.do("fill", fields=f"{email}=ada@example.com; {password}=correct horse")
    agent.click(onwards)
    return {
        "lists": ["Texas", "Alabama", ["Alaska", "Delaware"], "Washington"],
        "dual_list": ["Alabama", "Tennessee"],
        "masks": ["31/01/2027", "01/31/2027", "(555) 010-2030", "555-010-2030 ", "192.0.2.7"],
        "colour": "#FF8800",
        "date": "03/14/2027",
        "range": dates,
        "boxes": [False, True, False, False, True, False],
        "switches": [False, True],
        "login": ["ada@example.com", "correct horse"],
        "step": "#information-part",
    }


def data_table(agent: Agent, page: str) -> State:
    agent.click("Browser")
    agent.click("Browser")
    pager = agent.look().partition("Showing 1 to")[2]
    if "Showing 21 to 30 of 57" not in agent.click(agent.the("3", among=pager)):
        raise Stuck("the reply does not show the third page")
    found = agent.type(
        agent.the(role="searchbox", among=page[page.index("default features") :]), "Wii"
    )
    if "Opera for Wii" not in found:
        raise Stuck("the reply does not show the row that was searched for")
    agent.click(agent.the("CSS grade ✓", among=agent.click("Column visibility")))
    return {
        "plain": {"search": "", "order": [1, "desc"], "page": 2, "shown": [True] * 5},
        "full": {"search": "Wii", "order": [0, "asc"], "page": 0, "shown": [True] * 4 + [False]},
    }


def mail_composer(agent: Agent, page: str) -> State:
    to, subject, body = after("Compose New Message", page, "textbox")
    agent.do("fill", fields=f"{to}=ada@example.com; {subject}=Minutes; {body}={_LETTER}")
    agent.do("press", ref=body, key="Control+a")
    agent.click("Bold (CTRL+B)")
    agent.do("upload", ref=agent.the(role="file", among=page), path=_ATTACHMENT)
    agent.click("Send")
    return {
        "header": ["ada@example.com", "Minutes"],
        "text": _LETTER,
        "bold": _LETTER,
        "attached": _ATTACHMENT,
        "sent": True,
    }


TASKS: dict[str, Callable[[Agent, str], State]] = {
    "forms/advanced.html": advanced_form,
    "tables/data.html": data_table,
    "mailbox/compose.html": mail_composer,
}


def faults(agent: Agent, task: str, origin: str, next_report: Callable[[], State]) -> list[str]:
    """Each task returns the state it aimed for; the page itself says what it holds."""
    page = agent.do("navigate", url=f"{origin}/pages/{task}", max_chars=100_000)
    try:
        wanted = TASKS[task](agent, page)
    except (Stuck, LookupError, ValueError) as error:
        return [f"{type(error).__name__}: {error}"]
    finally:
        agent.do("navigate", url=f"{origin}/pages/")
        held = next_report()
    return [f"{k} is {held.get(k)!r}, not {v!r}" for k, v in wanted.items() if held.get(k) != v]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("adminlte", type=Path, help="the folder that unpack_adminlte.py made")
    parser.add_argument("--verbose", action="store_true", help="print each cheatcode and reply")
    options = parser.parse_args()
    if not (options.adminlte / "plugins").is_dir():
        parser.error(f"{options.adminlte} has no plugins folder; run unpack_adminlte.py first")
    site = reporting_site(options.adminlte, Path(__file__).with_name("adminlte_state.js"))
    failed = False
    with site as (origin, reports), policy_file() as policy, Browser(policy) as browser:
        uploads = policy.with_name("uploads")
        uploads.mkdir()
        (uploads / _ATTACHMENT).write_text("Nothing was decided.\n")
        policy.write_text(policy.read_text() + "  upload_folders: [uploads]\n")
        for task in TASKS:
            agent = Agent(browser, verbose=options.verbose)
            found = faults(agent, task, origin, lambda: reports.get(timeout=_REPORT_SECONDS))
            failed |= bool(found)
            verdict = "failed" if found else "done"
            print(f"{task:24}{verdict} in {agent.calls} cheatcodes", *found, sep="\n    ")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
