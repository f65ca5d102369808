"""`busy38-browser`. Exit status: 0 done, 1 failed, 2 `screen` or `check` found something."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..errors import BrowserError, missing_dependency
from .commands.terminal import complain

_INTERRUPTED = 128 + signal.SIGINT


class _Parser(argparse.ArgumentParser):
    """Subcommands are made of this class too, so `--config` is accepted anywhere on the line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_argument(
            "--config", metavar="FILE", default=argparse.SUPPRESS, help="the security.yaml to use"
        )

    def error(self, message: str) -> NoReturn:
        """argparse would exit with 2, which scripts take for a finding."""
        complain(f"{self.prog}: {message}\nSee {self.prog} --help.")
        sys.exit(1)


def _parser() -> _Parser:
    # Imported here, so that a missing dependency is answered with its install command.
    from .commands import audit, check, demo, doctor, login, mcp, run, screen, shell

    parser = _Parser(
        prog="busy38-browser", description="A browser that AI agents can be trusted with."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (run, shell, doctor, demo, screen, check, login, mcp, audit):
        command.register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        parser = _parser()
        args = parser.parse_args(argv, argparse.Namespace(config=None))
        if args.config == "":  # an unset shell variable must not select the default policy
            parser.error("--config is empty; name a file")
        return int(args.run(args))
    except BrowserError as error:
        complain(error.message)
    except ModuleNotFoundError as error:
        complain(missing_dependency(error).message)
    except BrokenPipeError:  # Python flushes stdout again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1
