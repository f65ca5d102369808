"""Logins kept across restarts: one versioned, owner-only file a profile."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..audit.locking import lock, unlock
from ..config import Settings, private_folder
from ..errors import BrowserError

if TYPE_CHECKING:
    from playwright.async_api import StorageState

FORMAT_VERSION = 1
# The lists in a state, and the keys that tell their entries apart.
_IDENTITIES = {"cookies": ("name", "domain", "path", "partitionKey"), "origins": ("origin",)}

# Every cookie and every origin's storage, by its list and its identity.
Entries = dict[tuple[str, ...], Any]


def path_of(settings: Settings, name: str) -> Path | None:
    """None unless a session of this name is a profile."""
    return settings.files.profile_folder / f"{name}.json" if name in settings.profiles else None


class Logins:
    """Saves only what this session changed, so two processes keep each other's logins."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved: Entries = {}

    def load(self) -> StorageState:
        self._saved = self._read()
        return _state(self._saved)

    def save(self, state: Mapping[str, Any]) -> None:
        """A list that `state` leaves out stays as it was."""
        now = {key: each for key, each in self._saved.items() if key[0] not in state}
        now |= _entries(state)
        if now == self._saved:
            return
        changed = {key: each for key, each in now.items() if self._saved.get(key) != each}
        removed = self._saved.keys() - now.keys()
        try:
            with self._locked():
                kept = {key: each for key, each in self._read().items() if key not in removed}
                self._write(kept | changed)
        except OSError as error:
            message = f"Cannot save the logins to {self.path}: {error.strerror}."
            raise BrowserError("file_error", message) from error
        self._saved = now

    def _unreadable(self, cause: str | None = "it is damaged") -> BrowserError:
        advice = "Restore it, or delete it to sign in anew."
        message = f"Cannot read the profile {self.path}: {cause}. {advice}"
        return BrowserError("profile_unreadable", message)

    def _read(self) -> Entries:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["version"] == FORMAT_VERSION:
                return _entries(saved["state"])
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise self._unreadable(error.strerror) from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unreadable() from error
        message = f"The profile {self.path} was written by a newer release; upgrade the plugin."
        raise BrowserError("profile_unreadable", message)

    def _write(self, entries: Entries) -> None:
        partial = self.path.with_suffix(".part")
        try:
            with open(partial, "w", encoding="utf-8", opener=_owner_only) as file:
                json.dump({"version": FORMAT_VERSION, "state": _state(entries)}, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial, self.path)
        finally:
            partial.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with open(private_folder(self.path.parent) / ".lock", "ab", opener=_owner_only) as file:
            lock(file.fileno())
            try:
                yield
            finally:
                unlock(file.fileno())


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def _entries(state: Mapping[str, Any]) -> Entries:
    return {
        (kind, *(str(each.get(key)) for key in identity)): each
        for kind, identity in _IDENTITIES.items()
        for each in state.get(kind, ())
    }


def _state(entries: Entries) -> StorageState:
    lists = {
        kind: [each for key, each in entries.items() if key[0] == kind] for kind in _IDENTITIES
    }
    return cast("StorageState", lists)
