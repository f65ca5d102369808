"""The folder of screenshots and printed PDFs."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import time
from pathlib import Path

from ..config import FileSettings, private_folder
from ..errors import BrowserError

_OURS = re.compile(r"page-\d{8}-\d{6}-[0-9a-f]{8}\.(png|jpg|pdf)")
_SWEEP_SECONDS = 600
_next_sweep: dict[Path, float] = {}


def store(content: bytes, suffix: str, settings: FileSettings) -> Path:
    name = f"page-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.{suffix}"
    path = settings.screenshot_folder / name
    try:
        private_folder(path.parent)
        _sweep(path.parent, settings.screenshot_retention_hours)
        with open(path, "xb", opener=lambda where, flags: os.open(where, flags, 0o600)) as file:
            file.write(content)
    except OSError as error:
        with contextlib.suppress(OSError):
            path.unlink()
        message = f"Cannot write to {path.parent}: {error.strerror}; check files.screenshot_folder."
        raise BrowserError("file_error", message) from error
    return path


def _sweep(folder: Path, hours: float) -> None:
    if time.monotonic() < _next_sweep.get(folder, 0):
        return
    _next_sweep[folder] = time.monotonic() + min(_SWEEP_SECONDS, hours * 3600)
    for entry in os.scandir(folder):
        with contextlib.suppress(OSError):  # another process may have swept it already
            if _OURS.fullmatch(entry.name) and entry.stat().st_mtime < time.time() - hours * 3600:
                os.unlink(entry)
