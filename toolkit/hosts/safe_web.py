"""`safe-web`. Exit status: 0 clean, 1 error, 2 a threat was detected and its content blocked."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..errors import BrowserError, missing_dependency
from .commands.terminal import complain

_EXIT_STATUS = "exit status: 0 clean, 1 error, 2 threat detected and content blocked"
_INTERRUPTED = 128 + signal.SIGINT


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """argparse would exit with 2, which scripts take for a threat."""
        complain(f"{self.prog}: {message}\nSee {self.prog} --help.")
        sys.exit(1)


def _file(name: str) -> str:
    """An unset shell variable must not select the default."""
    if not name:
        raise argparse.ArgumentTypeError("is empty; name a file")
    return name


def _duration(text: str) -> str:
    return f"{text}s" if re.fullmatch(r"[0-9.]+", text) else text


def _parser() -> _Parser:
    config = _Parser(add_help=False)
    config.add_argument(
        "--config", metavar="FILE", type=_file, default=argparse.SUPPRESS, help="the policy to use"
    )
    common = _Parser(add_help=False, parents=[config])
    common.add_argument("-j", "--json", action="store_true", help="print JSON")
    common.add_argument("-s", "--strict", action="store_true", help="block medium severity too")
    common.add_argument(
        "-t", "--timeout", metavar="SECONDS", type=_duration, default="30", help="default: 30"
    )
    common.add_argument("-o", "--output", metavar="FILE", type=_file, help="write to this file")

    parser = _Parser(
        prog="safe-web",
        description="Read and search the web, screened for prompt injection.",
        epilog=_EXIT_STATUS,
        parents=[config],
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    fetch = commands.add_parser(
        "fetch", parents=[common], help="print pages as Markdown", epilog=_EXIT_STATUS
    )
    fetch.add_argument("words", metavar="URL", nargs="+", help="a page, text, JSON, feed or PDF")
    fetch.add_argument("-l", "--links", action="store_true", help="keep links' addresses")
    fetch.add_argument("-r", "--render", action="store_true", help="run the page's scripts")
    search = commands.add_parser(
        "search", parents=[common], help="search with Brave or SearXNG", epilog=_EXIT_STATUS
    )
    search.add_argument("words", metavar="QUERY", nargs="+", help="what to search for")
    search.add_argument("-n", "--count", metavar="N", help="results, up to 200; default: 10")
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
    args = _arguments(argv)
    try:
        from .web_command import run

        return run(args)
    except BrowserError as error:
        complain(f"safe-web: {error.message}")
    except ModuleNotFoundError as error:
        complain(f"safe-web: {missing_dependency(error).message}")
    except BrokenPipeError:  # Python flushes stdout again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1
