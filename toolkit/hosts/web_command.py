"""Runs what `safe-web` was asked, and delivers the reports."""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import BrowserError
from .commands.terminal import complain, say
from .library import Browser
from .web_report import BLOCKED, Report, report_on

# The pipeline is imported while the browser's driver starts.
if TYPE_CHECKING:
    from ..actions.web import CommandCall
    from ..pipeline import Pipeline

_AT_ONCE = 8
_CLEAR_LINE = "\r\x1b[K"


def run(args: argparse.Namespace) -> int:
    output = None if args.output in (None, "-") else Path(args.output).expanduser()
    if output and (output.is_dir() or not output.parent.is_dir()):
        cause = "it is a folder" if output.is_dir() else "its folder does not exist"
        raise BrowserError("file_error", f"Cannot write {output}: {cause}.")
    with Browser(args.config) as browser:
        reports = browser.wait(_gather(browser, args))
    for line in (line for report in reports for line in report.remarks):
        complain(line)
    status = max(report.exit_status for report in reports)
    has_content = any(report.text is not None for report in reports)
    text = _as_json(reports) if args.json else _as_markdown(reports)
    if output and has_content and status != BLOCKED:
        _write(output, f"{text}\n")
    elif args.json or (text and not output):
        say(text)
    return status


def _calls(args: argparse.Namespace) -> list[CommandCall]:
    from ..actions.web import CommandCall

    if args.command == "search":
        asked = [{"query": " ".join(args.words), "count": args.count}]
    else:
        asked = [{"url": url, "links": args.links, "render": args.render} for url in args.words]
    return [
        CommandCall(
            args.command,
            {**params, "timeout": args.timeout},
            blocks_from="medium" if args.strict else "high",
        )
        for params in asked
    ]


async def _gather(browser: Browser, args: argparse.Namespace) -> list[Report]:
    pipeline = await browser.pipeline(starts_browser=args.command == "fetch")
    calls, done = _calls(args), 0

    async def one(call: CommandCall, room: asyncio.Semaphore) -> Report:
        nonlocal done
        async with room:
            result = await pipeline.execute(call)
        done += 1
        _progress(f"{args.command}: {done} of {len(calls)} done")
        return report_on(call, result, pipeline.rulebook.redactor)

    try:
        _progress(f"{args.command}: 0 of {len(calls)} done")
        room = asyncio.Semaphore(_most_at_once(pipeline))
        return await asyncio.gather(*(one(call, room) for call in calls))
    finally:
        _progress("")


def _most_at_once(pipeline: Pipeline) -> int:
    try:
        return min(_AT_ONCE, pipeline.rulebook.current().settings.limits.sessions)
    except BrowserError:  # each call will report it
        return 1


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)


def _as_json(reports: list[Report]) -> str:
    fields = [report.fields for report in reports]
    return json.dumps(fields[0] if len(fields) == 1 else fields, indent=2)


def _as_markdown(reports: list[Report]) -> str:
    if len(reports) == 1:
        return reports[0].text or ""
    shown = [report for report in reports if report.text is not None]
    return "\n\n---\n\n".join(f"Source: <{each.source}>\n\n{each.text}" for each in shown)


def _write(path: Path, text: str) -> None:
    """A file that is there already is replaced whole or not at all."""
    content = text.encode(errors="replace")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(content)
            return
        real = path.resolve()
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".safe-web-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            if real.exists():
                shutil.copymode(real, draft)
            os.replace(draft, real)
    except OSError as error:
        raise BrowserError("file_error", f"Cannot write {path}: {error.strerror}.") from None
