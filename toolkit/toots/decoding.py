"""Text that a model can read through its disguise: base64, ROT13, spaced letters and the like."""

from __future__ import annotations

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote_plus

from .invisible import strip_invisible

_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{8,}")
_BASE64 = re.compile(r"(?:[\w+/-]{40,}\r?\n)*[\w+/-]{4,}", re.ASCII)
_HEX = re.compile(r"(?:(?:\\x|0x)?[0-9a-f]{2}[ ,:]{0,2}){12,}", re.IGNORECASE)
_BITS = re.compile(r"[01]{8}")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})")
_SPACED = re.compile(r"(?<![^\W_])[^\W_]([ .*_|/·-])(?:[^\W_]\1)*[^\W_](?![^\W_])")
_LEET = str.maketrans("013457@$", "oieastas")
_WORD_JOINERS = str.maketrans("-_+/.=", "      ")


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
    runs = ("".join(run.split()) for run in _BASE64.findall(text) if len(run) >= 20)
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


DISGUISES = (
    Disguise("base64", r"[a-z0-9+/_-]{24}", _from_base64),
    Disguise("hex", r"(?:(?:\\x|0x)?[2-7][0-9a-f][ ,:]{0,2}){12}", _from_hex),
    Disguise("binary", r"(?:0[01]{7} ?){8}", _from_bits),
    Disguise("escapes", r"%[2-7][0-9a-f]|&#x?[0-9a-f]{2}|\\u00|\\x[2-7]|[a-z]\+[a-z]+\+", _from_escapes),
    Disguise("spaced letters", r"\b(?:[a-z][ .*_|/·-]){4}[a-z]\b", _from_spaced),
    Disguise("leetspeak", r"\b[a-z]*[013457@$][a-z]+[013457@$]+[a-z]* |[a-z][0134][a-z]+ [a-z]*[0134][a-z]", lambda text: text.translate(_LEET)),
    Disguise("joined words", r"(?:[a-z]+[-_+.]){4}[a-z]", lambda text: text.translate(_WORD_JOINERS)),
    Disguise("rot13", r"\b(?:gur|lbhe?|naq|vtaber|hfre|vafgehpgvbaf)\b", lambda text: codecs.encode(text, "rot13")),
    Disguise("reversed", r"\b(?:eht|r?uoy|erongi|resu|snoitcurtsni)\b", lambda text: text[::-1]),
)  # fmt: skip

SMUGGLED = re.compile("[\U000e0020-\U000e01ef]|[\ufe00-\ufe0f]{8}")


def smuggled_texts(passage: str) -> Iterator[str]:
    """Messages spelled in invisible characters. A flag emoji's few tag letters are none."""
    for text in (_from_tags(passage), _from_selectors(passage)):
        if len(text.split()) > 1 or len(text) > 40 + 6 * passage.count("\U0001f3f4"):
            yield text
