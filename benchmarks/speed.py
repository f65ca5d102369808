"""Times us, bare Playwright and Playwright MCP in turn, page by page, on the same Chromium.

Saved pages name outside hosts, so run this where only loopback exists.
"""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import budgets
import pages
import tokens
from contenders import Bare, Ours, PlaywrightMcp
from harness import policy_file, serving

Tool = Ours | Bare | PlaywrightMcp
# work -> tool -> page -> figure
Figures = dict[str, dict[str, dict[str, float]]]
REPEATS = 3
WORK = ("navigate", "snapshot", "click", "type", "screenshot", "tokens")
# Lets the last tool's browser finish drawing, so that it does not take time from the next.
PAUSE = 0.15
# A peer that waits out its own timeout on a page would flatter us, so the page is left out.
STALL = 20_000


class PeerStalled(Exception):
    pass


def timed(work: Callable[[], str]) -> tuple[float, str]:
    time.sleep(PAUSE)
    started = time.perf_counter()
    text = work()
    return (time.perf_counter() - started) * 1000, text


def measure(tool: Tool, url: str, count: Callable[[str], int]) -> dict[str, float]:
    """The page is new when `navigate` is timed, and has changed before each snapshot."""
    navigate, page = timed(lambda: tool.navigate(url))
    if navigate > STALL and tool.name != "ours":
        raise PeerStalled
    field, button = tool.ref(page, "textbox", pages.FIELD), tool.ref(page, "button", pages.BUTTON)
    samples = defaultdict(list)
    for n in range(REPEATS):
        took, reply = timed(lambda: tool.click(button))
        if f"Pressed {n + 1}" not in reply:
            raise RuntimeError(f"{tool.name} did not report the click")
        samples["click"].append(took)
        samples["type"].append(timed(lambda n=n: tool.type(field, f"kettle {n}"))[0])
        samples["snapshot"].append(timed(tool.snapshot)[0])
        samples["screenshot"].append(timed(tool.screenshot)[0])
    tool.navigate("about:blank")
    medians = {work: statistics.median(times) for work, times in samples.items()}
    return {"navigate": navigate, "tokens": count(page), **medians}


def ten_steps(tool: Tool, origin: str) -> str:
    """Look round AdminLTE and write a mail, with each tool's default replies."""
    replies = [tool.navigate(f"{origin}/adminlte/pages/mailbox/mailbox.html", whole=False)]

    def act(role: str, name: str, text: str | None = None) -> None:
        for page in reversed(replies):
            try:
                ref = tool.ref(page, role, name)
                break
            except TypeError:
                continue
        replies.append(tool.click(ref) if text is None else tool.type(ref, text))

    act("textbox", "Search Mail", "kettle")
    act("link", "Alexander Pierce")
    replies.append(tool.navigate(f"{origin}/adminlte/pages/mailbox/compose.html", whole=False))
    act("textbox", "To:", "pat@example.test")
    act("textbox", "Subject:", "Kettles")
    act("button", "Draft")
    act("button", "Send")
    act("link", "Back to Inbox")
    act("link", "Widgets")
    return "\n".join(replies)


def report(figures: Figures, names: list[str], title: str) -> None:
    print(f"\n{title}: {len(names)} pages, geometric means in ms or tokens")
    print("| Work | Ours | Bare | MCP | Bare / ours | MCP / ours | Worst page, against bare |")
    print("|---|---|---|---|---|---|---|")
    for work in WORK:
        by_tool = figures[work]
        ours, bare, mcp = (
            statistics.geometric_mean(by_tool[tool][name] for name in names)
            for tool in ("ours", "bare", "mcp")
        )
        ratios = {name: by_tool["bare"][name] / by_tool["ours"][name] for name in names}
        worst = min(ratios, key=ratios.__getitem__)
        print(
            f"| {work} | {ours:.1f} | {bare:.1f} | {mcp:.1f} | {bare / ours:.2f} "
            f"| {mcp / ours:.2f} | {ratios[worst]:.2f} {worst} |"
        )


def compare(folder: Path, origin: str, names: list[str], args: argparse.Namespace) -> None:
    count = tokens.counter(args.node_modules)
    figures: Figures = defaultdict(lambda: defaultdict(dict))
    tuning, held_out = names[::2], [] if args.only == "tuning-half" else names[1::2]
    tools: list[Tool] = [Ours(), Bare(), PlaywrightMcp(args.node_modules)]
    for tool in tools:
        tool.navigate(f"{origin}/adminlte/starter.html")
    for number, name in enumerate([*tuning, *held_out]):
        try:
            for tool in [*tools[number % 3 :], *tools[: number % 3]]:
                for work, figure in measure(tool, f"{origin}/{name}", count).items():
                    figures[work][tool.name][name] = figure
        except PeerStalled:
            print(name, "is left out: a peer stalled on it")
            (tuning if name in tuning else held_out).remove(name)
            continue
        row = (f"{w} {'/'.join(f'{figures[w][t.name][name]:.0f}' for t in tools)}" for w in WORK)
        print(name, pages.elements((folder / name).read_bytes()), *row, flush=True)
    report(figures, tuning, "Tuned on")
    if held_out:
        report(figures, held_out, "Held out")
        report(figures, tuning + held_out, "All")
    ours, theirs = (count(ten_steps(tool, origin)) for tool in tools[::2])
    print(f"\nTokens over a ten-step task: {ours}, MCP {theirs}, ratio {ours / theirs:.2f}")
    for tool in tools:
        tool.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saved_pages", type=Path)
    parser.add_argument("adminlte", type=Path, help="made by unpack_adminlte.py")
    parser.add_argument("node_modules", type=Path, help="with @playwright/mcp and js-tiktoken")
    parser.add_argument("--only", choices=("tuning-half", "peers", "budgets"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, policy_file() as policy:
        os.environ["BUSY38_BROWSER_CONFIG"] = str(policy)
        folder = Path(temporary)
        names = pages.prepare(args.saved_pages, args.adminlte, folder)
        with serving(folder) as origin:
            if args.only != "budgets":
                compare(folder, origin, names, args)
            if args.only in (None, "budgets"):
                budgets.measure(folder, origin, names)


if __name__ == "__main__":
    main()
