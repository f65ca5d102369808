"""Whether what a field holds is what was asked for. Pages punctuate values, and also spoil them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ..browser import views

# What page/fields.js says of a field. Its strings are the page's own.
Field = Mapping[str, Any]

_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")
_CURRENCY_AND_SPACES = re.compile(r"[$€£¥₹%\s']")
# As (thousands, decimal) marks.
_NUMBER_STYLES = ((",", "."), (".", ","))
_ZERO_WIDTH = re.compile("[\u200b\ufeff]")
_TWELVE_HOUR = re.compile(r"(?<![0-9:])(1[0-2]|0?[1-9])((?::[0-9]{2}){0,2}) ?([ap])\.?m\.?$", re.I)
_SHORT_PART = re.compile(r"(?<![0-9.])[0-9](?![0-9])")


def in_field_format(text: str, field_type: str) -> str:
    """Times and dates as the browser wants them. 03/04/2027 has two readings, so it is left."""
    text = text.strip()
    if field_type not in ("date", "time", "datetime-local", "month"):
        return text
    text = _TWELVE_HOUR.sub(_as_24_hours, text)
    text = _SHORT_PART.sub(r"0\g<0>", text)
    if re.match(r"[0-9]{4}/", text):
        text = text.replace("/", "-")
    return text.replace(" ", "T")


def _as_24_hours(found: re.Match[str]) -> str:
    hour = int(found[1]) % 12 + (12 if found[3].lower() == "p" else 0)
    return f"{hour}{found[2] or ':00'}"


def agrees(field: Field, expected: str) -> bool:
    value: str = field["value"]
    if expected in (value, field.get("typed")) or (expected and expected == field.get("spread")):
        return True
    if field["password"]:
        return False
    if field["kind"] == "rich":
        return _ZERO_WIDTH.sub("", value).split() == _ZERO_WIDTH.sub("", expected).split()
    if field["kind"] == "set" and field["type"] != "range":
        return value.lower() in (expected.lower(), expected.lower().removesuffix(":00"))
    if _PLAIN_NUMBER.fullmatch(expected) and (readings := _numbers_in(value)):
        return Decimal(expected) in readings
    return _only_punctuated(value, expected)


def _numbers_in(shown: str) -> list[Decimal]:
    """Each number that `shown` can be read as. 12.34 is no way of writing 1234."""
    bare = _CURRENCY_AND_SPACES.sub("", shown)
    return [
        Decimal(bare.replace(thousands, "").replace(point, "."))
        for thousands, point in _NUMBER_STYLES
        if re.fullmatch(rf"[-+]?[0-9]+(?:[{thousands}][0-9]{{3}})*(?:[{point}][0-9]*)?", bare)
    ]


def _only_punctuated(value: str, expected: str) -> bool:
    """As a mask does to a phone number: the same letters, with no fewer marks among them."""
    kept, wanted = views.comparable(value), views.comparable(expected)
    if re.sub(r"[\W_]", "", kept) != re.sub(r"[\W_]", "", wanted):
        return False
    remaining = iter(kept)
    only_added_to = all(each in remaining for each in wanted.replace(" ", ""))
    return only_added_to or len(kept) >= len(wanted)
