"""Finds what a script reaches for, on its syntax tree.

JavaScript can always hide a name from a reader of its source. This stops the plain and the
lightly disguised; the inert copy is what contains the rest.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")

_RUNS_TEXT = "runs text as code"
_USES_NETWORK = "uses the network"
_READS_STORAGE = "reaches cookies, storage or the clipboard"
_NAVIGATES = "navigates, submits or loads something in the live page"
_HIDES_A_NAME = "hides what it reaches for"


def _table(reasons: dict[str, str]) -> dict[str, str]:
    return {name: reason for reason, names in reasons.items() for name in names.split()}


# Refused as a global and as a property of anything.
_ANYWHERE = _table({
    _RUNS_TEXT: "eval Function execScript importScripts WebAssembly",
    _USES_NETWORK: "fetch fetchLater XMLHttpRequest WebSocket WebSocketStream WebTransport "
    "EventSource RTCPeerConnection webkitRTCPeerConnection sendBeacon SharedWorker serviceWorker",
    _READS_STORAGE: "cookieStore localStorage sessionStorage indexedDB",
})  # fmt: skip
# Everyday words, refused only as a global or as a property of one of _ROOTS.
_ON_ROOTS = _table({
    _RUNS_TEXT: "Worker write writeln",
    _USES_NETWORK: "open",
    _READS_STORAGE: "cookie caches clipboard credentials storage",
})  # fmt: skip
# Harmless in the inert copy.
_LIVE_ANYWHERE = _table({
    _NAVIGATES: "Image Audio FontFace submit requestSubmit postMessage navigation insertRule "
    "insertAdjacentHTML setHTMLUnsafe createContextualFragment setAttributeNS setAttributeNode",
    _HIDES_A_NAME: "Reflect getOwnPropertyDescriptor getOwnPropertyDescriptors __lookupGetter__ "
    "__lookupSetter__",
    _READS_STORAGE: "cookie",
})  # fmt: skip
_LOADING_PROPERTIES = frozenset({
    "location", "href", "src", "srcset", "srcdoc", "action", "formaction", "ping", "poster",
    "innerhtml", "outerhtml",
})  # fmt: skip
_LOADING_TAGS = frozenset({"script", "iframe", "frame", "object", "embed", "link", "meta", "base"})
_WINDOWS = frozenset({"window", "self", "globalThis", "top", "parent", "frames", "opener"})
_WINDOW_PROPERTIES = _WINDOWS | {"defaultView", "contentWindow"}
_ROOTS = _WINDOW_PROPERTIES | {"document", "ownerDocument", "contentDocument", "navigator"}

_ACCESSES = ("member_expression", "subscript_expression")
_SCOPES = (
    *FUNCTIONS, "function_declaration", "generator_function_declaration", "method_definition",
    "statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body",
)  # fmt: skip
# For each kind of node, the field that holds the names it declares.
_DECLARES = {
    "variable_declarator": "name",
    "arrow_function": "parameter",
    "catch_clause": "parameter",
    "function_declaration": "name",
    "class_declaration": "name",
}
_ESCAPE = re.compile(r"\\(?:x(\w\w)|u\{(\w+)\}|u(\w{4})|([0-7]{1,3})|\r?\n|(.))", re.DOTALL)
_FOLDED_PIECES = 64


def parts(node: Node) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"]


def forbidden_use(program: Node, *, live: bool) -> str | None:
    """The first reason to refuse the script, worded to follow "The script"."""
    screen = _Screen(program, live)
    return next(filter(None, (screen.reason(*each) for each in screen.nodes)), None)


class _Screen:
    def __init__(self, program: Node, live: bool) -> None:
        self._live = live
        self._anywhere = {**_ANYWHERE, **_LIVE_ANYWHERE} if live else _ANYWHERE
        self._scopes: defaultdict[str, list[range]] = defaultdict(list)
        # Each node with its parent: asking tree-sitter for one takes time in proportion to depth.
        self.nodes: list[tuple[Node, Node]] = []
        stack = [(program, program, program)]
        while stack:
            node, parent, scope = stack.pop()
            self.nodes.append((node, parent))
            inner = node if node.type in _SCOPES else scope
            for name in _declared(node):
                owner = scope if node.type == "function_declaration" else inner
                self._scopes[name].append(range(owner.start_byte, owner.end_byte))
            stack += [(child, node, inner) for child in reversed(node.named_children)]

    def reason(self, node: Node, parent: Node) -> str | None:
        kind = node.type
        if kind in ("identifier", "shorthand_property_identifier"):
            return self._global_reason(node, parent)
        if kind in _ACCESSES:
            return self._access_reason(node, parent)
        if kind == "object_pattern":
            return self._unpacking_reason(node, parent)
        if kind == "call_expression":
            return self._call_reason(node)
        if kind in ("assignment_expression", "augmented_assignment_expression") and self._live:
            return self._assignment_reason(parts(node)[0])
        if kind in ("import", "import_statement"):
            return f"{_RUNS_TEXT} (import)"
        # An HTML comment is where this parser and the browser's may disagree on what is code.
        return _HIDES_A_NAME if kind in ("with_statement", "html_comment") else None

    def _global_reason(self, node: Node, parent: Node) -> str | None:
        name = _text(node)
        reason = self._anywhere.get(name) or _ON_ROOTS.get(name)
        if reason and self._is_global(node):
            return f"{reason} ({name})"
        return self._alias_reason(node, parent) if name in _WINDOWS else None

    def _alias_reason(self, node: Node, parent: Node) -> str | None:
        """Under another name, the window's properties would no longer be recognised."""
        is_used_in_place = parent.type in (*_ACCESSES, "unary_expression", "binary_expression")
        if self._live and not is_used_in_place and self._name_of(node) in _WINDOW_PROPERTIES:
            return f"{_HIDES_A_NAME} (the window is passed on)"
        return None

    def _access_reason(self, node: Node, parent: Node) -> str | None:
        owner, name = parts(node)[0], _property(node)
        if name == "constructor" and not (parent.type in _ACCESSES and _property(parent) == "name"):
            return f"{_RUNS_TEXT} (constructor)"
        if name in ("defaultView", "contentWindow") and (alias := self._alias_reason(node, parent)):
            return alias
        return self._property_reason(name, owner)

    def _unpacking_reason(self, pattern: Node, parent: Node) -> str | None:
        owner = parent.child_by_field_name("value") or parent.child_by_field_name("right")
        for each in parts(pattern):
            key = each if each.type == "shorthand_property_identifier_pattern" else parts(each)[0]
            name = _text(key) if "identifier" in key.type else _constant(key)
            if name == "constructor":
                return f"{_RUNS_TEXT} (constructor)"
            if reason := self._property_reason(name, owner):
                return reason
        return None

    def _property_reason(self, name: str | None, owner: Node | None) -> str | None:
        is_on_root = owner is not None and self._name_of(owner) in _ROOTS
        if name is None:
            return f"{_HIDES_A_NAME} (a computed property of a global)" if is_on_root else None
        reason = self._anywhere.get(name) or (_ON_ROOTS.get(name) if is_on_root else None)
        return f"{reason} ({name})" if reason else None

    def _call_reason(self, call: Node) -> str | None:
        callee, given = parts(call)[0], parts(parts(call)[-1])
        name = self._name_of(callee)
        first = _constant(given[0]) if given else None
        if name in ("setTimeout", "setInterval") and given and _is_text(given[0]):
            return f"{_RUNS_TEXT} ({name})"
        if name == "createElement" and (first or "").lower() == "script":
            return f"{_RUNS_TEXT} (a script element)"
        if not self._live:
            return None
        if name in ("createElement", "setAttribute"):
            refused = _LOADING_TAGS if name == "createElement" else _LOADING_PROPERTIES
            if first is None or first.lower() in refused or first.lower().startswith("on"):
                return f"{_NAVIGATES} ({name})"
        if name in ("assign", "replace") and self._is_on_location(callee):
            return f"{_NAVIGATES} (location)"
        return None

    def _assignment_reason(self, target: Node) -> str | None:
        name = (self._name_of(target) or "").lower()
        if name in _LOADING_PROPERTIES:
            return f"{_NAVIGATES} ({name})"
        return f"{_NAVIGATES} (location)" if self._is_on_location(target) else None

    def _is_on_location(self, node: Node) -> bool:
        return node.type in _ACCESSES and self._name_of(parts(node)[0]) == "location"

    def _is_global(self, identifier: Node) -> bool:
        scopes = self._scopes.get(_text(identifier), ())
        return not any(identifier.start_byte in scope for scope in scopes)

    def _name_of(self, node: Node) -> str | None:
        """The global or property that an expression ends in; None for a local variable."""
        while node.type in ("parenthesized_expression", "sequence_expression"):
            node = parts(node)[-1]
        if node.type in _ACCESSES:
            name = _property(node)
            # `box.top` and `tree.parent` are not windows; `window.top` is.
            is_everyday = name in _WINDOWS and _last_word(parts(node)[0]) not in _ROOTS
            return None if is_everyday else name
        if node.type in ("identifier", "shorthand_property_identifier") and self._is_global(node):
            return _text(node)
        return None


def _last_word(node: Node) -> str | None:
    if node.type in _ACCESSES:
        return _property(node)
    return _text(node) if node.type == "identifier" else None


def _declared(node: Node) -> Iterator[str]:
    if node.type == "formal_parameters":
        patterns: list[Node | None] = [node]
    elif node.type == "for_in_statement" and node.child_by_field_name("kind"):
        patterns = [node.child_by_field_name("left")]
    else:
        patterns = (
            [node.child_by_field_name(_DECLARES[node.type])] if node.type in _DECLARES else []
        )
    while patterns:
        if (pattern := patterns.pop()) is None:
            continue
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield _text(pattern)
        elif pattern.type == "pair_pattern":
            patterns.append(pattern.child_by_field_name("value"))
        elif pattern.type.endswith("assignment_pattern"):
            patterns.append(pattern.child_by_field_name("left"))
        else:
            patterns += parts(pattern)


def _property(access: Node) -> str | None:
    key = parts(access)[-1]
    return _text(key) if access.type == "member_expression" else _constant(key)


def _is_text(node: Node) -> bool:
    return node.type in ("template_string", "binary_expression") or _constant(node) is not None


def _constant(node: Node) -> str | None:
    """The value of literals joined by `+`, such as `"ev" + 'al'`."""
    pieces: list[str] = []
    stack = [node]
    for _ in range(_FOLDED_PIECES):
        if not stack:
            return "".join(pieces)
        node = stack.pop()
        if node.type == "number":
            pieces.append(_text(node))
        elif node.type in ("string", "template_string"):
            if any(each.type == "template_substitution" for each in node.named_children):
                return None
            pieces.append(_text(node)[1:-1])
        elif node.type in ("parenthesized_expression", "computed_property_name") or (
            node.type == "binary_expression" and any(each.type == "+" for each in node.children)
        ):
            stack += reversed(parts(node))
        else:
            return None
    return None


def _text(node: Node) -> str:
    """With escapes undone, which names may have too: `\\u0065val` is `eval`."""
    return _ESCAPE.sub(_unescaped, (node.text or b"").decode())


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    try:
        if digits or escape[4]:
            return chr(int(digits, 16) if digits else int(escape[4], 8))
    except (ValueError, OverflowError):
        return escape[0]
    return escape[5] or ""
