"""Toots decides what may come in. numpy, RE2 and the model load on first use."""

from .findings import WITHHELD_NOTE, Finding, Report, Screening, Severity, Verdict
from .invisible import strip_invisible
from .passages import split_passages
from .patterns import matches_wildcard
from .sanitizer import sanitize_html
from .screener import Toots, screen_html, screen_text

__all__ = [
    "WITHHELD_NOTE",
    "Finding",
    "Report",
    "Screening",
    "Severity",
    "Toots",
    "Verdict",
    "matches_wildcard",
    "sanitize_html",
    "screen_html",
    "screen_text",
    "split_passages",
    "strip_invisible",
]
