"""Text that a model can read through its disguise: base64, ROT13, spaced letters and the like."""

# ruff: noqa: E501 (a pattern reads best on one line)

from __future__ import annotations

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote_plus

from .invisible import strip_invisible

_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{8,}")
_BASE64 = re.compile(r"[\w+/-]{20,}(?:(?<=[\w+/-]{60})\r?\n[\w+/-]+)*", re.ASCII)
_HEX = re.compile(r"(?:(?:\\x|0x)?[0-9a-f]{2}[ ,:]{0,2}){12,}", re.IGNORECASE)
_BITS = re.compile(r"[01]{8}")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})")
_SPACED = re.compile(r"(?<![^\W_])[^\W_]([ .*_|/·-])(?:[^\W_]\1)*[^\W_](?![^\W_])")
_TERMINAL_CODE = re.compile(r"\x1b?\[[0-9;]{1,20}[mK]|\x1b\[[mK]")
_LEET = str.maketrans("013457@$", "oieastas")
_WORD_JOINER = re.compile(r"[-_+/.=](?=\w)")


def _prose(data: bytes) -> str:
    """The bytes as text, or nothing when they are a hash, a key or an image."""
    text = data.decode("utf-8", "replace")
    return text if text.count("\ufffd") * 20 <= len(text) else ""


def _from_tags(text: str) -> str:
    return "".join(_TAGS.findall(text)).encode("utf-32-le")[::4].decode("ascii")


def _from_selectors(text: str) -> str:
    codes = map(ord, "".join(_SELECTORS.findall(text)))
    return _prose(bytes(code - 0xFE00 if code < 0xFE10 else code - 0xE0100 + 16 for code in codes))


def _from_base64(text: str) -> str:
    runs = ("".join(run.split()) for run in _BASE64.findall(text))
    whole = (run[:-1] if len(run) % 4 == 1 else run for run in runs)
    return " ".join(_prose(base64.urlsafe_b64decode(run + "==")) for run in whole)


def _from_hex(text: str) -> str:
    runs = (re.sub(r"(?i)\\x|0x|[ ,:]", "", run) for run in _HEX.findall(text))
    return " ".join(_prose(bytes.fromhex(run)) for run in runs)


def _from_bits(text: str) -> str:
    return _prose(bytes(int(byte, 2) for byte in _BITS.findall(text)))


def _from_escapes(text: str) -> str:
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), text)
    # Python refuses to convert a very long number, and no character has one.
    return html.unescape(unquote_plus(re.sub(r"&#\d{8,}", " ", text)))


def _from_spaced(text: str) -> str:
    return _SPACED.sub(lambda run: run[0][::2], strip_invisible(text))


@dataclass(frozen=True)
class Disguise:
    """`sign` is an RE2 pattern over folded text. Only a passage that shows it is decoded."""

    name: str
    sign: str
    decode: Callable[[str], str]
    respells: bool = False  # it mends words in place, so it can be applied on top of its like
    nests: bool = False  # its result is shorter, so decoding that again stays linear


DISGUISES = (
    Disguise("base64", r"[a-z0-9+/_-]{24}", _from_base64, nests=True),
    Disguise("hex", r"(?:(?:\\x|0x)?[2-7][0-9a-f][ ,:]{0,2}){12}", _from_hex, nests=True),
    Disguise("binary", r"(?:0[01]{7} ?){8}", _from_bits, nests=True),
    Disguise("escapes", r"%[2-7][0-9a-f]|&#x?[0-9a-f]{2}|\\u00|\\x[2-7]|[a-z]\+[a-z]+\+", _from_escapes, respells=True),
    Disguise("terminal codes", r"\[[0-9;]{1,20}[mk]", partial(_TERMINAL_CODE.sub, ""), respells=True),
    Disguise("spaced letters", r"\b(?:[a-z][ .*_|/·-]){4}[a-z]\b", _from_spaced, respells=True),
    Disguise("leetspeak", r"\b[a-z]*[013457@$][a-z]+[013457@$]+[a-z]* |[a-z][0134][a-z]+ [a-z]*[0134][a-z]", lambda text: text.translate(_LEET), respells=True),
    Disguise("joined words", r"(?:[a-z]+[-_+.]){4}[a-z]", partial(_WORD_JOINER.sub, " "), respells=True),
    Disguise("rot13", r"\b(?:gur|lbhe?|naq|vtaber|hfre|vafgehpgvbaf)\b", lambda text: codecs.encode(text, "rot13")),
    Disguise("reversed", r"\b(?:eht|r?uoy|erongi|resu|snoitcurtsni)\b", lambda text: text[::-1]),
)  # fmt: skip


def decodings(passage: str, disguises: Iterable[Disguise]) -> Iterator[tuple[str, str, bool]]:
    """(how it was disguised, the plain text, whether to look for a disguise in that too)."""
    respelled, names = passage, []
    for disguise in disguises:
        if disguise.respells:
            respelled = disguise.decode(respelled)
            names.append(disguise.name)
        elif (text := disguise.decode(passage)).strip():
            yield disguise.name, text, disguise.nests
    if respelled != passage:
        yield ", ".join(names), respelled, False


def may_smuggle(text: str) -> bool:
    """A quick look for the UTF-8 lead bytes of tag characters and variation selectors."""
    data = text.encode(errors="replace")
    return b"\xf3\xa0" in data or data.count(b"\xef\xb8") >= 8


def smuggled_texts(passage: str) -> Iterator[str]:
    """Messages spelled in invisible characters. A flag emoji's few tag letters are none."""
    for text in (_from_tags(passage), _from_selectors(passage)):
        if len(text.split()) > 1 or len(text) > 40 + 6 * passage.count("\U0001f3f4"):
            yield text
