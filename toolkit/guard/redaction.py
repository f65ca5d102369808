"""Keeps secret values out of replies and logs, however a page echoes them."""

from __future__ import annotations

import base64
import codecs
from collections.abc import Iterable
from html.entities import codepoint2name
from typing import Any

from .data import mask_data

MASK = "(redacted)"

_REMEMBERED_VALUES = 32
_REMEMBERED_CHARS = 256
# Anything shorter turns up by chance in ordinary text and in encoded data.
_DISTINCTIVE_CHARS = 6
# What a page or our own Markdown may put between two letters.
_GAP = r"(?:[\x00-/:-@\[-`{-\x{bf}\x{2000}-\x{206f}\x{3000}\x{feff}]|%20){0,4}"


class Redactor:
    """Values are never forgotten by a config change: an open page may still show them."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: dict[str, str] = {}
        self._remembered: dict[str, str] = {}
        self._secret_search: Any = None
        self._remembered_search: Any = None
        for value in secrets:
            self.protect(value)

    def protect(self, value: str) -> None:
        """Add a configured secret."""
        value = value.strip()
        if value and value not in self._secrets:
            self._secrets[value] = _disguises(value)
            self._secret_search = _compile(self._secrets.values())

    def remember(self, value: str) -> None:
        """Add a password that the agent typed itself.

        Letter case counts here, or the password `password` would blank every sign-in form.
        """
        value = value.strip()[:_REMEMBERED_CHARS]
        if len(value) < _DISTINCTIVE_CHARS or value in self._remembered:
            return
        if len(self._remembered) >= _REMEMBERED_VALUES:
            del self._remembered[next(iter(self._remembered))]
        self._remembered[value] = "|".join([_spelled(value, gap=""), *_base64_forms(value)])
        self._remembered_search = None  # compiled on use, as a page may hand us many at once

    def holds_secret(self, text: str) -> bool:
        """Whether `text` holds a configured secret. The agent may retype its own passwords."""
        return bool(self._secret_search and self._secret_search.search(_encode(text)))

    def redact(self, text: str) -> str:
        if self._remembered and not self._remembered_search:
            self._remembered_search = _compile(self._remembered.values())
        for search in (self._secret_search, self._remembered_search):
            if search and search.search(encoded := _encode(text)):
                text = search.sub(MASK.encode(), encoded).decode(errors="replace")
        return text

    def redact_for_log(self, text: str) -> str:
        return mask_data(self.redact(text), MASK)


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _compile(patterns: Iterable[str]) -> Any:
    # RE2, because a page chooses the text and backtracking could be made to crawl.
    import re2

    options = re2.Options()
    options.longest_match = True  # one secret may begin with another
    options.log_errors = False  # its log lines quote the pattern
    options.max_mem = 64 << 20
    return re2.compile("|".join(patterns).encode(), options)


def _literal(text: str) -> str:
    return "".join(
        each if each.isascii() and each.isalnum() else rf"\x{{{ord(each):x}}}" for each in text
    )


def _disguises(value: str) -> str:
    raw = _encode(value)
    value = raw.decode()
    if len(value) < _DISTINCTIVE_CHARS:
        before, after = (
            r"\b" if end.isascii() and end.isalnum() else "" for end in (value[0], value[-1])
        )
        padded = _literal(base64.b64encode(raw).decode())
        return rf"{before}(?i:{_spelled(value, gap='')}){after}|\b{padded}"
    any_case = [
        _spelled(value, gap=_GAP),
        r"(?:[ :,-]|\\x|, ?0x| 0x)?".join(f"{byte:02x}" for byte in raw),
        "[ ,]{1,2}".join(str(ord(each)) for each in value),
        _literal(value[::-1]),
        _literal(codecs.encode(value, "rot13")),
        base64.b32encode(raw).decode().rstrip("="),
    ]
    return "|".join([f"(?i:{'|'.join(any_case)})", *_base64_forms(value)])


def _spelled(value: str, *, gap: str) -> str:
    """Each character as itself or escaped for a URL, HTML, JSON or Markdown, in any mix."""
    return gap.join(f"(?:{'|'.join(_character_forms(each))})" for each in _encode(value).decode())


def _character_forms(character: str) -> list[str]:
    point = ord(character)
    units = character.encode("utf-16-be").hex(" ", 2).split()
    forms = [
        _literal(character),
        "".join(f"%(?:25)?(?i:{byte:02x})" for byte in character.encode()),
        f"&#0*{point};",
        f"(?i:&#x0*{point:x};)",
        "".join(rf"\\u(?i:{unit})" for unit in units),
    ]
    if point in codepoint2name:
        forms.append(f"&{codepoint2name[point]};")
    if not character.isalnum():
        forms.append("[_-]")  # as in a file name
    if character.isspace():
        forms.append(r"\s+|\+|\\[nrt]|\xa0")
    elif not character.isalnum():
        # Defusing swaps some punctuation for a look-alike.
        forms += [rf"\\{_literal(character)}", r"[^\x00-\x7f]", "&apos;"]
    return forms


def _base64_forms(value: str) -> list[str]:
    """The value alone, and at each of the three offsets that it can have in a longer string."""
    raw = _encode(value)
    forms = [base64.b64encode(raw).decode().rstrip("=")]
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        forms.append(encoded[(offset * 4 + 2) // 3 : (offset + len(raw)) * 4 // 3])
    either_alphabet = str.maketrans({"+": r"(?:[+-]|%2[Bb])", "/": "(?:[/_]|%2[Ff])"})
    return [form.translate(either_alphabet) for form in forms]
