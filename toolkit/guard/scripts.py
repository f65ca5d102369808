"""Scripts for `evaluate`: one callable form for them, and the rules on them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ..config.settings import Settings
from ..errors import BrowserError
from ..toots import matches_wildcard
from .script_screen import FUNCTIONS, forbidden_use, parts
from .verdict import Violation

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")


def as_function(source: str) -> str:
    """An async function of `arg`, from a function, an expression or a body.

    A body that ends in an expression returns it; one that ends in a function calls it.
    """
    if (expression := _as_expression(source)) is not None:
        return f"async (arg) => ({source}\n){'(arg)' if _is_function(expression) else ''}"
    program = _parse(source)
    if program.has_error:
        raise _syntax_error(program)
    statements = [each for each in parts(program) if each.type != "empty_statement"]
    if not statements:
        raise BrowserError("script_error", "The script is empty; give one such as document.title.")
    code, last = source.encode(), statements[-1]
    if last.type == "expression_statement":
        value = parts(last)[0]
        call = b"(arg)" if _is_function(value) else b""
        code = b"%s;return (%s\n)%s" % (code[: last.start_byte], value.text, call)
    elif all(each.type in _FUNCTION_DECLARATIONS for each in statements):
        code += b"\n;return %s(arg)" % parts(last)[0].text
    # The inner block lets the body declare an `arg` of its own.
    return f"async (arg) => {{{{{code.decode()}\n}}}}"


def script_violations(source: str, settings: Settings) -> list[Violation]:
    limit = settings.limits.script_chars
    if len(source) > limit:
        message = f"The script has {len(source)} characters and limits.script_chars is {limit}."
        return [Violation("SCRIPT-001", "MEDIUM", message, "Shorten it.", "always")]
    for pattern in settings.toots.block_patterns:
        if matches_wildcard(pattern, source):
            shown = pattern.replace("[", "(").replace("]", ")")
            message = f"The script matches {shown!r} in toots.block_patterns."
            return [Violation("SCRIPT-002", "HIGH", message, "Write it without that.")]
    # What is screened is what will run, wrapper included.
    program = _parse(as_function(source))
    if program.has_error:
        raise _syntax_error(program)
    if use := forbidden_use(program, live=not settings.enable_js_sandbox):
        fix = "Read the page with plain DOM calls, and act on it with the other actions."
        return [Violation("SCRIPT-003", "HIGH", f"The script {use}.", fix)]
    return []


@cache
def _language() -> Language:
    import tree_sitter_javascript
    from tree_sitter import Language

    return Language(tree_sitter_javascript.language())


def _parse(source: str) -> Node:
    from tree_sitter import Parser

    try:
        return Parser(_language()).parse(source.encode()).root_node
    except UnicodeEncodeError:
        message = "The script holds half of a surrogate pair; write it as an escape."
        raise BrowserError("script_error", message) from None


def _as_expression(source: str) -> Node | None:
    """None also for `1); (2`, which parses in parentheses by breaking out of them."""
    program = _parse(f"({source}\n)")
    if program.has_error or len(statements := parts(program)) != 1:
        return None
    whole = parts(statements[0])[0]
    if whole.type != "parenthesized_expression":
        return None
    inner = parts(whole)[0]
    # `{ return (1) }` and `{ if (a) { b() } }` also parse as objects, with oddly named methods.
    is_block = inner.type == "object" and any(
        each.type == "method_definition" for each in parts(inner)
    )
    return None if is_block and not _parse(source).has_error else whole


def _is_function(node: Node) -> bool:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node.type in FUNCTIONS


def _syntax_error(node: Node) -> BrowserError:
    while not node.is_error and (faulty := [each for each in node.children if each.has_error]):
        node = faulty[0]
    return BrowserError(
        "script_error",
        f"The script has a syntax error on line {node.start_point[0] + 1}; "
        "give a JavaScript expression, function or function body.",
    )
