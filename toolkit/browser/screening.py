"""The one place where a page is screened and redacted. Every view of it starts from here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from ..errors import BrowserError
from ..toots import WITHHELD_NOTE, Screening, strip_invisible
from . import marks
from .reader import FrameReading, Hints, RawPage
from .rules import Rules

WITHHELD = "(withheld)"
_URL_CHARS = 300
_URL_PUNCTUATION = re.compile(r"[-_+/?&=#.]+")


class PageBlocked(BrowserError):
    def __init__(self, screening: Screening) -> None:
        message = f"Toots blocked this page; use another source. {screening.commentary}"
        super().__init__("page_blocked", message)
        self.screening = screening


@dataclass(frozen=True)
class Screened:
    """Page text that Toots and the redactor have passed."""

    text: str


@dataclass(frozen=True)
class ScreenedPage:
    """`lines` still carry marks. `touched` numbers those that lost something."""

    url: str
    title: str
    lines: Sequence[str]
    prefixes: Sequence[str]
    screening: Screening
    touched: frozenset[int] = frozenset()
    status: int = 0
    hints: Hints = field(default_factory=Hints)
    line_groups: Sequence[int] = ()
    groups: Sequence[tuple[str, int]] = ()
    source: FrameReading | None = field(default=None, repr=False)


def screen_page(raw: RawPage, rules: Rules) -> ScreenedPage:
    frames = [reading.facts for reading in raw.top.walk()]
    top = frames[0]
    hidden = [passage for facts in frames for passage in facts["unseen"]]
    page = screen_lines(raw.lines, top["url"], top["title"], rules, hidden=hidden)
    findings = list(page.screening.findings)
    for facts in frames:
        rules.gate.note_read(facts["url"] if facts["origin"] == "null" else facts["origin"])
        findings += rules.toots.analyse_scripts(
            facts["scripts"], page_url=facts["url"], password_form_actions=facts["passwordForms"]
        )
    return replace(
        page,
        prefixes=raw.prefixes,
        screening=replace(page.screening, findings=tuple(findings)),
        status=top["status"],
        hints=raw.hints,
        line_groups=raw.line_groups,
        groups=raw.groups,
        source=raw.top,
    )


def screen_document(
    passages: Sequence[str], url: str, title: str, rules: Rules, *, hidden: Sequence[str] = ()
) -> ScreenedPage:
    """Text that did not come through the reader, such as a PDF's. It may not bring marks along."""
    rules.gate.note_read(url)
    lines = ["".join(marks.UNMARKED.findall(passage)) for passage in passages]
    return screen_lines(lines, url, title, rules, hidden=hidden)


def screen_lines(
    lines: Sequence[str], url: str, title: str, rules: Rules, *, hidden: Sequence[str]
) -> ScreenedPage:
    """Raises PageBlocked if too little of the page can be trusted."""
    marked = marks.JOIN.join(lines)
    all_prose = marks.prose(marked)
    passages = all_prose.split(marks.JOIN) if lines else []
    worded = [number for number, passage in enumerate(passages) if passage]
    asides = list(dict.fromkeys([title, url, *marks.ASIDES.findall(marked)]))
    screening = rules.toots.screen(
        [passages[number] for number in worded],
        asides=[as_words(each) for each in asides],
        hidden=hidden,
        host=host_of(url),
    )
    if screening.verdict == "blocked":
        raise PageBlocked(screening)
    bad_lines = {worded[index] for index in screening.withheld if index < len(worded)}
    bad_asides = {asides[i - len(worded)] for i in screening.withheld if i >= len(worded)}

    # Most pages need none of the three steps, which one look at the whole text can tell.
    everything = "\n".join([all_prose.replace(marks.JOIN, "\n"), *asides])
    visible = strip_invisible(everything)
    kept = whole = lines if len(visible) == len(everything) else [_visible(each) for each in lines]
    if screening.withheld:
        kept = [
            _visible(_withheld(line) if number in bad_lines else _without_asides(line, bad_asides))
            for number, line in enumerate(lines)
        ]
    redact = rules.gate.redactor.redact
    if redact(visible) != visible:
        kept = [_redacted(line, rules) for line in kept]

    url = redact(strip_invisible(f"{origin_of(url)}/{WITHHELD}" if url in bad_asides else url))
    touched = () if kept is whole else (n for n, line in enumerate(kept) if line != whole[n])
    return ScreenedPage(
        url=url if len(url) <= _URL_CHARS else url[:_URL_CHARS] + "…",
        title=WITHHELD if title in bad_asides else redact(strip_invisible(title)),
        lines=kept,
        prefixes=[""] * len(kept),
        screening=screening,
        touched=frozenset(touched),
    )


def with_control(page: ScreenedPage, marked: str, rules: Rules) -> ScreenedPage | None:
    """`page` with one control read afresh. None if anything about it needs a whole reading."""
    fresh = screen_lines([marked], page.url, page.title, rules, hidden=())
    opening = marked[: marked.index(" ") + 1]
    number = next((n for n, line in enumerate(page.lines) if opening in line), None)
    if number is None or number in page.touched or fresh.screening.findings or fresh.touched:
        return None
    lines = list(page.lines)
    lines[number] = marks.CONTROLS.sub(
        lambda found: fresh.lines[0] if found[0].startswith(opening) else found[0], lines[number]
    )
    return replace(page, lines=lines)


def as_words(text: str) -> str:
    """A model reads the words in an address or a file name, so Toots has to see them as words."""
    if " " in text or len(text) < 24:
        return text
    return _URL_PUNCTUATION.sub(" ", unquote(text))


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _without_asides(line: str, bad: set[str]) -> str:
    note = f"{marks.ASIDE}{WITHHELD}{marks.ASIDE_END}"
    return marks.ASIDES.sub(lambda found: note if found[1] in bad else found[0], line)


def _withheld(line: str) -> str:
    """Fields and buttons keep their refs, so that a form stays usable. Links are the bait."""
    return " ".join([WITHHELD_NOTE, *_bare_controls(line, keep_links=False)])


def _bare_controls(line: str, *, keep_links: bool) -> list[str]:
    return [
        f"{marks.OPEN}{control.ref} {control.role}{marks.BODY}{marks.TAIL}{marks.CLOSE}"
        for control in marks.controls_in(line)
        if keep_links or control.role != "link"
    ]


def _visible(line: str) -> str:
    return marks.UNMARKED.sub(lambda found: strip_invisible(found[0]), line)


def _redacted(line: str, rules: Rules) -> str:
    redact = rules.gate.redactor.redact
    # The redactor lets marks stand between letters, so each stretch of text is handled alone.
    line = re.sub("(?<![^\x00\x02-\x07])[^\x00-\x07]+", lambda found: redact(found[0]), line)
    words = marks.prose(line)
    if (clean := redact(words)) == words:
        return line
    return " ".join([clean, *_bare_controls(line, keep_links=True)])  # it ran across a control
