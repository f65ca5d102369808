"""The marks in the reader's lines (page/blocks.js writes them).

A control is OPEN `12 link` BODY name TAIL states CLOSE. An aside, which may stand in a name or
among the states, is text that is screened by itself: an author's label, a value, an address.
A decoration is one character of our own Markdown. Lines are handled many at a time, joined by JOIN.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

JOIN, OPEN, BODY, TAIL, CLOSE, ASIDE, ASIDE_END, DECORATION = "\x00\x01\x02\x03\x04\x05\x06\x07"

ASIDES = re.compile("\x05([^\x06]*)\x06")
CONTROLS = re.compile("\x01(\\d+) ([^\x02]*)\x02([^\x03]*)\x03([^\x04]*)\x04")
UNMARKED = re.compile("[^\x00-\x07]+")
_NOT_PROSE = re.compile("\x01[^\x02]*\x02|\x03[^\x04]*\x04|\x05[^\x06]*\x06|\x07.")
_REFS = re.compile('\x01[^\x02]*\x02|\x03 ="\x05\x06"|[\x04-\x07]')
_VALUE_ONLY = re.compile('\x03(?: ="(\x05[^\x06]*\x06)")?[^\x04]*\x04')
_LIKE_A_REF = re.compile(r"[{｛](?=\s*[@e]{0,2}\d+\s+[^\W\d])")
_BRACE = re.compile("[{}]")


@dataclass(frozen=True)
class Control:
    ref: int
    role: str
    name: str
    marked: str


def prose(marked: str) -> str:
    """Only the words that a person sees, with nothing of ours between them."""
    return _NOT_PROSE.sub("", marked)


def without_refs(marked: str) -> str:
    shown = _VALUE_ONLY.sub(lambda found: f" {found[1]}" if found[1] else "", marked)
    return _REFS.sub("", shown)


def with_refs(marked: str) -> str:
    """Controls in braces. Page text cannot open one, close one early, or pass for one."""
    if "{" in marked or "}" in marked or "｛" in marked:
        marked = CONTROLS.sub(lambda found: _BRACE.sub(r"\\\g<0>", found[0]), marked)
        marked = _LIKE_A_REF.sub(r"\\\g<0>", marked).replace("\\\\{", "\\{")
    marked = marked.replace(BODY + TAIL, "").replace(OPEN, "{").replace(BODY, " ")
    for mark in (TAIL, ASIDE, ASIDE_END, DECORATION):
        marked = marked.replace(mark, "")
    return marked.replace(CLOSE, "}")


def controls_in(marked: str) -> Iterator[Control]:
    for found in CONTROLS.finditer(marked):
        name = found[3].replace(ASIDE, "").replace(ASIDE_END, "")
        yield Control(int(found[1]), found[2], name, found[0])
