"""`busy38-browser shell`: drive the browser by hand, and read what an agent would."""

from __future__ import annotations

import argparse
import contextlib
import re
import shlex
import sys
from typing import Any

from ...cheatcodes import parse
from ...errors import BrowserError
from .terminal import complain, say, show_reply

_GREETING = "Type a cheatcode, or for short: navigate example.com, click 3, help. Ctrl-D leaves."


def register(subparsers: Any) -> None:
    subparsers.add_parser("shell", help="drive the browser by hand").set_defaults(run=_shell)


def as_cheatcode(line: str) -> str:
    """`click 3` and `type ref=3 text=Ada` in full. A lone value is the first parameter's."""
    from ...actions import ACTIONS

    name, _, rest = line.removeprefix("browser:").partition(" ")
    if not re.fullmatch(r"[\w-]+", name) or (name not in ACTIONS and parse(line)):
        return line
    rest = rest.strip()
    if name not in ACTIONS:
        rest = ""  # the reply names the nearest action
    elif rest and not re.match(r"\w+=", rest) and ACTIONS[name].params:
        if not re.search(r"^[\"']|\s\w+=", rest):
            rest = shlex.quote(rest)
        rest = f"{next(iter(ACTIONS[name].params))}={rest}"
    return f"[browser:{name} {rest} /]"


def _shell(args: argparse.Namespace) -> int:
    from ..library import Browser

    is_person, failed = sys.stdin.isatty(), False
    if is_person:
        with contextlib.suppress(ImportError):  # line editing, which Windows lacks
            import readline  # noqa: F401
        say(_GREETING)
    with Browser(args.config) as browser:
        while True:
            try:
                line = input("browser> " * is_person).lstrip("\ufeff").strip()
                if line in ("exit", "quit"):
                    break
                if not line or line.startswith("#"):
                    continue
                results = browser.run(as_cheatcode(line))
                for result in results:
                    show_reply(result)
                if not results:
                    complain("That line holds no action; try help.")
                failed |= not (results and results[-1]["success"])
            except EOFError:
                break
            except UnicodeDecodeError as error:
                message = f"The input is not {error.encoding} text; save it as that."
                raise BrowserError("bad_input", message) from None
            except KeyboardInterrupt:
                if not is_person:
                    raise
                complain("\nCancelled.")
    return int(failed and not is_person)
