"""The policy file, read again whenever it changes."""

from __future__ import annotations

import os
import stat
import time
from pathlib import Path

from ..errors import ConfigError
from .paths import CONFIG_VARIABLE, locate_config
from .settings import Settings

MAX_BYTES = 2_000_000
_QUIET_SECONDS = 0.02
_ATTEMPTS = 50

_Stamp = tuple[int, int, int, int]


def parse_settings(text: str | bytes, source: Path) -> Settings:
    """Check a policy and apply its presets. Relative paths start from the folder of `source`."""
    from .build import build_settings
    from .document import Document

    if len(text) > MAX_BYTES:
        raise ConfigError(f"{source} is over the limit of {MAX_BYTES:,} bytes for a policy.")
    return build_settings(Document(text, Path(source).absolute()))


class ConfigFile:
    """Safe to share between threads. Nothing is read until `current` is called."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = locate_config(path)
        self._last: tuple[_Stamp, Settings | str] | None = None

    def current(self) -> Settings:
        """The same object until the file changes. Raises ConfigError while the file is invalid."""
        last = self._last
        try:
            if last is None or last[0] != _stamp(os.stat(self.path)):
                last = self._last = self._load()
        except OSError as error:
            raise ConfigError(
                f"Cannot read the policy {self.path}: {error.strerror}. "
                f"Restore it, or name another with --config or {CONFIG_VARIABLE}."
            ) from None
        if isinstance(last[1], str):
            raise ConfigError(last[1])
        return last[1]

    def _load(self) -> tuple[_Stamp, Settings | str]:
        stamp, content = self._read_when_quiet()
        try:
            return stamp, parse_settings(content, self.path)
        except ConfigError as error:
            return stamp, error.message

    def _read_when_quiet(self) -> tuple[_Stamp, bytes]:
        """Wait out a save in progress: a half-written policy is often valid, and laxer."""
        for _ in range(_ATTEMPTS):
            status = os.stat(self.path)
            if not (stat.S_ISREG(status.st_mode) or self.path == Path(os.devnull)):
                raise ConfigError(f"The policy {self.path} is not a file; name a YAML file.")
            if abs(time.time() - status.st_mtime) < _QUIET_SECONDS:
                time.sleep(_QUIET_SECONDS)
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if _stamp(os.stat(self.path)) == _stamp(status):
                return _stamp(status), content
        raise ConfigError(f"The policy {self.path} keeps changing; try again once it is saved.")


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
