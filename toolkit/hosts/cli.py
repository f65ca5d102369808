"""`busy38-browser`. Exit status: 0 done, 1 failed, 2 `screen` or `check` found something."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from .. import __version__
from .commands.entry import Parser, exit_status


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _run(argv))


def _run(argv: Sequence[str] | None) -> int:
    from .commands import audit, check, demo, doctor, login, mcp, run, screen, shell

    parser = Parser(
        prog="busy38-browser", description="A browser that AI agents can be trusted with."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (run, shell, doctor, demo, screen, check, login, mcp, audit):
        command.register(subparsers)
    args = parser.parse_args(argv, argparse.Namespace(config=None))
    return int(args.run(args))
