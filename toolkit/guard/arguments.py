"""Finds the URLs, text, paths and HTML in another framework's action parameters."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

Kind = Literal["download", "upload", "navigate", "input", "html", "unknown"]
Role = Literal["url", "path", "text", "html", "file_name", "other"]

_ACTIONS: dict[Kind, tuple[str, ...]] = {
    "download": ("download", "download_file", "save_file"),
    "upload": ("upload", "upload_file", "attach_file"),
    "navigate": ("navigate", "go_to_url", "goto", "open_tab", "open_url", "visit"),
    "input": ("input", "input_text", "type", "fill", "send_keys", "search", "web_search"),
    "html": ("parse_dom", "read_dom", "extract_html", "get_html", "scrape"),
}
_KEYS: dict[Role, tuple[str, ...]] = {
    "url": ("url", "uri", "link", "href", "target_url"),
    "path": ("path", "file_path", "filepath", "file", "source", "local_path"),
    "text": ("text", "value", "input", "keys", "content", "query"),
    "html": ("html", "dom", "page_source", "body"),
    "file_name": ("filename", "file_name", "save_as", "suggested_filename"),
}
_KIND_OF = {name: kind for kind, names in _ACTIONS.items() for name in names}
_ROLE_OF = {
    key + plural: role for role, keys in _KEYS.items() for key in keys for plural in ("", "s")
}


class Argument(NamedTuple):
    """`place` is the chain of keys that leads to the value."""

    place: tuple[str, ...]
    kind: Kind
    role: Role
    value: str


def kind_of(action: str) -> Kind:
    action = action.strip().lower()
    return _KIND_OF.get(action, "download" if "download" in action else "unknown")


def arguments(action: str, params: object) -> Iterator[Argument]:
    """Every value at any depth. One under a key that we do not know keeps its parent's role."""
    stack: list[tuple[tuple[str, ...], Kind, Role, object]] = [
        ((), kind_of(action), "other", params)
    ]
    # Holding each container keeps its id from being reused.
    opened: dict[tuple[int, Kind, Role], object] = {}
    while stack:
        place, kind, role, value = stack.pop()
        if value is None:
            continue
        if isinstance(value, str | int | float):
            yield Argument(place, kind, role if isinstance(value, str) else "other", str(value))
        elif isinstance(value, bytes | os.PathLike):
            yield Argument(place, kind, role, os.fsdecode(value))
        elif (id(value), kind, role) not in opened:
            opened[id(value), kind, role] = value
            children = _children(value)
            if children is None:
                yield Argument(place, kind, role, str(value))
                continue
            for key, child in children:
                name = key.lower()
                child_kind = _KIND_OF.get(name, kind) if kind == "unknown" else kind
                is_markup = name == "content" and child_kind == "html"
                child_role = "html" if is_markup else _ROLE_OF.get(name, role)
                stack.append(((*place, key), child_kind, child_role, child))


def _children(value: object) -> list[tuple[str, object]] | None:
    if dump := getattr(value, "model_dump", None):
        value = dump()
    if isinstance(value, Mapping):
        return [(str(key), child) for key, child in value.items()]
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [(str(index), child) for index, child in enumerate(value)]
    return None
