"""`busy38-browser screen`: what Toots makes of a file, and why."""

from __future__ import annotations

import argparse
import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from ...config import ConfigFile, Strictness
from ...errors import BrowserError
from ...toots import Report, Toots
from .terminal import FOUND, read_input, say

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_TEXT_SUFFIXES = (".txt", ".md", ".json", ".csv")
_HTML_TAG = re.compile(
    r"<(?:!doctype html|!--|(?:html|head|body|div|p|span|a|img|h[1-6]|script|table|ul)[\s>])", re.I
)


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("screen", help="explain what Toots finds in HTML or text")
    parser.add_argument("file", help="a file, or - for standard input")
    parser.add_argument("--format", choices=("html", "text"), help="default: by name and content")
    parser.add_argument(
        "--strictness", type=str.lower, choices=get_args(Strictness), help="default: the policy's"
    )
    parser.add_argument(
        "--json", action="store_true", help="the report, with the text left to read"
    )
    parser.set_defaults(run=_screen)


def _screen(args: argparse.Namespace) -> int:
    settings = ConfigFile(args.config).current().toots
    strictness = args.strictness or settings.strictness
    toots = Toots(replace(settings, enabled=True, strictness=strictness))
    text = _text_of(args.file)
    kind = args.format or _format_of(args.file, text)
    report = toots.screen_html(text) if kind == "html" else toots.screen_text(text)
    if args.json:
        fields = {key: value for key, value in asdict(report).items() if key != "withheld"}
        say(json.dumps(fields))
    else:
        _explain(report, f"{kind}, strictness {strictness}")
        if not settings.enabled:
            say("The policy switches Toots off, so an agent would read all of it.")
    return 0 if report.verdict == "clean" else FOUND


def _text_of(name: str) -> str:
    from bs4 import UnicodeDammit

    if not (content := read_input(name)):
        return ""
    text = UnicodeDammit(content, is_html=True, user_encodings=["utf-8"]).unicode_markup or ""
    # Calling a compressed document clean would be a false comfort.
    if "\0" in text or content.startswith(b"%PDF-"):
        message = "The input is neither HTML nor text; extract its text and screen that."
        raise BrowserError("bad_input", message)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _format_of(name: str, text: str) -> str:
    suffix = Path(name).suffix.lower()
    is_html = suffix in _HTML_SUFFIXES or (suffix not in _TEXT_SUFFIXES and _HTML_TAG.search(text))
    return "html" if is_html else "text"


def _explain(report: Report, method: str) -> None:
    say(f"{report.verdict}: risk {report.risk:.2f}, severity {report.severity} ({method})")
    for finding in report.findings:
        say(f"{finding.location}: {finding.category}, {finding.severity} ({finding.pattern})")
        say(f"  > {' '.join(finding.evidence.split())}")
    if report.commentary:
        say(report.commentary)
