"""The host may not enforce manifest.json, so we do."""

from __future__ import annotations

import functools
import json
from pathlib import Path

from ..actions import Action, Turn
from ..config import plugin_file
from ..errors import ConfigError, Refused


async def check_permission(turn: Turn, action: Action) -> None:
    path = plugin_file("manifest.json")
    try:
        granted = _permissions(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ConfigError(f"Cannot read the permissions in {path}: {error}.") from error
    if action.permission not in granted:
        message = f"{action.name} needs the permission {action.permission} in manifest.json."
        raise Refused(message, code="permission_denied")


@functools.lru_cache(maxsize=1)
def _permissions(path: Path, modified: int) -> frozenset[str]:
    return frozenset(json.loads(path.read_bytes())["permissions"])
