"""A policy's YAML as plain, checked data that remembers the line of each key."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any
from unicodedata import normalize

from jsonschema import Draft202012Validator, ValidationError
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..errors import ConfigError
from .schema import FORMAT_VERSION, Schema, key_paths, settings_schema
from .syntax import compose, error_at
from .values import WORD_FORMATS, read_boolean, read_number, read_text

KeyPath = tuple[str | int, ...]

_YAML_TAG = "tag:yaml.org,2002:"
_CURLY_QUOTED = re.compile("[“„](.*)[”“]|‘(.*)’")
_KINDS = {
    "object": "a section of indented `key: value` lines, with a space after each colon",
    "array": "a list, with each item on a line that starts with a dash",
    "string": "one piece of text; quote it if it holds brackets or a colon",
    "boolean": "true or false",
    "integer": "a whole number such as 30",
    "number": "a number such as 30 or 0.5",
}


class Document:
    """`data` holds only the keys that were given a value."""

    def __init__(self, text: str | bytes, source: Path) -> None:
        self.source = source
        self.lines: dict[KeyPath, int] = {}
        root, schema = compose(text, source), settings_schema()
        self.data: dict[str, Any] = {}
        if root is not None and not _is_null(root):
            self._check_version(root)
            self.data = self._read(root, schema, ())
        errors = Draft202012Validator(schema).iter_errors(self.data)
        first = min(errors, key=lambda error: self.lines[tuple(error.path)], default=None)
        if first is not None:
            raise self.error(tuple(first.path), _explain(first))

    def error(self, path: KeyPath, problem: str) -> ConfigError:
        key = ".".join(part for part in path if isinstance(part, str)) or "the policy"
        return error_at(self.source, self.lines[path], f"{key}: {problem}")

    def _check_version(self, root: Node) -> None:
        """Comes first, since a later format's keys would otherwise be reported as typos."""
        for key, value in root.value if isinstance(root, MappingNode) else ():
            if key.value == "version" and not _is_null(value):
                self.lines["version",] = _line(key)
                if self._read(value, {"type": "integer"}, ("version",)) != FORMAT_VERSION:
                    raise self.error(
                        ("version",), f"this release reads version {FORMAT_VERSION} only"
                    )

    def _read(self, node: Node, schema: Schema, path: KeyPath) -> Any:
        """Read a node as the schema expects. What cannot be is left for the validator to name."""
        self.lines.setdefault(path, _line(node))
        if not node.tag.startswith(_YAML_TAG) or node.tag.startswith(f"{_YAML_TAG}python"):
            raise self.error(path, "YAML tags are not read; quote a value that starts with a !")
        if schema["type"] == "object":
            return self._read_section(node, schema, path)
        if schema["type"] == "array":
            if isinstance(node, MappingNode):
                return None
            items = enumerate(_items(node, schema["items"]))
            return [self._read(item, schema["items"], (*path, n)) for n, item in items]
        if not isinstance(node, ScalarNode):
            return None
        try:
            return self._read_scalar(node, schema, str(path[-1]))
        except ValueError as error:
            raise self.error(path, str(error)) from None

    def _read_scalar(self, node: ScalarNode, schema: Schema, key: str) -> Any:
        text = _text(node).strip()
        word = normalize("NFKC", text).lower()  # An East Asian keyboard types full-width letters.
        if schema["type"] == "boolean":
            return read_boolean(word)
        if schema["type"] != "string":
            return read_number(word, key, whole=schema["type"] == "integer")
        if "enum" in schema:
            return word
        if "format" in schema:
            return read_text(text, schema["format"], self.source.parent)
        return _text(node)

    def _read_section(self, node: Node, schema: Schema, path: KeyPath) -> dict[str, Any] | None:
        pairs = _pairs(node, schema)
        if pairs is None:
            return None
        section: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for key_node, value in pairs:
            key = self._read_key(key_node, schema, path)
            here = (*path, key)
            self.lines[here] = _line(key_node)
            if key in seen:
                raise self.error(here, f"is already set on line {seen[key]}; keep one of the two")
            seen[key] = _line(key_node)
            child = schema.get("properties", {}).get(key) or schema["additionalProperties"]
            if not child:
                raise self.error(here, self._nearest(here))
            if not _is_null(value):
                section[key] = self._read(value, child, here)
            elif "propertyNames" in schema:
                section[key] = {"object": {}, "array": []}.get(child["type"])
            elif key == "allowed_domains" and not value.value:
                # Commenting out the last entry of an allow-list must not open every site.
                raise self.error(
                    here,
                    "has no entries, which could mean any site or none; "
                    "write null for any, or an empty pair of square brackets for none",
                )
        return section

    def _read_key(self, node: Node, schema: Schema, path: KeyPath) -> str:
        line = _line(node)
        if not isinstance(node, ScalarNode):
            raise error_at(self.source, line, "a key must be text; quote one that holds brackets")
        if "propertyNames" not in schema:
            return _text(node).strip()
        try:
            return str(self._read_scalar(node, schema["propertyNames"], ""))
        except ValueError as error:
            raise error_at(self.source, line, f"{'.'.join(map(str, path))}: {error}") from None

    def _nearest(self, path: KeyPath) -> str:
        """Of equally near keys, prefer this section's, then that of the last section opened."""
        key = str(path[-1]).lower().replace("-", "_")
        opened = {seen[0]: line for seen, line in self.lines.items() if len(seen) == 1}

        def nearness(known: tuple[str, ...]) -> tuple[float, int]:
            likeness = max(
                SequenceMatcher(None, key, name).ratio() for name in (known[-1], ".".join(known))
            )
            same_section = len(known) == len(path) and known[:-1][:1] == path[:-1][:1]
            return likeness + (0.15 if same_section else 0), opened.get(known[0], 0)

        *section, name = max(key_paths(settings_schema()), key=nearness)
        where = f"indented under {'.'.join(section)}" if section else "at the top level"
        return f"is not a key here; the nearest is {name}, {where}"


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and node.tag == f"{_YAML_TAG}null"


def _text(node: ScalarNode) -> str:
    """Word processors curl quotes, which YAML then takes for part of the value."""
    curly = _CURLY_QUOTED.fullmatch(node.value) if node.style is None else None
    return str(curly[1] or curly[2] or "" if curly else node.value)


def _items(node: Node, schema: Schema) -> list[Node]:
    """A single value stands for a list of one, and `a.com, b.com` for a list of two."""
    items: list[Node] = []
    for item in node.value if isinstance(node, SequenceNode) else [node]:
        if _is_null(item) and not item.value:
            continue
        if isinstance(item, ScalarNode) and schema.get("format") in WORD_FORMATS:
            words = re.findall(r"[^\s,;]+", item.value) or [""]
            items += [ScalarNode(item.tag, word, item.start_mark) for word in words]
        else:
            items.append(item)
    return items


def _pairs(node: Node, schema: Schema) -> list[tuple[Node, Node]] | None:
    """The keys and values of a section. A map from hosts to lists may be just a list of hosts."""
    if isinstance(node, MappingNode):
        merges = [value for key, value in node.value if key.tag == f"{_YAML_TAG}merge"]
        own = [pair for pair in node.value if pair[0].tag != f"{_YAML_TAG}merge"]
        inherited = {
            str(key.value): (key, value)
            for merge in merges
            for parent in reversed(_items(merge, {}))
            for key, value in (
                parent.value if isinstance(parent, MappingNode) else [(parent, parent)]
            )
        }
        for key, _ in own:
            inherited.pop(str(key.value), None)
        return [*inherited.values(), *own]
    if "propertyNames" not in schema or schema["additionalProperties"]["type"] != "array":
        return None
    nothing = ScalarNode(f"{_YAML_TAG}null", "")
    return [
        pair
        for item in _items(node, schema["propertyNames"])
        for pair in (item.value if isinstance(item, MappingNode) else [(item, nothing)])
    ]


def _explain(error: ValidationError) -> str:
    schema: Any = error.schema
    if "enum" in schema:
        given = f", not {error.instance[:40]!r}" if isinstance(error.instance, str) else ""
        return f"must be one of {', '.join(schema['enum'])}{given}"
    if error.validator == "required" and isinstance(error.instance, dict):
        missing = [key for key in schema["required"] if key not in error.instance]
        return f"needs {' and '.join(missing)}, indented under it"
    if error.validator == "minimum":
        return f"must be at least {schema['minimum']}"
    if error.validator == "exclusiveMinimum":
        return f"must be more than {schema['exclusiveMinimum']}"
    if error.validator in ("minItems", "minLength"):
        return "must not be empty"
    return f"must be {_KINDS[schema['type']]}"
