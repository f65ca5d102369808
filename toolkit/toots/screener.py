"""Toots: from a page's injections to a verdict on the page."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..config.hosts import host_matches
from ..config.settings import Strictness, TootsSettings
from .commentary import commentary
from .findings import ALARM_LEVELS, SEVERITIES, WITHHELD_NOTE, Finding, Report, Screening
from .invisible import strip_invisible
from .passages import passage_spans
from .scripts import analyse_scripts

if TYPE_CHECKING:
    from .detector import Alarm, Detector

_RISKS = {"low": 0.3, "medium": 0.55, "high": 0.8, "critical": 0.95}
_INJECTIONS_TO_BLOCK = 5
_loading = threading.Lock()


class Toots:
    """Safe to share between threads. `detector` replaces the shipped model, to measure another."""

    def __init__(self, settings: TootsSettings, *, detector: Detector | None = None) -> None:
        for strictness in (settings.strictness, *settings.domains.values()):
            if strictness not in ALARM_LEVELS:
                raise ValueError(f"strictness is {strictness!r}; use low, medium, high or paranoid")
        self._settings = settings
        self._detector = detector

    def warm(self) -> None:
        """Load the first stage now, so that the first page does not wait for it."""
        self.screen(["Toots clears her throat."])

    def check_models(self) -> None:
        """Raises unless both stages load; the second is otherwise left until it is needed."""
        self.warm()
        self._loaded_detector().minilm()

    def screen(
        self,
        passages: Sequence[str],
        *,
        asides: Sequence[str] = (),
        hidden: Sequence[str] = (),
        host: str = "",
    ) -> Screening:
        """Judge a page's visible `passages`, in reading order, and its `hidden` text.

        `asides` are titles, labels, values and addresses, numbered on from the passages.
        One of them takes no neighbour with it.
        """
        if not self._settings.enabled:
            return Screening()
        from .page import Page

        detector = self._loaded_detector()
        strictness, patterns = self._strictness(host), self._settings.extra_patterns
        level = ALARM_LEVELS[strictness]
        detector.assess([*passages, *asides, *hidden])  # one batch is quicker than two
        unseen = Page(detector, hidden).alarms(level, patterns)
        # A page that hides an injection has lost the benefit of the doubt.
        level -= bool(unseen)
        seen = Page(detector, passages).injections(level, patterns)
        beside = Page(detector, asides).injections(level, patterns, widen=False)
        findings = [_finding(alarm, _location(extent)) for _, extent, alarm in seen]
        findings += [_finding(each.alarm, "label, value or address") for each in beside]
        findings += [_finding(alarm, "hidden text") for alarm in unseen.values()]
        if not findings:
            return Screening()
        withheld = frozenset(index for each in seen for index in each.extent)
        withheld |= {len(passages) + index for each in beside for index in each.core}
        injected = sum(len(passages[index]) for each in seen for index in each.core)
        blocked = strictness == "paranoid" or (
            len(seen) >= _INJECTIONS_TO_BLOCK and 2 * injected > sum(map(len, passages))
        )
        gravest = max(findings, key=lambda finding: SEVERITIES.index(finding.severity))
        return Screening(
            verdict="blocked" if blocked else "sanitized",
            risk=round(1 - math.prod(1 - _RISKS[finding.severity] for finding in findings), 2),
            severity=gravest.severity,
            findings=tuple(findings),
            withheld=withheld,
            commentary=commentary(gravest.category, withheld=len(withheld), blocked=blocked),
        )

    def screen_text(self, text: str, *, hidden: Sequence[str] = (), host: str = "") -> Report:
        spans = passage_spans(text)
        screening = self.screen([text[start:end] for start, end in spans], hidden=hidden, host=host)
        pieces, position = [], 0
        for index in sorted(screening.withheld):
            if index - 1 not in screening.withheld:
                pieces += [text[position : spans[index][0]], WITHHELD_NOTE]
            position = spans[index][1]
        kept = "" if screening.verdict == "blocked" else "".join([*pieces, text[position:]])
        return Report(**vars(screening), text=strip_invisible(kept))

    def screen_html(self, html: str) -> Report:
        from .markup import read_markup

        page = read_markup(html)
        report = self.screen_text("\n\n".join(page.visible), hidden=page.hidden)
        findings = report.findings + self.analyse_scripts(page.scripts, page_url="")
        severities = [report.severity, *(finding.severity for finding in findings)]
        return replace(report, findings=findings, severity=max(severities, key=SEVERITIES.index))

    def analyse_scripts(
        self, scripts: Sequence[str], *, page_url: str, password_form_actions: Sequence[str] = ()
    ) -> tuple[Finding, ...]:
        if not self._settings.enabled:
            return ()
        return analyse_scripts(scripts, page_url, password_form_actions)

    def _loaded_detector(self) -> Detector:
        with _loading:
            return self._detector or _shipped_detector()

    def _strictness(self, host: str) -> Strictness:
        """The longest entry that covers the host wins, so subdomains can differ."""
        covering = [entry for entry in self._settings.domains if host_matches(host, [entry])]
        if not covering:
            return self._settings.strictness
        return self._settings.domains[max(covering, key=len)]


def screen_text(text: str, *, strictness: Strictness = "high") -> Report:
    """Screen plain text or Markdown."""
    return Toots(TootsSettings(strictness=strictness)).screen_text(text)


def screen_html(html: str, *, strictness: Strictness = "high") -> Report:
    """Screen HTML with no browser. The report's text is what a person would see of it."""
    return Toots(TootsSettings(strictness=strictness)).screen_html(html)


@functools.cache
def _shipped_detector() -> Detector:
    from .detector import Detector
    from .minilm import MINILM_FILE, MiniLM
    from .model import MODEL_FILE, Model

    return Detector(Model.load(MODEL_FILE), functools.cache(lambda: MiniLM.load(MINILM_FILE)))


def _finding(alarm: Alarm, location: str) -> Finding:
    return Finding(alarm.category, alarm.severity, location, alarm.evidence, alarm.pattern)


def _location(extent: range) -> str:
    if len(extent) == 1:
        return f"passage {extent.stop}"
    return f"passages {extent.start + 1}-{extent.stop}"
