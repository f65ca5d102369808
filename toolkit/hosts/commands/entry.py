"""What the two programs share: how they parse a command line, and how they end."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from ...errors import BrowserError, missing_dependency
from .terminal import complain

_INTERRUPTED = 128 + signal.SIGINT


class Parser(argparse.ArgumentParser):
    """Subcommands are made of this class too, so `--config` is accepted anywhere on the line.

    It has no default, which a subcommand would write over a given value: parse into
    `Namespace(config=None)`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_argument(
            "--config",
            metavar="FILE",
            type=file_name,
            default=argparse.SUPPRESS,
            help="the security.yaml to use",
        )

    def error(self, message: str) -> NoReturn:
        """argparse would exit with 2, which scripts take for a finding."""
        complain(f"{self.prog}: {message}\nSee {self.prog} --help.")
        sys.exit(1)


def file_name(name: str) -> str:
    """An unset shell variable must not select the default."""
    if not name:
        raise argparse.ArgumentTypeError("is empty; name a file")
    return name


def exit_status(command: Callable[[], int], prefix: str = "") -> int:
    """Import dependencies inside `command`, so that a missing one gets its install command."""
    try:
        return command()
    except BrowserError as error:
        complain(prefix + error.message)
    except ModuleNotFoundError as error:  # which `complain` may need too
        print(prefix + missing_dependency(error).message, file=sys.stderr)
    except BrokenPipeError:  # Python flushes stdout again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1
