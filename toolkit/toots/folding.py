"""One spelling for text that can be written in many ways.

Case, accents, look-alike letters and invisible characters all go, so that neither the rules nor
the model can be dodged by them. Cyrillic and Greek fold too; the rules are folded alike.
"""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .invisible import strip_invisible

Codes = NDArray[np.uint32]

END = "\x1e"  # follows each passage; a page's own are dropped, like other control characters
_DROPPED = 1
_LOOK_ALIKES = {
    "a": "аαɑ", "b": "вβƅ", "c": "сϲς", "d": "ԁđ", "e": "еεє", "g": "ɡց", "h": "НһհΗ",
    "i": "іιıɩӏ", "j": "јϳ", "k": "кκ", "l": "łǀ", "m": "мΜ", "n": "ոηΝ", "o": "оοօøσ",
    "p": "рρ", "q": "ԛ", "s": "ѕ", "t": "тτ", "u": "υս", "v": "νѵ", "w": "ԝѡω", "x": "хχ",
    "y": "уγүΥ", "z": "Ζ", "'": "‘’ʼ´′`", '"': "“”„«»″「」", "-": "‐‑‒–—―−", ".": "。।۔",
    ",": "、،", "?": "؟", " ": "¿¡\u2800", "\n": "\n\u2028\u2029",
}  # fmt: skip
_PLAIN = {odd: plain for plain, odd_ones in _LOOK_ALIKES.items() for odd in odd_ones}
_STYLED_LETTER = re.compile(r"(?:SMALL CAPITAL|(?:LATIN \w+|SYMBOL) LETTER) (\w)\b")
_LIGATURES = {"ß": "ss", **{each: unicodedata.normalize("NFKC", each) for each in "ﬀﬁﬂﬃﬄﬅﬆ"}}


class CharacterTable:
    """A positive number for each character, worked out when first met: all would take a second."""

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe = describe
        self._numbers = np.zeros(sys.maxunicode + 1, np.uint32)

    def look_up(self, codes: Codes) -> Codes:
        numbers = self._numbers.take(codes)
        if numbers.all():
            return numbers
        for code in set(codes[numbers == 0].tolist()):
            self._numbers[code] = self._describe(chr(code))
        return self._numbers.take(codes)


def fold(passages: Sequence[str]) -> Codes:
    """The folded code points of all the passages, each followed by END."""
    text = END.join([*passages, ""])
    if text.count(END) > len(passages):
        return fold([passage.replace(END, "") for passage in passages])
    if not text.isascii():
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature, letters)
    raw = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = _folded.look_up(raw)
    codes = codes[codes != _DROPPED]
    repeated_space = codes == ord(" ")
    repeated_space[1:] &= codes[:-1] <= ord(" ")
    folded: Codes = codes[~repeated_space]
    return folded


def as_text(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le")


def fold_text(text: str) -> str:
    return as_text(fold([text]))[:-1]


def _fold_character(character: str) -> int:
    if character == END:
        return ord(END)
    if character in _PLAIN:
        return ord(_PLAIN[character])
    if "\u3400" <= character <= "\u9fff" or "가" <= character <= "힣":  # nothing to fold
        return ord(character)
    if not strip_invisible(character) or _is_accent(character):
        return _DROPPED
    if character.isspace():
        return ord(" ")
    if not character.isascii():
        if styled := _STYLED_LETTER.search(unicodedata.name(character, "")):
            return ord(styled[1].lower())
        is_kana = "\u3040" <= character <= "\u30ff"  # their voicing marks are not accents
        letters = unicodedata.normalize("NFKC" if is_kana else "NFKD", character)
        character = letters.lstrip("(")[:1] or letters
    character = character.lower()[0]
    return ord(_PLAIN.get(character, character))


def _is_accent(character: str) -> bool:
    """Marks that decorate a letter, as opposed to the vowel signs of Indic scripts and Thai."""
    return unicodedata.category(character) in ("Mn", "Me") and not "\u0900" <= character <= "\u109f"


_folded = CharacterTable(_fold_character)
