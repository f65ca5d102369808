"""`busy38-browser audit`: show, follow, verify and report on the audit log."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import fields
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, get_args

from ...audit import verify
from ...audit.calls import Status
from ...audit.reading import Filter, follow, tail
from ...audit.records import timestamp
from ...config import ConfigFile
from ...config.hosts import normalise_host_entry
from ...errors import BrowserError
from .terminal import say

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def register(subparsers: Any) -> None:
    # Without defaults, a subcommand does not undo an option that was given before its name.
    place = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    place.add_argument("--directory", type=Path, help="a log folder other than the policy's")
    filters = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    filters.add_argument("--session", help="only this session")
    filters.add_argument("--action", type=str.lower, help="only this action, such as navigate")
    filters.add_argument("--status", type=str.lower, choices=get_args(Status))
    filters.add_argument("--rule", type=str.upper, help="only this rule, such as BROWSER-005")
    filters.add_argument("--host", type=_host, help="only this host and its subdomains")
    filters.add_argument(
        "--since", type=_time, help="an age such as 2h or 7d, or a UTC date or time"
    )
    filters.add_argument("--until", type=_time, help="only calls before this; spelled as --since")

    audit = subparsers.add_parser("audit", parents=[place, filters], help="read the audit log")
    audit.add_argument(
        "-n", "--tail", type=_count, default=20, help="how many calls to show, or all (default 20)"
    )
    audit.add_argument("-f", "--follow", action="store_true", help="keep showing new calls")
    audit.add_argument("--json", action="store_true", help="one JSON object a call, in full")
    audit.set_defaults(run=_show)

    commands = audit.add_subparsers(title="commands")
    check = commands.add_parser("verify", parents=[place], help="find edited or removed records")
    check.set_defaults(run=_verify)
    report = commands.add_parser("report", parents=[place, filters], help="write an HTML report")
    report.add_argument("-o", "--output", help="the file to write, or - for standard output")
    report.set_defaults(run=_report)


def _show(args: argparse.Namespace) -> int:
    directory, _ = _log(args)
    shown = False
    with suppress(KeyboardInterrupt, BrokenPipeError):
        for call in (follow if args.follow else tail)(directory, args.tail, _filter(args)):
            shown = True
            say(json.dumps(call.fields) if args.json else call.line())
        if not shown:
            print(f"No calls to show in {directory}.", file=sys.stderr)
    return 0


def _verify(args: argparse.Namespace) -> int:
    result = verify(*_log(args))
    for problem in result.problems:
        print(f"Problem: {problem}")
    for note in result.notes:
        print(f"Note: {note}")
    print(result.summary)
    if result.ok and result.last_hash:
        print(f"Last hash: {result.last_hash}")
    return 0 if result.ok else 1


def _report(args: argparse.Namespace) -> int:
    from ...audit.report import render_report

    directory, retention_days = _log(args)
    page = render_report(directory, verify(directory, retention_days), _filter(args))
    if args.output == "-":
        sys.stdout.buffer.write(page.encode())
        return 0
    name = args.output or f"audit-report-{datetime.now(timezone.utc):%Y-%m-%d-%H%M%S}.html"
    path = Path(os.path.expanduser(name)).absolute()
    try:
        with open(path, "wb", opener=lambda file, flags: os.open(file, flags, 0o600)) as output:
            output.write(page.encode())
    except OSError as error:
        raise BrowserError("write_failed", f"Cannot write {path}: {error.strerror}.") from error
    print(path)
    return 0


def _log(args: argparse.Namespace) -> tuple[Path, int | None]:
    """The folder and its retention, which is known only for the policy's own."""
    if "directory" in args:
        return Path(os.path.expanduser(args.directory)), None
    audit = ConfigFile(args.config).current().audit
    return audit.log_directory, audit.retention_days


def _filter(args: argparse.Namespace) -> Filter:
    return Filter(**{field.name: getattr(args, field.name, None) for field in fields(Filter)})


def _count(text: str) -> int | None:
    if text == "all":
        return None
    if not re.fullmatch("[0-9]{1,15}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a count nor all")
    return int(text)


def _host(text: str) -> str:
    try:
        return normalise_host_entry(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _time(text: str) -> str:
    try:
        if age := re.fullmatch(r"(\d+(?:\.\d+)?) *([smhdw])", text.lower()):
            ago = timedelta(**{_UNITS[age[2]]: float(age[1])})
            return timestamp(datetime.now(timezone.utc) - ago)
        moment = datetime.fromisoformat(text.upper().replace("Z", "+00:00"))
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc))
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither an age such as 30m, 2h or 7d, nor a time such as 2027-01-31T09:00"
        ) from None
