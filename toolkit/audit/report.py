"""One self-contained HTML page about the log.

Pages choose much of the text shown. `_tag` escapes every string that it did not make, nothing
becomes a link, and the template's content security policy allows no script and no request.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from html import escape
from pathlib import Path
from string import Template
from typing import get_args

from .calls import Call, Status, as_text, printable
from .reading import EVERYTHING, Filter, newest_first
from .summary import MAX_ROWS, Summary, Tally
from .verification import Verification

_MAX_TEXT = 600
_MAX_FINDINGS = 20
_MAX_BARS = 96
_STEPS = {1: "minute", 5: "5 minutes", 15: "15 minutes", 60: "hour", 360: "6 hours", 1440: "day"}


class _Html(str):
    """Markup of our own."""


def render_report(directory: Path, chain: Verification, wanted: Filter = EVERYTHING) -> str:
    summary = Summary()
    for call in newest_first(directory, wanted):
        summary.add(call)
    filters = [f"{name} {value}" for name, value in vars(wanted).items() if value is not None]
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        scope=_tag("p", " · ".join([str(directory), *filters]), css="quiet"),
        chain=_chain(chain),
        totals=_totals(summary.statuses),
        chart=_chart(summary.minutes),
        withheld=_withheld(summary),
        refusals=_tallies(
            summary.rules,
            ("Rule", "Calls refused", "Connections blocked", "Noted, not refused", "Latest"),
            ("refused", "connection", "noted"),
        ),
        sites=_tallies(
            summary.sites,
            ("Host", "Clean calls", "Sanitized", "Blocked", "Latest (UTC)"),
            ("ok", "sanitized", "blocked"),
        ),
        calls=_calls(summary),
    )


def _tag(name: str, *children: object, css: str = "", **attributes: str) -> _Html:
    pairs = {"class": css, **attributes}
    opening = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items() if value)
    inner = "".join(
        child if isinstance(child, _Html) else escape(printable(as_text(child), _MAX_TEXT))
        for child in children
    )
    return _Html(f"<{name}{opening}>{inner}</{name}>")


def _table(
    css: str, headings: Sequence[str], rows: Sequence[Iterable[object]], total: int
) -> _Html:
    if not rows:
        return _tag("p", "None.", css="quiet")
    head = _tag("tr", *(_tag("th", heading) for heading in headings))
    body = (_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows)
    return _tag("div", _shown(len(rows), total), _tag("table", head, *body, css=css), css="scroll")


def _shown(shown: int, total: int) -> str:
    if shown == total:
        return ""
    return _tag("p", f"Showing {shown:,} of {total:,}; the log has the rest.", css="quiet")


def _badge(status: Status) -> _Html:
    return _tag("span", status, css=f"badge {status}")


def _chain(chain: Verification) -> _Html:
    findings = _tag("ul", *(_tag("li", finding) for finding in chain.problems + chain.notes))
    last = _tag("div", f"Last hash: {chain.last_hash}", css="quiet") if chain.last_hash else ""
    state = "ok" if chain.ok else "blocked"
    return _tag("div", _tag("b", chain.summary), findings, last, css=f"card {state}", id="chain")


def _totals(statuses: Counter[Status]) -> _Html:
    tiles = (_tag("div", _tag("b", f"{statuses[s]:,}"), _badge(s)) for s in get_args(Status))
    return _tag("div", *tiles, css="totals")


def _chart(minutes: Mapping[str, Counter[Status]]) -> str:
    times = {}
    for minute, counts in minutes.items():
        with suppress(ValueError):
            times[(datetime.fromisoformat(minute) - datetime.min) // timedelta(minutes=1)] = counts
    if not times:
        return ""
    span = max(times) - min(times)
    days = span // (1440 * _MAX_BARS) + 1
    step = next((step for step in _STEPS if span < step * _MAX_BARS), days * 1440)
    bars: defaultdict[int, Counter[Status]] = defaultdict(Counter)
    for time, counts in times.items():
        bars[time // step].update(counts)
    peak = max(bar.total() for bar in bars.values())

    def label(time: int) -> str:
        return f"{datetime.min + timedelta(minutes=time):%Y-%m-%d %H:%M}"

    def column(index: int) -> _Html:
        counts = [(s, bars[index][s]) for s in get_args(Status) if bars[index][s]]
        parts = (_tag("i", css=s, style=f"height:{100 * n / peak:.1f}%") for s, n in counts)
        title = ", ".join([label(index * step), *(f"{n} {s}" for s, n in counts)])
        return _tag("div", *parts, title=title)

    scale = f"calls per {_STEPS.get(step, f'{days} days')}, at most {peak:,}"
    axis = (_tag("span", text) for text in (label(min(times)), scale, label(max(times))))
    columns = map(column, range(min(bars), max(bars) + 1))
    return _tag("div", *columns, css="chart") + _tag("div", *axis, css="axis quiet")


def _tallies(tallies: Mapping[str, Tally], headings: Sequence[str], kinds: Sequence[str]) -> _Html:
    busiest = sorted(tallies.items(), key=lambda item: -item[1].counts.total())[:MAX_ROWS]
    rows = [(name, *(f"{t.counts[kind]:,}" for kind in kinds), t.latest) for name, t in busiest]
    return _table("tallies", headings, rows, len(tallies))


def _withheld(summary: Summary) -> _Html:
    if not summary.flagged:
        return _tag("p", "Nothing.", css="quiet")
    shown = _shown(len(summary.flagged), summary.flagged_total)
    return _tag("div", shown, *map(_case, summary.flagged))


def _case(call: Call) -> _Html:
    findings = call.entries("findings")
    keys = ("severity", "category", "location", "evidence")
    rows = [[finding.get(key) for key in keys] for finding in findings[:_MAX_FINDINGS]]
    facts = (f"{key} {call.text(key)}" for key in ("session", "action", "risk") if call.text(key))
    return _tag(
        "div",
        _tag("div", _badge(call.status), " ", _tag("b", call.url)),
        _tag("div", " · ".join([call.text("time"), *facts]), css="quiet"),
        _tag("blockquote", call.text("commentary")),
        _table("findings", [key.title() for key in keys], rows, len(findings)) if rows else "",
        css=f"card {call.status}",
    )


def _calls(summary: Summary) -> _Html:
    rows = [
        (
            call.text("time"),
            call.text("session"),
            call.text("action"),
            _badge(call.status),
            call.text("duration_ms"),
            _tag(
                "div",
                _tag("div", call.text("url")),
                _tag("code", call.fields.get("params") or ""),
                _tag("div", " ".join([*call.rules, call.text("code"), call.text("error")])),
            ),
        )
        for call in summary.recent
    ]
    headings = ("Time (UTC)", "Session", "Action", "Result", "ms", "Details")
    return _table("calls", headings, rows, summary.statuses.total())
