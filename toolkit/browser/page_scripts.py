"""The modules in page/, joined into scripts that a page can run."""

from __future__ import annotations

import functools
import re
import secrets
from pathlib import Path

# Unguessable, so that a call which lands in a page's own world finds nothing to answer it.
HANDLE = f"_{secrets.token_hex(8)}"
_CHANNEL = f"_{secrets.token_hex(8)}"
_FOLDER = Path(__file__).with_name("page")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
_NOT_SENT = re.compile(r"^export |^ *//.*\n|^ +", re.MULTILINE)


@functools.cache
def bundle(entry: str) -> str:
    """One function holding `entry` and all it imports, so top-level names must be unique."""
    bodies: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in bodies:
            source = (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                include(imported)
            bodies[name] = _NOT_SENT.sub("", _IMPORT.sub("", source))

    include(entry)
    constants = f'"use strict";const HANDLE="{HANDLE}",CHANNEL="{_CHANNEL}";'
    return f"(()=>{{{constants}\n{''.join(bodies.values())}}})();"
