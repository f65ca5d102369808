"""What the commands read from a person and print for one."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any, TextIO

from ...errors import BrowserError

MAX_INPUT_BYTES = 10_000_000
FOUND = 2


def say(text: str, stream: TextIO | None = None) -> None:
    """Control characters from a page could rewrite the screen or set the clipboard."""
    from ...toots import strip_invisible

    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    plain = strip_invisible(text).encode(encoding, "backslashreplace").decode(encoding)
    print(plain, file=stream, flush=True)


def complain(text: str) -> None:
    say(text, sys.stderr)


def reply_text(result: Mapping[str, Any]) -> str:
    if result["success"]:
        return str(result["text"])
    cause = ", ".join(str(result[key]) for key in ("code", "rule") if result.get(key))
    return f"Error ({cause}): {result['error']}"


def show_reply(result: Mapping[str, Any]) -> None:
    (say if result["success"] else complain)(reply_text(result))


def read_input(name: str) -> bytes:
    """A file's content, or for `-` that of standard input."""
    try:
        with open(
            0 if name == "-" else os.path.expanduser(name), "rb", closefd=name != "-"
        ) as file:
            content = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise BrowserError("bad_input", f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > MAX_INPUT_BYTES:
        message = f"The input is over the limit of {MAX_INPUT_BYTES:,} bytes; split it."
        raise BrowserError("bad_input", message)
    return content
