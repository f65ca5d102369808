"""`busy38-browser run`: one agent turn."""

from __future__ import annotations

import argparse
import io
import json
import sys
from typing import Any

from ...cheatcodes import parse
from ...errors import BrowserError
from .terminal import complain, read_input, say, show_reply


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("run", help="run cheatcodes from arguments or standard input")
    parser.add_argument("text", nargs="*", help="cheatcodes, with or without prose round them")
    parser.add_argument("--json", action="store_true", help="one JSON object a reply")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from ..library import Browser

    if args.text and args.text != ["-"]:
        text = " ".join(args.text)
    else:
        text = "" if not args.text and sys.stdin.isatty() else _standard_input()
    if not (count := len(parse(text))):
        raise BrowserError(
            "bad_input",
            "No cheatcode was given. Each is browser:ACTION and its parameters, in square "
            "brackets; `busy38-browser shell` has help.",
        )
    with Browser(args.config) as browser:
        results = browser.run(text)
    for result in results:
        if args.json:
            say(json.dumps(result))
        else:
            show_reply(result)
    if count > len(results):
        complain(f"Stopped at cheatcode {len(results)} of {count}; the rest did not run.")
    return 0 if results[-1]["success"] else 1


def _standard_input() -> str:
    """A guessed encoding would type the wrong text into a page, so only Unicode is read."""
    content = read_input("-")
    try:
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"Line {line} of the input is not UTF-8; save it as UTF-8."
        raise BrowserError("bad_input", message) from None
