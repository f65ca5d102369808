"""Card numbers, social security numbers and keys in text that is about to leave."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote_plus

from .verdict import Violation

Span = tuple[int, int]

_PERSONAL_NUMBER = Violation(
    "DATA-001",
    "CRITICAL",
    "The text holds a payment card number or a social security number.",
    "Leave it out, or ask the operator to name it under secrets in security.yaml.",
)
_CREDENTIAL = Violation(
    "DATA-002",
    "CRITICAL",
    "The text holds an API key, an access token or a private key.",
    "Leave it out, or ask the operator to name it under secrets in security.yaml.",
)

_DIGIT_RUN = re.compile(r"[0-9](?:[\s._-]{0,3}[0-9]){8,}")
_DIGITS = re.compile(r"[0-9]+")
_ISSUED = re.compile(
    r"""(?:4\d{15}(?:\d{3})?                                        # Visa
    | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
    | 3[47]\d{13}                                                   # American Express
    | 3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?                            # Diners Club
    | 35(?:2[89]|[3-8]\d)\d{12}                                     # JCB
    | (?:6011|64[4-9]\d|6[25]\d\d|220[0-4])\d{12}(?:\d{3})?         # Discover, UnionPay, Mir
    | (?:5018|5020|5038|5893|6304|6759|676[1-3])\d{12,15}           # Maestro
    )""",
    re.VERBOSE,
)
_PRINTED_GROUPS = {(4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (8, 8)}
_SSN = re.compile(
    r"(?<!\d)(?<!\d[.-])(?<!\+)(?!000|666|9)\d{3}([ .-])(?!00)\d\d\1(?!0000)\d{4}(?![.-]?\d)"
    r"|(?i:\bssn|social.security)\D{0,20}\d{9}(?!\d)"
)
_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}
    | sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,}
    | sk-[A-Za-z0-9]{20,}[\w-]*
    | [sr]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9]{20,}
    | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,} | gl(?:pat|ptt|rt|dt)-[\w-]{20,}
    | xox[abeoprs]-[\w-]{10,} | xapp-\d-[\w-]{10,} | hooks\.slack\.com/services/T[\w/]{20,}
    | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
    | (?:hf|npm|gsk|r8|shpat|shpss|dop_v1|lin_api|ntn)_[A-Za-z0-9]{30,}
    | (?:xai|pplx)-[A-Za-z0-9]{40,} | pypi-AgE[\w-]{30,} | dckr_pat_[\w-]{20,} | hvs\.[\w-]{24,}
    | SG\.[\w-]{16,64}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{50,} | \d{8,10}:AA[\w-]{33}
    | (?<![_-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*
    | BEGIN[ A-Z0-9]{1,20}PRIVATE\ KEY(?:\ BLOCK)?-*[\w\s+/=:,\\]* | PuTTY-User-Key-File-\d
    | [Bb]earer\ (?=[\w.~+/-]{0,40}\d)[\w.~+/-]{20,}
    | (?i:(?:api|secret|access|account|private)[_ -]?(?:key|token)|auth[_-]?token|client[_-]?secret)
      ["']?\ ?[:=]\ ?["']?(?=[\w+/-]{0,40}\d)[\w+/-]{20,}
    )""",
    re.VERBOSE | re.ASCII,
)
# Every key has one of these. Prose has neither, and is spared the slower search.
_KEY_HINT = re.compile(r"[\w+/.~-]{15}|PRIVATE KEY", re.ASCII)
_URL_CREDENTIALS = re.compile(r"(?<=:[/\\]{2})[^\s/?#]{1,2000}(?=@)")
_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")


def data_violations(text: str) -> list[Violation]:
    readings = _readings(text)
    found = []
    if any(any(_personal_numbers(each)) for each in readings):
        found.append(_PERSONAL_NUMBER)
    if any(any(_keys(each)) for each in readings):
        found.append(_CREDENTIAL)
    return found


def mask_data(text: str, mask: str) -> str:
    """`text` without its cards, keys and URL credentials, decoded if that is how they were hid."""
    text = _URL_CREDENTIALS.sub(mask, text)
    masked = _mask_spans(text, mask)
    if len(readings := _readings(masked)) > 1 and data_violations(masked):
        return _mask_spans(readings[-1], mask)
    return masked


def _mask_spans(text: str, mask: str) -> str:
    pieces, position = [], 0
    for start, end in sorted([*_personal_numbers(text), *_keys(text)]):
        if start >= position:
            pieces += [text[position:start], mask]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _readings(text: str) -> list[str]:
    """The text as written and, if it differs, as its receiver could decode it."""
    plain = text
    for _ in range(2):  # a URL inside a query is encoded twice
        if "%" in plain or ("+" in plain and "=" in plain):
            plain = unquote_plus(plain)
    if not plain.isascii():
        plain = unicodedata.normalize("NFKC", plain).translate(_DASHES)
        plain = plain.translate({ord(each): _plain(each) for each in set(plain)})
    return [text] if plain == text else [text, plain]


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return "" if unicodedata.category(character) == "Cf" else character


def _keys(text: str) -> Iterator[Span]:
    if _KEY_HINT.search(text):
        yield from (match.span() for match in _KEY.finditer(text))


def _personal_numbers(text: str) -> Iterator[Span]:
    runs = list(_DIGIT_RUN.finditer(text))
    for run in runs:
        yield from _cards_in(text, run)
    if runs:
        yield from (match.span() for match in _SSN.finditer(text))


def _cards_in(text: str, run: re.Match[str]) -> Iterator[Span]:
    """A card is a whole evenly separated run, or a part of one grouped as cards are printed.

    Trying every window instead would refuse most lists of numbers, as one in ten passes Luhn.
    """
    groups = list(_DIGITS.finditer(text, *run.span()))
    digits = [group[0] for group in groups]
    is_phone_number = text[run.start() - 1 : run.start()] == "+" and len("".join(digits)) <= 15
    if is_phone_number:
        return
    separators = set(_DIGITS.split(run[0])[1:-1])
    is_decimal = len(groups) == 2 and separators == {"."}
    if len(separators) <= 1 and not is_decimal and _is_card("".join(digits)):
        yield run.span()
        return
    lengths = tuple(map(len, digits))
    for first, group in enumerate(groups):
        if first and text[group.start() - 1] == "." and lengths[first] > 4:
            continue  # the fraction of a decimal
        for end in range(first + 1, min(first + 5, len(groups)) + 1):
            is_printed = end == first + 1 or lengths[first:end] in _PRINTED_GROUPS
            if is_printed and _is_card("".join(digits[first:end])):
                yield group.start(), groups[end - 1].end()


def _is_card(digits: str) -> bool:
    if not _ISSUED.fullmatch(digits):
        return False
    doubled = ("0246813579"[int(digit)] for digit in digits[-2::-2])
    return sum(map(int, [*digits[::-2], *doubled])) % 10 == 0
