"""The settings in force, under their security.yaml keys and safe to show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ada_url import URL

from .schema import settings_schema
from .settings import SearchSettings, Settings
from .values import URL_FORMATS

_NOT_SECRET = (None, SearchSettings.brave_url)


def effective_policy(settings: Settings) -> dict[str, Any]:
    """Plain data. A URL is cut to its origin, as any other part may hold a password or a token."""
    policy = _as_written(settings)
    for section, schema in settings_schema()["properties"].items():
        for key, child in schema.get("properties", {}).items():
            if child.get("format") in URL_FORMATS and policy[section][key] not in _NOT_SECRET:
                url = URL(policy[section][key])
                policy[section][key] = f"{url.protocol}//{url.host}"
    return policy


def changed_keys(old: Settings, new: Settings) -> list[str]:
    before, after = _by_key(old), _by_key(new)
    return [key for key in before | after if before.get(key) != after.get(key)]


def _by_key(settings: Settings) -> dict[str, Any]:
    values = {}
    for name, value in _as_written(settings).items():
        if isinstance(value, dict):
            values.update({f"{name}.{key}": item for key, item in value.items()})
        else:
            values[name] = value
    return values


def _as_written(settings: Settings) -> dict[str, Any]:
    policy: dict[str, Any] = _plain(asdict(settings))
    del policy["source"]
    policy["guard"]["mode"] = policy.pop("guard_mode")
    return policy


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value
