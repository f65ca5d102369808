"""The screened page as elements: for `format=html`, and for the copy that `evaluate` runs on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from ..toots import Screening, strip_invisible
from . import marks
from .reader import FrameReading
from .rules import Rules
from .screening import WITHHELD, Screened, ScreenedPage, as_words, host_of

Step = list[Any]
_VOID = frozenset({"br", "hr", "img", "input", "wbr", "col"})
_OUR_OWN = ("data-ref",)
_SHORT_ADDRESS = re.compile(r"[^?#\s%]{1,80}(?=[?#]|$)")
_SHORTEST_SENTENCE = 16


def screened_steps(
    page: ScreenedPage, rules: Rules, lines: Sequence[int]
) -> tuple[list[Step], Screening]:
    """The steps of page/tree.js without what the page lost, and with their attributes screened."""
    assert page.source
    steps = list(_steps(page, page.source))
    if len(lines) < len(page.lines):
        steps = _only(steps, set(lines))
    steps = [step[:2] for step in steps]
    values: dict[str, None] = {}  # in the page's order, so that the verdict is repeatable
    for step in steps:
        if step and step[0] == "#value":
            values[step[1]] = None
        elif step and isinstance(step[1], dict):
            values |= dict.fromkeys(step[1].values())
    sentences = [value for value in values if len(value) >= _SHORTEST_SENTENCE]
    asides = [as_words(each) for each in sentences]
    screening = rules.toots.screen([], asides=asides, host=host_of(page.url))
    blocked = screening.verdict == "blocked"
    bad = set(sentences if blocked else (sentences[index] for index in screening.withheld))
    redact = rules.gate.redactor.redact
    safe = {value: WITHHELD if value in bad else redact(strip_invisible(value)) for value in values}
    for step in steps:
        if step and step[0] == "#value":
            step[:] = ["#text", safe[step[1]]]
        elif step and isinstance(step[1], dict):
            step[1] = {k: v if k in _OUR_OWN else safe[v] for k, v in step[1].items()}
    return steps, screening


def _steps(page: ScreenedPage, reading: FrameReading) -> Iterator[Step]:
    numbers = reading.line_numbers
    replaced: set[int] = set()
    for step in reading.facts["tree"]:
        if not step or step[0] == "#value":
            yield step
        elif step[0] == "#frame":
            if child := reading.children.get(step[1]):
                yield from _steps(page, child)
        elif step[0] == "#text":
            lines = numbers[step[2] : step[3] + 1] if step[2] >= 0 else []
            if page.touched.isdisjoint(lines):
                yield ["#text", strip_invisible(step[1]), *lines[:1]]
            elif fresh := [number for number in lines if number not in replaced]:
                # A secret or an injection may be spread over many nodes, so they all give way.
                replaced.update(fresh)
                yield ["#text", "\n".join(marks.prose(page.lines[n]) for n in fresh), fresh[0]]
        else:
            tag, attributes, line = step
            lines = numbers[line : line + 1] if line >= 0 else []
            if not page.touched.isdisjoint(lines):
                attributes.pop("href", None)
            yield ["div" if tag in ("iframe", "frame") else tag, attributes, *lines]


def _only(steps: list[Step], lines: set[int]) -> list[Step]:
    """The elements that hold something from these lines. A step's third part is its line."""
    kept: list[Step] = []
    opened: list[int] = []
    wanted_up_to = -1
    for step in steps:
        if len(step) == 3 and step[2] in lines:
            wanted_up_to = len(kept)
        elif len(step) == 3 and step[0] == "#text":
            continue
        if step and step[0] not in ("#text", "#value"):
            opened.append(len(kept))
        elif not step and (start := opened.pop()) > wanted_up_to and kept[start][0] != "option":
            del kept[start:]
            continue
        kept.append(step)
    return kept


def as_html(steps: list[Step], *, urls: bool) -> Screened:
    """Not yet cut down to the operator's allow-list: the sanitizer hook does that."""
    pieces: list[str] = []
    closers: list[str] = []
    preformatted = 0
    for step in steps:
        if not step:
            pieces.append(closers.pop())
            preformatted -= pieces[-1] in ("</pre>", "</textarea>")
        elif step[0] == "#text":
            text = step[1] if preformatted else re.sub(r"\s+", " ", step[1])
            pieces.append(escape(text, quote=False))
        elif step[0] in ("#shadow", "html", "body"):
            closers.append("")
        else:
            tag = step[0]
            shown = "".join(
                f' {name}="{escape(value)}"' for name, value in _attributes(step[1], urls=urls)
            )
            pieces.append(f"<{tag}{shown}>")
            closers.append("" if tag in _VOID else f"</{tag}>")
            preformatted += tag in ("pre", "textarea")
    return Screened("".join(pieces).strip())


def _attributes(attributes: dict[str, str], *, urls: bool) -> Iterator[tuple[str, str]]:
    for name, value in attributes.items():
        if urls or name not in ("href", "src"):
            yield name, value
        elif short := _SHORT_ADDRESS.match(value):  # a person does not see an address either
            yield name, short[0]
