"""The figures that need no peer on every page: start-up, memory, scaling and the other ways in."""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
from busy38_browser import BrowserGuard, BrowserPolicy, screen_text
from busy38_browser.audit import AuditLog, verify
from busy38_browser.config import AuditSettings
from contenders import McpClient, Ours
from harness import chromium

PROGRAMS = Path(sys.executable).parent
SESSIONS, CALLS, RECORDS = 16, 2000, 1_000_000
# Each runs in a new interpreter, which has what any host has already imported, and prints seconds.
PRELUDE = "import asyncio, logging, sys, time; "
LOAD = (
    "import types; sys.modules['core.cheatcodes.registry'] = types.SimpleNamespace("
    "register_namespace=lambda *a: None); t = time.perf_counter(); "
    "import busy38_browser; busy38_browser.Toolkit(); print(time.perf_counter() - t)"
)
OUR_START = (
    "t = time.perf_counter(); from busy38_browser import Browser; "
    "assert Browser().execute('navigate', url=sys.argv[1])['success']; "
    "print(time.perf_counter() - t)"
)
BARE_START = (
    "t = time.perf_counter(); from playwright.sync_api import sync_playwright; "
    "p = sync_playwright().start(); "
    "page = p.chromium.launch(executable_path=sys.argv[2]).new_page(); page.goto(sys.argv[1]); "
    "page.aria_snapshot(mode='ai'); print(time.perf_counter() - t); p.stop()"
)
MEMORY = f"""
from busy38_browser import Browser
browser, urls = Browser(), sys.argv[1:]
steps = [("navigate", {{}}), ("snapshot", {{}}), ("find", {{"text": "the"}}), ("scroll", {{}})]
for n in range({CALLS}):
    action, params = steps[n % 4]
    url = {{"url": urls[n // 4 % len(urls)]}} if action == "navigate" else {{}}
    assert browser.execute(action, **params, **url)["success"]
    if n + 1 in (500, 1000, {CALLS}):
        print(int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6)
"""


def milliseconds(work: Callable[[], object], times: int = 5) -> float:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        samples.append((time.perf_counter() - started) * 1000)
    return statistics.median(samples)


def fresh(code: str, *arguments: str) -> list[float]:
    command = [sys.executable, "-c", PRELUDE + code, *arguments]
    return [float(line) for line in subprocess.check_output(command, text=True).split()]


def start_up(url: str) -> None:
    load = statistics.median(fresh(LOAD)[0] for _ in range(7))
    print(f"Loading the plugin: {load * 1000:.0f} ms")
    pairs = [(fresh(OUR_START, url)[0], fresh(BARE_START, url, chromium())[0]) for _ in range(7)]
    ours, bare = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
    print(f"Cold start, imports included: {ours:.0f} ms, bare {bare:.0f}, ratio {ours / bare:.2f}")


def scaling(tool: Ours, folder: Path, origin: str) -> None:
    def first_visit(rows: int, visit: int) -> float:
        html = "".join(
            f"<li><a href=/{n}>Order {visit}-{rows}-{n}</a> <span>ships in {n} days</span>"
            f"<p>Kettle {visit}-{rows}-{n} is blue and holds two litres.</p>"
            for n in range(rows)
        )
        (folder / f"{rows}-{visit}.html").write_text(f"<!doctype html><ul>{html}</ul>")
        tool.navigate("about:blank")
        return milliseconds(lambda: tool.navigate(f"{origin}/{rows}-{visit}.html"), times=1)

    small, large = (statistics.median(first_visit(n, v) for v in range(5)) for n in (500, 5000))
    print(f"2,000 and 20,000 elements: {small:.0f} and {large:.0f} ms, ratio {large / small:.1f}")


def throughput(tool: Ours, urls: list[str]) -> None:
    def pages_a_second(sessions: int) -> float:
        def visit(number: int, these: list[str]) -> None:
            for url in these:
                tool.call("navigate", url=url, session=f"s{number}")

        work = urls * (4 * SESSIONS // len(urls) + 1)
        shares = [work[n::sessions] for n in range(sessions)]
        with ThreadPoolExecutor(sessions) as pool:
            list(pool.map(visit, range(sessions), [urls[:2]] * sessions))
            took = milliseconds(lambda: list(pool.map(visit, range(sessions), shares)), times=3)
        for number in range(sessions):
            tool.call("close", session=f"s{number}")
        return len(work) / took * 1000

    one, many = pages_a_second(1), pages_a_second(SESSIONS)
    print(f"Pages a second: {one:.1f} in 1 session, {many:.1f} in 16, ratio {many / one:.2f}")


def interfaces(tool: Ours, url: str, label: str) -> None:
    server = McpClient([str(PROGRAMS / "busy38-browser"), "mcp"])
    server.tool("navigate", url=url)
    tool.navigate(url)
    timings = {
        "snapshot": lambda: tool.call("snapshot"),
        "snapshot over MCP": lambda: server.tool("snapshot"),
        "find": lambda: tool.call("find", text="probe"),
        "evaluate": lambda: tool.call("evaluate", fn="document.links.length"),
        "safe-web fetch": lambda: subprocess.run(
            [PROGRAMS / "safe-web", "fetch", url], check=True, capture_output=True
        ),
    }
    print(f"{label}:", *(f"{name} {milliseconds(work):.0f} ms;" for name, work in timings.items()))
    server.close()


def without_a_browser(text: str) -> None:
    guard = BrowserGuard(BrowserPolicy())
    urls = [f"https://host{n}.example.com/a?q={n}" for n in range(10_000)]
    verdict = milliseconds(lambda: [guard.evaluate_url(url) for url in urls], times=1) / 10
    print(f"One guard verdict, on a new host: {verdict:.0f} µs")
    screen_text("Loads the model.")
    unseen = text.swapcase()  # the verdicts on the text itself are cached by now
    took = milliseconds(lambda: screen_text(unseen), times=1)
    print(f"screen_text: {took / len(unseen.encode()) * 100_000:.0f} ms a 100 KB")
    with tempfile.TemporaryDirectory() as folder:
        log = AuditLog(AuditSettings(Path(folder)))
        for n in range(RECORDS):
            log.write({"event": "intent", "call": n, "action": "navigate", "params": {"url": n}})
        log.close()
        print(f"audit verify, a million records: {milliseconds(lambda: verify(folder), 1):.0f} ms")


def measure(folder: Path, origin: str, names: list[str]) -> None:
    by_size = sorted(names, key=lambda name: pages.elements((folder / name).read_bytes()))
    urls = [f"{origin}/{name}" for name in by_size]
    typical = urls[len(urls) // 2]
    start_up(typical)
    tool = Ours()
    scaling(tool, folder, origin)
    throughput(tool, urls[1:-2:4])
    interfaces(tool, typical, "The median page")
    interfaces(tool, urls[-1], "The largest page")
    text = tool.snapshot()
    tool.close()
    without_a_browser(text)
    sizes = ", ".join(f"{size:.0f}" for size in fresh(MEMORY, *urls[:-2]))
    print(f"Our process after 500, 1,000 and 2,000 calls: {sizes} MB")
