"""A screened page as text, in each of the snapshot's formats."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from . import marks
from .reader import Hints
from .screening import Screened, ScreenedPage

_FURNITURE = frozenset({"navigation", "banner", "contentinfo"})
_SMALL_GROUPS = frozenset({"listitem", "document"})
_CONTEXT_CHARS = 70
_EXCERPT_CHARS = 160


def all_lines(page: ScreenedPage) -> Sequence[int]:
    return range(len(page.lines))


def markdown(page: ScreenedPage, numbers: Sequence[int]) -> Screened:
    return Screened(marks.with_refs(_joined(page, numbers)))


def prose(page: ScreenedPage, numbers: Sequence[int]) -> Screened:
    return Screened(marks.without_refs(_joined(page, numbers)))


def _joined(page: ScreenedPage, numbers: Sequence[int]) -> str:
    prefixes, lines = page.prefixes, page.lines
    return "\n".join([prefixes[number] + lines[number] for number in numbers])


def interactive(page: ScreenedPage, numbers: Sequence[int]) -> Screened:
    """Controls only. One that has a twin, or no name, is followed by the text around it."""
    found = [(n, control) for n in numbers for control in marks.controls_in(page.lines[n])]
    counts = Counter((control.role, control.name) for _, control in found)
    contexts = _contexts(page, counts) if found else []
    shown = []
    for number, control in found:
        is_ambiguous = not control.name or counts[control.role, control.name] > 1
        context = contexts[number] if is_ambiguous else ""
        shown.append(f"{control.marked} ({context})" if context else control.marked)
    return Screened(marks.with_refs("\n".join(shown)))


def _contexts(page: ScreenedPage, counts: Counter[tuple[str, str]]) -> list[str]:
    """For each line, the nearest words at or above it that do not repeat on the page."""

    def distinctive(line: str) -> str:
        kept = marks.CONTROLS.sub(lambda c: c[3] if counts[c[2], c[3]] == 1 else "", line)
        return " ".join(marks.prose(kept).replace("|", " ").split())

    words = [distinctive(line) for line in page.lines]
    repeats = Counter(words)
    contexts, heading, nearest = [], "", ""
    for prefix, line, text in zip(page.prefixes, page.lines, words, strict=True):
        if text and "#" in prefix:
            heading = nearest = text
        elif text and repeats[text] == 1 and (line.startswith("|") or "- " in prefix):
            heading, nearest = "", text
        elif text and repeats[text] == 1:
            nearest = f"{heading[:40]}: {text}" if heading else text
        contexts.append(nearest[:_CONTEXT_CHARS])
    return contexts


def tree(page: ScreenedPage, numbers: Sequence[int]) -> Screened:
    shown: list[str] = []
    previous: list[int] = []
    for number in numbers:
        if not (line := page.lines[number]):
            continue
        path = [group for group in _ancestry(page, number) if group][::-1]
        for depth, group in enumerate(path):
            if previous[depth : depth + 1] != [group]:
                shown.append(f"{'  ' * min(depth, 20)}- {page.groups[group][0]}:")
        previous = path
        level = page.prefixes[number].count("#")
        role = f"heading {level}: " if level else "row: " if line.startswith("| ") else "text: "
        role = "" if role == "text: " and not marks.CONTROLS.sub("", line).strip() else role
        indent = "  " * min(len(path), 20)
        shown.append(f"{indent}- {role}{line}".replace("\n", f"\n{indent}  "))
    return Screened(marks.with_refs("\n".join(shown)))


def _ancestry(page: ScreenedPage, number: int) -> Iterator[int]:
    group = page.line_groups[number] if page.line_groups else -1
    while group >= 0:
        yield group
        group = page.groups[group][1]


def without_furniture(page: ScreenedPage, numbers: Sequence[int]) -> list[int]:
    furniture = {-1: False}
    for index, (role, parent) in enumerate(page.groups):
        furniture[index] = role in _FURNITURE or (furniture[parent] and role != "dialog")
    return [n for n in numbers if not (page.line_groups and furniture[page.line_groups[n]])]


def line_of(page: ScreenedPage, ref: int) -> int | None:
    mark = f"{marks.OPEN}{ref} "
    return next((number for number, line in enumerate(page.lines) if mark in line), None)


def part_around(page: ScreenedPage, number: int) -> Sequence[int]:
    """The form, table, list or section that holds a line; failing that, its heading's section."""
    part = next((g for g in _ancestry(page, number) if page.groups[g][0] not in _SMALL_GROUPS), 0)
    if part and page.groups[part][0] != "main":
        return [n for n in all_lines(page) if part in _ancestry(page, n)]
    headings = [n for n, prefix in enumerate(page.prefixes) if "#" in prefix]
    start = max((n for n in headings if n <= number), default=0)
    return range(start, min((n for n in headings if n > number), default=len(page.lines)))


def comparable(text: str) -> str:
    """Text as the agent may have read it: any case or spacing, its brackets defused or not."""
    for defused, real in (
        ("⟦", "["),
        ("⟧", "]"),
        ("［", "["),
        ("］", "]"),
        ("\\{", "{"),
        ("\\}", "}"),
    ):
        text = text.replace(defused, real)
    return " ".join(text.casefold().split())


def matching_lines(page: ScreenedPage, text: str) -> list[int]:
    sought = comparable(text)
    marked = marks.JOIN.join(page.lines)
    versions = [
        comparable(version).split(marks.JOIN)
        for version in (marks.prose(marked), marks.with_refs(marked))
    ]
    # Matching the names of roles would find every link for the word "link".
    named = comparable(re.sub("\x01[^\x02]*\x02|[\x03-\x07]", "", marked)).split(marks.JOIN)
    versions = [versions[0], named, *(versions[1:] if "{" in sought else ())]
    return [n for n in all_lines(page) if any(sought in version[n] for version in versions)]


def passages(page: ScreenedPage, numbers: Sequence[int], text: str) -> Screened:
    """Matching lines. A heading or label with no ref of its own brings the controls after it."""
    shown: dict[int, str] = {}
    for number in numbers:
        shown[number] = _excerpt(page.prefixes[number] + page.lines[number], text)
        if marks.OPEN in page.lines[number]:
            continue
        for after in range(number + 1, min(number + 4, len(page.lines))):
            if "#" in page.prefixes[after]:
                break
            if controls := [control.marked for control in marks.controls_in(page.lines[after])]:
                shown.setdefault(after, " ".join(controls[:4]))
                break
    return Screened(marks.with_refs("\n".join(shown[number] for number in sorted(shown))))


def _excerpt(line: str, text: str) -> str:
    at = line.casefold().find(text.casefold())
    if len(line) <= 4 * _EXCERPT_CHARS or at < 0 or marks.OPEN in line:
        return line
    start, end = max(0, at - _EXCERPT_CHARS), at + len(text) + _EXCERPT_CHARS
    return f"{'…' * (start > 0)}{line[start:end]}{'…' * (end < len(line))}"


def hint_notes(hints: Hints) -> list[str]:
    notes = []
    refs = f" (refs {', '.join(map(str, hints.cover_refs))})" if hints.cover_refs else ""
    if hints.modal:
        notes.append("The page is covered by a dialog or overlay; dismiss it to see the rest.")
    elif hints.covered:
        notes.append(f"A banner{refs} covers some text; dismiss it to see that.")
    if hints.fades_in:
        notes.append("Some text is not showing yet; scroll down to reveal it.")
    if hints.scroll_locked and not hints.modal:
        notes.append("The page goes on but has locked scrolling; dismiss any banner first.")
    if hints.unread_frames:
        notes.append(
            f"{hints.unread_frames} frames were not read: too busy, or past limits.frames."
        )
    return notes


def shows(page: ScreenedPage, text: str) -> bool:
    """Also across lines, since a sentence may be laid out in several boxes."""
    flowing = comparable(marks.prose(" ".join(page.lines)))
    return comparable(text) in flowing or bool(matching_lines(page, text))
