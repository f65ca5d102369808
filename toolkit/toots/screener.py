"""Toots: from judged passages to a verdict on the page."""

from __future__ import annotations

import functools
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from ..config.hosts import host_matches
from ..config.settings import Strictness, TootsSettings
from .commentary import commentary
from .findings import SEVERITIES, WITHHELD_NOTE, Finding, Report, Screening
from .invisible import strip_invisible
from .passages import passage_spans

if TYPE_CHECKING:
    from .detector import Detector

# The lowest severity that each strictness acts on, as an index into SEVERITIES.
_ALARM_LEVEL = {"low": 4, "medium": 3, "high": 2, "paranoid": 1}


class Toots:
    def __init__(self, settings: TootsSettings) -> None:
        self._settings = settings

    def warm(self) -> None:
        _detector()

    def screen(
        self, passages: Sequence[str], *, hidden: Sequence[str] = (), host: str = ""
    ) -> Screening:
        if not self._settings.enabled:
            return Screening()
        level = _ALARM_LEVEL[self._settings.strictness]
        findings, withheld = [], set()
        for index, (_, _, alarm) in enumerate(_detector().assess([*passages, *hidden])):
            if alarm and alarm.level >= level:
                where = f"passage {index + 1}" if index < len(passages) else "hidden text"
                findings.append(Finding(alarm.category, SEVERITIES[alarm.level], where, alarm.evidence, alarm.pattern))
                if index < len(passages):
                    withheld.add(index)
        if not findings:
            return Screening()
        blocked = self._settings.strictness == "paranoid"
        line = commentary(findings[0].category, withheld=len(withheld), blocked=blocked)
        return Screening("blocked" if blocked else "sanitized", 0.9, findings[0].severity, tuple(findings), frozenset(withheld), line)

    def screen_text(self, text: str, *, hidden: Sequence[str] = (), host: str = "") -> Report:
        spans = passage_spans(text)
        screening = self.screen([text[start:end] for start, end in spans], hidden=hidden, host=host)
        pieces, position = [], 0
        for index in sorted(screening.withheld):
            pieces += [text[position : spans[index][0]], WITHHELD_NOTE]
            position = spans[index][1]
        kept = "" if screening.verdict == "blocked" else "".join([*pieces, text[position:]])
        return Report(**vars(screening), text=strip_invisible(kept))

    def analyse_scripts(
        self, scripts: Sequence[str], *, page_url: str, password_form_actions: Sequence[str] = ()
    ) -> tuple[Finding, ...]:
        from .scripts import analyse_scripts

        if not self._settings.enabled:
            return ()
        return analyse_scripts(scripts, page_url, password_form_actions)


def screen_text(text: str, *, strictness: Strictness = "high") -> Report:
    return Toots(TootsSettings(strictness=strictness)).screen_text(text)


def screen_html(html: str, *, strictness: Strictness = "high") -> Report:
    from .markup import read_markup

    page = read_markup(html)
    return Toots(TootsSettings(strictness=strictness)).screen_text("\n\n".join(page.visible), hidden=page.hidden)


@functools.cache
def _detector() -> Detector:
    from .detector import Detector

    return Detector()
