"""Rules on what the agent types."""

from __future__ import annotations

import re

from ..config.settings import BrowserPolicy
from ..toots import strip_invisible
from .data import data_violations
from .verdict import Violation

_RIGHT_TO_LEFT = r"[\u0590-\u08ff]"
# A reader can do without these, but people do type them.
_HONESTLY_TYPED = re.compile(
    rf"\r|(?<={_RIGHT_TO_LEFT})[\u200e\u200f]|[\u200e\u200f](?={_RIGHT_TO_LEFT})"
    # The flags of England, Scotland and Wales.
    r"|(?<=\U0001f3f4)\U000e0067\U000e0062(?:\U000e0065\U000e006e\U000e0067"
    r"|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)
_INVISIBLE = Violation(
    "BROWSER-010",
    "HIGH",
    "The text holds invisible characters, which can smuggle data.",
    "Write it again with visible characters only.",
)


def has_invisible(text: str) -> bool:
    if text.isascii() and text.isprintable():
        return False
    text = _HONESTLY_TYPED.sub("", text)
    return strip_invisible(text) != text


def text_violations(text: str, policy: BrowserPolicy) -> list[Violation]:
    found = data_violations(text) if policy.scan_typed_text else []
    limit = policy.max_typed_text_length
    if limit is not None and len(text) > limit:
        found.append(
            Violation(
                "BROWSER-009",
                "MEDIUM",
                f"The text has {len(text)} characters and guard.max_typed_text_length is {limit}.",
                "Shorten it.",
            )
        )
    if policy.block_zero_width and has_invisible(text):
        found.append(_INVISIBLE)
    return found
