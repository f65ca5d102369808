"""Finds `[browser:action key="value" /]` in an agent's prose.

Values are quoted as in a POSIX shell, with nothing expanded. Nothing malformed is repaired: a guess
could run a call that the agent did not write. The scan only moves forward, so its time is linear.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

MAX_CHEATCODE_CHARS = 200_000

_NAME = r"[A-Za-z_][A-Za-z0-9_-]{0,63}"
_DOUBLE_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SINGLE_QUOTED = r"'[^']*'"

_OURS = re.compile(r"\[browser:|\[ *(?i:browser):(?=[A-Za-z])")
# Other plugins' tags are found only so that what they quote can be stepped over.
_OPENING = re.compile(rf"(?P<ours>{_OURS.pattern})|\[{_NAME}(?::{_NAME}(?=\s)|(?=\s+{_NAME}=))")
_OUR_BODY = re.compile(rf"""(?:[^][\\"']+|\\.|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})*""", re.DOTALL)
# What looks like another's tag may be prose, where an apostrophe opens no quote.
_OTHER_BODY = re.compile(
    rf"""(?:[^][\\"']+|\\.|(?<=\w)'|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})*""", re.DOTALL
)
_WORD = re.compile(rf"""(?:[^\s\\"']+|\\[^\n]|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})+""", re.DOTALL)
_QUOTING = re.compile(rf"\\.|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}", re.DOTALL)
_ATTRIBUTE = re.compile(rf"({_NAME})=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Cheatcode:
    action: str
    params: dict[str, str]


@dataclass(frozen=True)
class Malformed:
    """`reason` holds no value, which may be a secret, and no square bracket."""

    reason: str


def parse(text: str) -> list[Cheatcode | Malformed]:
    """The `browser:` cheatcodes in order. One whose end cannot be found is the last."""
    found: list[Cheatcode | Malformed] = []
    position = 0
    while opening := _OPENING.search(text, position):
        limit = opening.start() + MAX_CHEATCODE_CHARS
        body = (_OUR_BODY if opening["ours"] else _OTHER_BODY).match(text, opening.end(), limit)
        assert body is not None  # Both patterns match the empty string.
        position = body.end()
        stop = text[position : position + 1] if position < limit else ""
        if stop not in ("[", "]"):
            if opening["ours"] or _OURS.search(text, opening.end()):
                found.append(_unfinished(stop, too_long=len(text) > limit))
            break
        if stop == "[" and (opening["ours"] or _OURS.search(body[0])):
            reason = "A cheatcode is not closed before the next opening bracket"
            found.append(Malformed(f"{reason}; close it, and quote any value that holds one."))
        elif opening["ours"]:
            found.append(_read(opening[0], body[0]))
    return found


def _unfinished(stop: str, *, too_long: bool) -> Malformed:
    if too_long:
        return Malformed(
            f"A cheatcode does not end within the limit of {MAX_CHEATCODE_CHARS:,} characters; "
            "check its quotes, or send less at a time."
        )
    if stop in ("'", '"'):
        return Malformed(f"A cheatcode has an unclosed {stop} quote; close it or escape it.")
    return Malformed("A cheatcode is not closed; end it with a slash and a closing bracket.")


def _read(opening: str, body: str) -> Cheatcode | Malformed:
    words = _WORD.findall(body)
    if words[-1:] == ["/"]:
        words.pop()
    elif body.endswith("/") and not _is_escaped_slash(body):
        words[-1] = words[-1][:-1]
    named = words and re.fullmatch(_NAME, words[0]) and body.startswith(words[0])
    if opening != "[browser:" or not named:
        return Malformed("A cheatcode starts with browser:ACTION, in lower case with no spaces.")
    action, *attributes = words
    params: dict[str, str] = {}
    for word in attributes:
        attribute = _ATTRIBUTE.fullmatch(word)
        if attribute is None:
            return Malformed(
                f'browser:{action} has a value with no name; write each as key="value", with no '
                "space round the equals sign and a backslash before any quote inside."
            )
        key, value = attribute.groups()
        if key in params:
            return Malformed(f"browser:{action} gives {key} twice; keep one.")
        # A shell would take these two slips as part of the value, and the wrong text be typed.
        if value.startswith(("“", "”", "‘", "„")):
            return Malformed(f"browser:{action} has curly quotes round {key}; use straight ones.")
        if value.endswith(('",', "',")):
            return Malformed(f"browser:{action} has a comma after {key}; use only a space.")
        params[key] = _QUOTING.sub(_unquote, value)
    return Cheatcode(action, params)


def _is_escaped_slash(body: str) -> bool:
    before = body[:-1]
    return (len(before) - len(before.rstrip("\\"))) % 2 == 1


def _unquote(match: re.Match[str]) -> str:
    piece = match[0]
    if piece[0] == "\\":
        return piece[1]
    return re.sub(r'\\(["\\])', r"\1", piece[1:-1]) if piece[0] == '"' else piece[1:-1]
