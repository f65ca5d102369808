"""From what the agent wrote to typed parameters. Nothing malformed is repaired."""

from __future__ import annotations

import difflib
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..errors import BrowserError
from .declaration import ACTIONS, Action, Kind, Param

MAX_VALUE_CHARS = 200_000
MAX_FIELDS = 100
_LONGEST_TIMEOUT = 600
_REF = re.compile(r"\s*@?e?([0-9]{1,9})\s*")
_DURATION = re.compile(r"([0-9]+(?:\.[0-9]+)?|\.[0-9]+) *(ms|s|secs?|seconds?|m|mins?|minutes?)?")
_NAME = re.compile(r"\w[\w.-]{0,63}")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))")
_LOOPBACK = re.compile(r"(localhost|127\.[0-9.]+|\[::1\])(?:[:/?#]|$)", re.I)
_NEXT_FIELD = re.compile(r"[;\n](?=[ \t]*@?e?[0-9]{1,9} *=)")
_UNSEPARATED_FIELD = re.compile(r"[\s,]@?e?[0-9]{1,9}=")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}
# What other browser tools call these, which is no likeness of spelling.
_OTHER_NAMES = {
    "goto": "navigate", "visit": "navigate", "go": "navigate", "read": "snapshot",
    "input": "type", "js": "evaluate", "eval": "evaluate", "quit": "close", "href": "url",
    "selector": "ref", "element": "ref", "id": "ref", "value": "text", "script": "fn",
    "code": "fn", "expression": "fn", "query": "text", "text": "value", "file": "path",
    "act": "click", "start": "navigate", "stop": "close", "targeturl": "url", "option": "value",
}  # fmt: skip


def find_action(name: object) -> Action:
    if isinstance(name, str) and name in ACTIONS:
        return ACTIONS[name]
    raise BrowserError(
        "unknown_action",
        f"There is no action {_quoted(name)}; the nearest is {_nearest(name, ACTIONS)}, "
        "and help lists them all.",
    )


def validate(action: Action, given: Mapping[str, Any]) -> dict[str, Any]:
    declared = action.all_params
    given = _with_fields_gathered(action, {k: v for k, v in given.items() if v is not None})
    for name in given:
        if name not in declared:
            raise BrowserError(
                "unknown_parameter",
                f"{action.name} has no parameter {_quoted(name)}; the nearest is "
                f"{_nearest(name, declared)}. It takes {', '.join(declared)}.",
            )
    params = {}
    for name, param in declared.items():
        if name in given:
            try:
                params[name] = _convert(param, given[name])
            except ValueError as error:
                raise invalid(f"{name} {error}.") from None
        elif param.required:
            raise BrowserError(
                "missing_parameter", f"{action.name} needs {name}. {param.description}"
            )
        else:
            params[name] = param.default
    chosen = [name for name in action.one_of if params[name] is not None]
    if action.one_of and len(chosen) != 1:
        code = "invalid_parameter" if chosen else "missing_parameter"
        raise BrowserError(code, f"{action.name} needs exactly one of {', '.join(action.one_of)}.")
    return params


def invalid(message: str) -> BrowserError:
    return BrowserError("invalid_parameter", message)


def _with_fields_gathered(action: Action, given: dict[str, Any]) -> dict[str, Any]:
    """`fill e3="Ada" e4="Lovelace"` needs no quoting inside quoting."""
    if "fields" not in action.params or "fields" in given:
        return given
    fields = {name: given.pop(name) for name in list(given) if _REF.fullmatch(name)}
    return {**given, "fields": fields} if fields else given


def _convert(param: Param, value: Any) -> Any:
    if isinstance(value, str):
        _within_limit(value)
    converted = _CONVERTERS[param.kind](value)
    if param.choices:
        converted = converted.strip().lower()
        if converted not in param.choices:
            raise ValueError(f"must be one of {', '.join(param.choices)}, not {_quoted(value)}")
    if param.bounds and not param.bounds[0] <= converted <= param.bounds[1]:
        raise ValueError(f"must be from {param.bounds[0]:,} to {param.bounds[1]:,}")
    return converted


def _within_limit(text: str) -> str:
    if len(text) > MAX_VALUE_CHARS:
        raise ValueError(f"is over the limit of {MAX_VALUE_CHARS:,} characters")
    return text


def _spelling(value: Any) -> str:
    """A number or a word as written. Anything else is empty, which every caller refuses."""
    return str(value).strip().lower() if isinstance(value, str | int | float) else ""


def _string(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        raise ValueError("must be text")
    try:
        return _within_limit(str(value)).encode().decode()
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair") from None


def boolean(value: Any) -> bool:
    if (found := _BOOLEANS.get(_spelling(value))) is None:
        raise ValueError("must be true or false")
    return found


def _number(value: Any) -> float:
    try:
        if math.isfinite(number := float(_spelling(value))):
            return number
    except ValueError:
        pass
    raise ValueError("must be a number")


def _integer(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError("must be a whole number")
    return int(number)


class _Milliseconds(float):
    """Parameters are validated again after a hook, when 50ms must not look like a bare 50."""


def _duration(value: Any) -> float:
    if isinstance(value, _Milliseconds):
        return value
    if not (found := _DURATION.fullmatch(_spelling(value))):
        raise ValueError("must be milliseconds or have a unit, such as 30s")
    amount, unit = float(found[1]), found[2] or ""
    if not unit and 0 < amount < 100:
        raise ValueError(f"is in milliseconds; for seconds write {amount:g}s")
    milliseconds = amount * (1 if unit in ("", "ms") else 1000 if unit[0] == "s" else 60_000)
    if not 0 < milliseconds <= _LONGEST_TIMEOUT * 1000:
        raise ValueError(f"must be more than 0 and at most {_LONGEST_TIMEOUT}s")
    return _Milliseconds(milliseconds)


def _ref(value: Any) -> int:
    whole = isinstance(value, float) and value.is_integer()
    if not (found := _REF.fullmatch(_spelling(int(value) if whole else value))):
        raise ValueError("must be a number from a snapshot, such as 12")
    return int(found[1])


def _url(value: Any) -> str:
    url = _string(value).strip(" \t\r\n")
    if not url:
        raise ValueError("is empty")
    if url.startswith("/") and not url.startswith("//"):
        raise ValueError("must name a host, as in https://example.com/page")
    if _SCHEME.match(url):
        return url
    # A development server on this machine seldom has a certificate.
    return f"{'http' if _LOOPBACK.match(url) else 'https'}://{url.removeprefix('//')}"


def _thawed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _thawed(each) for key, each in value.items()}
    return [_thawed(each) for each in value] if isinstance(value, list | tuple) else value


def _json(value: Any) -> Any:
    """A cheatcode can only carry text, so an object or a list written as JSON is decoded."""
    try:
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            return json.loads(value)
    except (ValueError, RecursionError):
        return value
    try:
        encoded = json.dumps(_thawed(value), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        raise ValueError("must be made of JSON values") from None
    return value if isinstance(value, str) else json.loads(_within_limit(encoded))


def _strings(value: Any) -> str | list[str]:
    return [_string(each) for each in value] if isinstance(value, list | tuple) else _string(value)


def _written_fields(text: str) -> list[tuple[str, str]]:
    parts = [part.strip().partition("=") for part in _NEXT_FIELD.split(text.strip())]
    if not all(equals for _, equals, _ in parts):
        return []
    pairs = [(ref, value.strip()) for ref, _, value in parts]
    # A guess either way would put the wrong text in a field.
    ends_in_separator = len(pairs) > 1 and any(value.endswith(";") for _, value in pairs)
    if ends_in_separator or any(_UNSEPARATED_FIELD.search(value) for _, value in pairs):
        raise ValueError(
            "is ambiguous: put a semicolon between fields and none after the last, "
            'or give each as a parameter of its own, as in e3="Ada" e4="Lovelace"'
        )
    return pairs


def _fields(value: Any) -> dict[int, str]:
    value = _json(value)
    pairs: list[tuple[Any, Any]]
    if isinstance(value, str):
        pairs = _written_fields(value)
    elif isinstance(value, dict):
        pairs = list(value.items())
    elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
        pairs = [(each.get("ref"), each.get("value", each.get("text"))) for each in value]
    else:
        pairs = []
    if not pairs or not all(_REF.fullmatch(str(ref)) for ref, _ in pairs):
        raise ValueError("must pair refs with values, as in 3=Ada; 4=Lovelace")
    fields = {_ref(ref): _string(text) for ref, text in pairs}
    if len(fields) != len(pairs) or len(fields) > MAX_FIELDS:
        raise ValueError(f"may name each ref once, and at most {MAX_FIELDS}")
    return fields


def _name(value: Any) -> str:
    if not _NAME.fullmatch(name := _string(value)):
        raise ValueError("must be 1 to 64 letters, digits, dots, dashes or underscores")
    return name


_CONVERTERS: dict[Kind, Callable[[Any], Any]] = {
    "string": _string, "boolean": boolean, "integer": _integer, "number": _number,
    "duration": _duration, "ref": _ref, "url": _url, "script": _string, "path": _string,
    "json": _json, "fields": _fields, "strings": _strings, "name": _name,
}  # fmt: skip


def _nearest(name: object, valid: Iterable[str]) -> str:
    word, choices = str(name)[:60].lower(), list(valid)
    if _OTHER_NAMES.get(word) in choices:
        return _OTHER_NAMES[word]
    return difflib.get_close_matches(word, choices, n=1, cutoff=0)[0]


def _quoted(value: object) -> str:
    return json.dumps(str(value)[:60])
