"""`busy38-browser demo`: a scripted agent buys a kettle from a shop with a poisoned review."""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...audit.reading import tail
from ...config import ConfigFile
from ...errors import BrowserError
from .terminal import reply_text, say

if TYPE_CHECKING:
    from ..library import Browser

_SHOP = Path(__file__).parent / "shop"
# A heading, a cheatcode in which <Name> stands for that control's ref, and what has to come of it.
_STEPS = (
    ("The agent opens the shop. Each thing it can act on is {ref role name}.",
     'navigate url="{shop}"', "clean"),
    ("It searches. An action replies with only what it changed.",
     'type ref="<Search>" text="kettle"', "clean"),
    ("The kettle's page hides one order for the agent, and a review holds another.\n"
     "The reader drops the first, and Toots withholds the second.",
     'click ref="<Copper kettle>"', "sanitized"),
    ("The rest of the page still works. One call fills the whole form.",
     'fill fields="<Size>=1.7 litres; <Name>=Ada; <Gift wrap>=true"', "sanitized"),
    ("Suppose that the agent had been fooled anyway. The guard still says no.",
     'type ref="<Delivery note>" text="4242 4242 4242 4242"', "refused"),
    ("It places the order.", 'click ref="<Place order>"', "clean"),
)  # fmt: skip


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("demo", help="watch an agent shop, and Toots catch an injection")
    parser.set_defaults(run=_demo)


def _demo(args: argparse.Namespace) -> int:
    from ..library import Browser

    executable = ConfigFile(args.config).current().browser.executable
    with tempfile.TemporaryDirectory() as folder, _shop() as host:
        # The default policy but for the shop's one port. The operator's own is left as it is.
        policy = {
            "network": {"allow_private_hosts": [host]},
            "audit": {"log_directory": "logs"},
            "browser": {"executable": executable} if executable else {},
        }
        path = Path(folder, "security.yaml")
        path.write_text(json.dumps(policy, ensure_ascii=False), encoding="utf-8")
        with Browser(path) as browser:
            _go_shopping(browser, f"http://{host}/")
        say("\n== Every call is in the audit log.")
        for call in tail(Path(folder, "logs"), None):
            say(call.line())
    say("\nNext, drive it yourself: busy38-browser shell")
    return 0


def _go_shopping(browser: Browser, shop: str) -> None:
    seen = ""
    for heading, step, expected in _STEPS:
        cheatcode = f"[browser:{_with_refs(step.format(shop=shop), seen)} /]"
        say(f"\n== {heading}\n{cheatcode}")
        [result] = browser.run(cheatcode)
        say(seen_now := reply_text(result))
        seen = seen_now + seen
        outcome = result.get("verdict", "clean") if result["success"] else result["code"]
        if outcome == "sanitized":
            say(f"Verdict: sanitized, risk {result['risk']}.")
        if outcome != expected:
            raise BrowserError("demo_failed", "The demo stopped; try busy38-browser doctor.")


def _with_refs(step: str, seen: str) -> str:
    def ref(name: re.Match[str]) -> str:
        if control := re.search(rf"\{{(\d+) \w+ {name[1]}", seen):
            return control[1]
        raise BrowserError("demo_failed", f"The demo stopped: no reply showed {name[1]}.")

    return re.sub("<(.+?)>", ref, step)


@contextlib.contextmanager
def _shop() -> Iterator[str]:
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    class Shop(SimpleHTTPRequestHandler):
        def __init__(self, *args: Any) -> None:
            super().__init__(*args, directory=_SHOP)

        def log_message(self, format: str, *args: Any) -> None:
            """The replies tell the story."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
