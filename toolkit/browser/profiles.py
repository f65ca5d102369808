"""Logins kept across restarts: one versioned, owner-only file a profile."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..config import Settings, private_folder
from ..errors import BrowserError

if TYPE_CHECKING:
    from playwright.async_api import StorageState

FORMAT_VERSION = 1


def path_of(settings: Settings, name: str) -> Path:
    return settings.files.profile_folder / f"{name}.json"


def load(settings: Settings, name: str) -> StorageState | None:
    path = path_of(settings, name)
    try:
        saved = json.loads(path.read_bytes())
        version, state = saved["version"], saved["state"]
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged"
        message = (
            f"Cannot read the profile {path}: {cause}. Restore it, or delete it to sign in anew."
        )
        raise BrowserError("profile_unreadable", message) from error
    if version != FORMAT_VERSION:
        message = f"The profile {path} was written by a newer release; upgrade the plugin."
        raise BrowserError("profile_unreadable", message)
    return cast("StorageState", state)


def save(settings: Settings, name: str, state: StorageState, last_saved: str) -> str:
    """Returns what the file holds. Nothing is written unless it differs from `last_saved`.

    The file is replaced in one step, so it needs no lock: of two processes, the later wins.
    """
    content = json.dumps({"version": FORMAT_VERSION, "state": state})
    if content == last_saved:
        return content
    path = path_of(settings, name)
    try:
        descriptor, temporary = tempfile.mkstemp(dir=private_folder(path.parent), suffix=".part")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        message = f"Cannot save the profile {path}: {error.strerror}."
        raise BrowserError("file_error", message) from error
    return content
