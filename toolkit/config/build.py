"""Checked data to Settings: defaults, presets, and keys that must agree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from .document import Document
from .paths import data_folder
from .schema import SWITCHES
from .settings import Settings

_STRICTNESS = {"strict": "high", "moderate": "medium", "permissive": "low"}
_FOLDERS = (
    ("audit", "log_directory", "audit_logs"),
    ("files", "download_folder", "downloads"),
    ("files", "screenshot_folder", "screenshots"),
    ("files", "profile_folder", "profiles"),
)


def build_settings(document: Document) -> Settings:
    data = document.data
    data.pop("version", None)
    _merge_switches(document)
    _apply_preset(data)
    for section, key, name in _FOLDERS:
        data.setdefault(section, {}).setdefault(key, data_folder() / name)
    if "mode" in data["guard"]:
        data["guard_mode"] = data["guard"].pop("mode")
    settings: Settings = _freeze(Settings, {**data, "source": document.source})
    return settings


def _merge_switches(document: Document) -> None:
    for switch, section in SWITCHES.items():
        if switch not in document.data:
            continue
        wanted = document.data.pop(switch)
        if document.data.setdefault(section, {}).setdefault("enabled", wanted) != wanted:
            raise document.error(
                (section, "enabled"),
                f"contradicts {switch} on line {document.lines[switch,]}; "
                "make them agree, or remove one",
            )


def _apply_preset(data: dict[str, Any]) -> None:
    level = data.get("security_level", Settings.security_level)
    data.setdefault("toots", {}).setdefault("strictness", _STRICTNESS[level])
    data.setdefault("guard", {}).setdefault("block_ip_literals", level == "strict")
    if level != "strict":
        return
    confidential = data.setdefault("confidential", {}).setdefault("hosts", {})
    for login in (*data.get("secrets", {}).values(), *data.get("profiles", {}).values()):
        for host in login["hosts"]:
            listed = dict.fromkeys([*confidential.get(host, ()), *login["hosts"]])
            confidential[host] = [other for other in listed if other != host]


def _freeze(hint: Any, value: Any) -> Any:
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        return hint(**{key: _freeze(hints[key], item) for key, item in value.items()})
    if get_origin(hint) is Mapping:
        item_hint = get_args(hint)[1]
        return {key: _freeze(item_hint, item) for key, item in value.items()}
    if isinstance(value, list):
        return tuple(_freeze(get_args(hint)[0], item) for item in value)
    return Path(value) if hint is Path else value
