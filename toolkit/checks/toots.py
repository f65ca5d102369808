"""Turns the page's strings into text that the agent may read, and gives the call its verdict."""

from __future__ import annotations

from dataclasses import replace

from ..browser.screening import PageBlocked, Screened, as_words, host_of
from ..toots import WITHHELD_NOTE, strip_invisible
from ..untrusted import Untrusted
from .draft import Draft

_ORDER = ("clean", "sanitized", "blocked")


def screen(draft: Draft) -> None:
    turn, outcome = draft.turn, draft.outcome
    quotes = list(outcome.quotes)
    if outcome.failure and outcome.failure.detail:
        quotes.insert(0, ("", outcome.failure.detail))
    draft.quoted = [f"{label} {_text_of(draft, quote)}".lstrip() for label, quote in quotes]
    if isinstance(outcome.failure, PageBlocked):
        turn.screenings.append(outcome.failure.screening)
    if outcome.body is not None:
        draft.body = _text_of(draft, outcome.body, is_body=True)
    if page := outcome.heading:
        draft.body = "\n".join(filter(None, [f"{page.title} <{page.url}>".lstrip(), draft.body]))
        draft.result |= {"url": page.url, "title": page.title}
    if turn.screenings:
        worst = max(turn.screenings, key=lambda each: (_ORDER.index(each.verdict), each.risk))
        draft.result |= {"verdict": worst.verdict, "risk": round(worst.risk, 2)}
        if worst.commentary:
            draft.result |= {"commentary": worst.commentary, "severity": worst.severity}
        if worst.verdict == "sanitized":
            outcome.notes.append(worst.commentary)
        if any(f.category == "credential_form" for s in turn.screenings for f in s.findings):
            outcome.notes.append("Toots: a form here sends its password to another site.")


def _text_of(draft: Draft, text: Screened | Untrusted, *, is_body: bool = False) -> str:
    if isinstance(text, Screened):
        return text.text
    turn, host = draft.turn, host_of(draft.turn.url)
    if is_body:
        report = turn.rules.toots.screen_text(text.raw, host=host)
        if report.verdict == "blocked":
            draft.outcome.failure = PageBlocked(report)
        turn.screenings.append(report)
        return report.text
    screening = turn.rules.toots.screen([as_words(text.raw)], host=host)
    if screening.verdict == "clean":
        if not draft.outcome.failure and turn.call.action != "status":
            turn.screenings.append(screening)
        return strip_invisible(text.raw)
    turn.screenings.append(replace(screening, verdict="sanitized"))
    return WITHHELD_NOTE
