"""`safe-web`. Exit status: 0 clean, 1 error, 2 a threat was detected and its content blocked."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence

from .. import __version__
from .commands.entry import Parser, exit_status, file_name

_EXIT_STATUS = "exit status: 0 clean, 1 error, 2 threat detected and content blocked"


def _duration(text: str) -> str:
    return f"{text}s" if re.fullmatch(r"[0-9.]+", text) else text


def _parser() -> Parser:
    parser = Parser(
        prog="safe-web",
        description="Read and search the web, screened for prompt injection.",
        epilog=_EXIT_STATUS,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    fetch = commands.add_parser("fetch", help="print pages as Markdown", epilog=_EXIT_STATUS)
    fetch.add_argument("words", metavar="URL", nargs="+", help="a page, text, JSON, feed or PDF")
    fetch.add_argument("-l", "--links", action="store_true", help="keep links' addresses")
    fetch.add_argument("-r", "--render", action="store_true", help="run the page's scripts")
    search = commands.add_parser("search", help="ask Brave or SearXNG", epilog=_EXIT_STATUS)
    search.add_argument("words", metavar="QUERY", nargs="+", help="what to search for")
    search.add_argument("-n", "--count", metavar="N", help="results, up to 200; default: 10")
    for command in (fetch, search):
        add = command.add_argument
        add("-j", "--json", action="store_true", help="print JSON")
        add("-s", "--strict", action="store_true", help="block medium severity too")
        add("-t", "--timeout", metavar="SECONDS", type=_duration, default="30", help="default: 30")
        add("-o", "--output", metavar="FILE", type=file_name, help="write to this file")
    return parser


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    # argparse leaves over the addresses that follow an option.
    args, rest = parser.parse_known_args(argv, argparse.Namespace(config=None))
    if unknown := [word for word in rest if word.startswith("-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    args.words += rest
    return args


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _run(argv), "safe-web: ")


def _run(argv: Sequence[str] | None) -> int:
    args = _arguments(argv)
    from .web_command import run

    return run(args)
