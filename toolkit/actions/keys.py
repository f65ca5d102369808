"""The names of keys, as agents write them."""

from __future__ import annotations

import re

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Keyboard

from .validation import invalid

_MODIFIERS = ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")
_PROPER_NAMES = (
    *_MODIFIERS, "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End",
    "PageUp", "PageDown", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
    *(f"F{number}" for number in range(1, 13)),
)  # fmt: skip
_NAMES = {name.lower(): name for name in _PROPER_NAMES} | {
    "return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta",
    "command": "Meta", "option": "Alt", "spacebar": "Space",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}  # fmt: skip


def chord(written: str) -> list[str]:
    """The modifiers, then the key."""
    if len(written) == 1:
        return [written]
    parts = [part.strip() for part in re.split(r"\+(?=.)", written.strip())]
    names = [_NAMES.get(re.sub(r"[ _]", "", part.lower()), part) for part in parts]
    if not all(names) or any(each not in _MODIFIERS for each in names[:-1]):
        raise invalid("key must be one key, such as Enter or Control+a; use type for text.")
    return names


async def press(keyboard: Keyboard, names: list[str]) -> None:
    *modifiers, key = names
    if len(key) == 1 and not modifiers:  # any letter, on a keyboard's layout or not
        await keyboard.type(key)
        return
    try:
        await keyboard.press("+".join(names))
    except PlaywrightError as error:
        if "Unknown key" not in error.message:
            raise
        for modifier in modifiers:
            await keyboard.up(modifier)
        raise invalid("key is not a key's name, such as Enter or Tab; use type for text.") from None
