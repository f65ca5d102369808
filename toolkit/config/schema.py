"""The JSON Schema of security.yaml, derived from the settings classes so that they cannot differ.

`format` names the function in values.py that gives a piece of text its one spelling.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from .settings import GuardMode, Settings

Schema = dict[str, Any]

FORMAT_VERSION = 1
# A top-level switch, and the section whose `enabled` key says the same thing.
SWITCHES = {"enable_toots_screening": "toots", "audit_all_actions": "audit"}

_SCALARS: dict[type, Schema] = {
    bool: {"type": "boolean"},
    int: {"type": "integer", "minimum": 1},
    float: {"type": "number", "exclusiveMinimum": 0},
    str: {"type": "string", "minLength": 1},
    Path: {"type": "string", "format": "path"},
}
# By field name: the format of its text, or of each item if it is a list.
_FORMATS = {
    "allowed_domains": "host",
    "blocked_domains": "host",
    "allow_private_hosts": "host",
    "subresource_hosts": "host",
    "hosts": "host",
    "vpn_dns_ranges": "range",
    "allowed_schemes": "scheme",
    "blocked_download_extensions": "extension",
    "allowed_tags": "markup",
    "blocked_attributes": "markup",
    "env": "variable",
    "executable": "program",
    "upstream_proxy": "proxy",
    "endpoint": "endpoint",
    "searxng_url": "url",
    "brave_url": "url",
}
_KEY_FORMATS = {"domains": "host", "hosts": "host", "secrets": "name", "profiles": "name"}


@cache
def settings_schema() -> Schema:
    schema = _describe(Settings, "")
    keys = schema["properties"]
    del keys["source"], keys["guard_mode"], schema["required"]
    keys["version"] = {"type": "integer", "const": FORMAT_VERSION}
    keys.update(dict.fromkeys(SWITCHES, _SCALARS[bool]))
    keys["guard"]["properties"]["mode"] = _describe(GuardMode, "mode")
    keys["guard"]["properties"]["max_typed_text_length"]["minimum"] = 0
    for section in ("audit", "files"):  # Their folders have defaults that depend on the user.
        del keys[section]["required"]
    for section in ("secrets", "profiles"):
        keys[section]["additionalProperties"]["properties"]["hosts"]["minItems"] = 1
    return schema


def key_paths(schema: Schema, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Every key that a policy may hold, with NAME for one that the operator chooses."""
    for key, child in schema.get("properties", {}).items():
        yield (*path, key)
        yield from key_paths(child, (*path, key))
    if schema.get("additionalProperties"):
        yield from key_paths(schema["additionalProperties"], (*path, "NAME"))


def _describe(hint: Any, name: str) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_dataclass(hint):
        hints = get_type_hints(hint)
        return {
            "type": "object",
            "properties": {key: _describe(child, key) for key, child in hints.items()},
            "required": [f.name for f in fields(hint) if f.default is f.default_factory is MISSING],
            "additionalProperties": False,
        }
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is Mapping:
        return {
            "type": "object",
            "propertyNames": {"type": "string", "format": _KEY_FORMATS[name]},
            "additionalProperties": _describe(arguments[1], name),
        }
    if origin in (tuple, Sequence):
        return {"type": "array", "items": _describe(arguments[0], name)}
    if type(None) in arguments:  # A null is read as a key left out, so it never reaches the schema.
        return _describe(arguments[0], name)
    return _SCALARS[hint] | ({"format": _FORMATS[name]} if name in _FORMATS else {})
