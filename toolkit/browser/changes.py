"""What differs between two readings of one page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from . import marks, views
from .screening import Screened, ScreenedPage

_LISTED_REMOVALS = 5
_REMOVAL_CHARS = 80
_LISTED_RETURNS = 10
_LONG_LINE = 300


@dataclass(frozen=True)
class Changes:
    shown: Screened
    notes: list[str]
    nothing: bool


def compare(before: ScreenedPage, after: ScreenedPage, uncovered: ScreenedPage | None) -> Changes:
    """`uncovered` is the page before a dialog hid it: what comes back need not be sent again."""
    added, removed = _difference(before.lines, after.lines)
    notes = []
    if uncovered and before.hints.modal and not after.hints.modal:
        fresh, lost = _difference(uncovered.lines, after.lines)
        if len(added) - len(fresh) > _LISTED_RETURNS:
            notes.append("The page is uncovered, with the same refs as before.")
            added, removed, before = fresh, lost, uncovered
    old_controls = {c.marked for n in removed for c in marks.controls_in(before.lines[n])}
    old_prose = {marks.prose(before.lines[n]) for n in removed}
    pieces = [_changed_part(after, n, old_controls, old_prose) for n in added]
    new_refs = {c.ref for n in added for c in marks.controls_in(after.lines[n])}
    gone = [n for n in removed if not _was_rewritten(before, n, after, added, new_refs)]
    if after.hints.modal and not before.hints.modal:
        gone = []  # they are only covered
    if len(gone) > _LISTED_REMOVALS:
        notes.append(f"{len(gone)} lines are gone.")
    else:
        for number in gone:
            text = " ".join(marks.without_refs(before.lines[number]).split())
            pieces.append(f"(gone) {text[:_REMOVAL_CHARS]}{'…' * (len(text) > _REMOVAL_CHARS)}")
    if after.hints != before.hints:
        known = views.hint_notes(before.hints)
        notes += [note for note in views.hint_notes(after.hints) if note not in known]
    return Changes(Screened(marks.with_refs("\n".join(pieces))), notes, not (pieces or notes))


def _difference(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """Numbers of the added and the removed lines, in linear time. A reordering adds them all."""
    start, shortest = 0, min(len(old), len(new))
    while start < shortest and old[start] == new[start]:
        start += 1
    tail = 0
    while tail < shortest - start and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_range, new_range = range(start, len(old) - tail), range(start, len(new) - tail)
    added, new_kept = _unmatched(new, new_range, Counter(old[n] for n in old_range))
    removed, old_kept = _unmatched(old, old_range, Counter(new[n] for n in new_range))
    moved = [n for n, m in zip(new_kept, old_kept, strict=True) if new[n] != old[m]]
    if moved and _is_reordered([old[m] for m in old_kept], [new[n] for n in new_kept]):
        added = sorted({*added, *(n for n in new_kept if moved[0] <= n <= moved[-1])})
    return added, removed


def _unmatched(
    lines: Sequence[str], numbers: range, others: Counter[str]
) -> tuple[list[int], list[int]]:
    unmatched: list[int] = []
    matched: list[int] = []
    for number in numbers:
        if line := lines[number]:
            others[line] -= 1
            (matched if others[line] >= 0 else unmatched).append(number)
    return unmatched, matched


def _is_reordered(old: list[str], new: list[str]) -> bool:
    """Judged by the lines that occur once, since equal lines can be paired in any order."""
    counts = Counter(old)
    return [line for line in old if counts[line] == 1] != [
        line for line in new if counts[line] == 1
    ]


def _changed_part(page: ScreenedPage, number: int, controls: set[str], prose: set[str]) -> str:
    line = page.lines[number]
    if len(line) > _LONG_LINE and marks.prose(line) in prose:
        changed = [c.marked for c in marks.controls_in(line) if c.marked not in controls]
        if changed:
            return " ".join(changed)
    return page.prefixes[number] + line


def _was_rewritten(
    before: ScreenedPage, number: int, after: ScreenedPage, added: list[int], new_refs: set[int]
) -> bool:
    refs = {control.ref for control in marks.controls_in(before.lines[number])}
    if refs:
        return refs <= new_refs
    return len(before.lines) == len(after.lines) and number in added
