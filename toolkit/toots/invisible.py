"""Characters that a model reads and a person cannot see."""

import re

_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
_FORMATTING = (
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Joiners and the two emoji selectors have honest uses, so their neighbours decide.
_CONTEXTUAL = r"\u200c\u200d\ufe0e\ufe0f"
_JOINING_SCRIPT = r"[\u0600-\u0dff\u1000-\u109f\u1780-\u17ff\ufb50-\ufdff\ufe70-\ufefc]"
_EMOJI = r"[\xa9\xae\u203c\u2049\u2122-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"

_RUN = re.compile(f"[{_CONTROLS}{_FORMATTING}{_CONTEXTUAL}]+")
_HONEST = re.compile(
    rf"(?<={_EMOJI})(?:[\ufe0e\ufe0f]?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
    rf"|(?<={_JOINING_SCRIPT})[\u200c\u200d]"
    r"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
)


def strip_invisible(text: str) -> str:
    """Drop invisible and control characters. Newlines, tabs, emoji and Persian survive."""
    if text.isascii() and text.isprintable():
        return text
    return _RUN.sub(_honest_part, text)


def _honest_part(run: re.Match[str]) -> str:
    honest = _HONEST.match(run.string, run.start())
    return honest[0] if honest else ""
