"""YAML text to nodes, with syntax errors put in an operator's words.

PyYAML's own messages quote the offending line, which may hold a password, so none is passed on.
"""

from __future__ import annotations

import re
from pathlib import Path

import yaml

from ..errors import ConfigError

_ADVICE = (
    (r"'\\t'", "a tab is not allowed here; indent with spaces"),
    ("'`'", "a backtick cannot start YAML; remove any Markdown fence round the policy"),
    (
        "mapping values are not allowed|could not find expected ':'",
        "this line or the one above is not `key: value`; check the indentation, the colon and "
        "the space after it, and quote a value that holds a colon",
    ),
    (
        "block end|block mapping|block collection|sequence entries|<document start>",
        "the indentation does not line up with the lines above, or a value needs quotes",
    ),
    ("escape", "a backslash in double quotes starts an escape; use single quotes"),
    ("quoted scalar", "a quote is never closed"),
    ("flow", "a list or map written on one line is not closed, or an item in it needs quotes"),
    ("single document", "a second YAML document starts here; remove the --- line"),
    ("alias|anchor|tag|cannot start any token", "a value that starts with a symbol needs quotes"),
)
# Text copied from a web page has no-break spaces, which YAML takes for part of a key or a value.
_LAYOUT = re.compile(r"^[^\S\n]*(?:-[^\S\n]+)?(?:[^\s\"']+:[^\S\n]+)?|[^\S\n]#", re.MULTILINE)
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u3000]")


class _Loader(yaml.SafeLoader):
    def __init__(self, text: str | bytes) -> None:
        super().__init__(text)
        self.buffer = _LAYOUT.sub(lambda found: _ODD_SPACE.sub(" ", found[0]), self.buffer)

    def fetch_alias(self) -> None:
        """An unquoted `*.example.com` is a host. As an alias it could only be an error."""
        if self.peek(1) == ".":
            self.fetch_plain()
        else:
            super().fetch_alias()


def error_at(source: Path, line: int, problem: str) -> ConfigError:
    return ConfigError(f"{source}, line {line}: {problem}.")


def compose(text: str | bytes, source: Path) -> yaml.Node | None:
    """Nodes keep their lines, and their text as typed: `no` and `010` are not yet anything else."""
    try:
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        said = f"{error.context} {error.problem}"
        advice = next((a for sign, a in _ADVICE if re.search(sign, said)), "this is not valid YAML")
        # What was left open is noticed only at some later line.
        left_open = re.search("quoted scalar|flow [sm]|simple key", said) and r"'\t'" not in said
        mark = error.context_mark if left_open else error.problem_mark
        raise error_at(source, mark.line + 1 if mark else 1, advice) from None
    except yaml.reader.ReaderError as error:
        before = text[: error.position]
        line = 1 + (before.count("\n") if isinstance(before, str) else before.count(b"\n"))
        raise error_at(
            source, line, "this is not UTF-8 text, or holds a control character; save it as UTF-8"
        ) from None
    except RecursionError:
        raise error_at(source, 1, "the values are nested too deeply to be a policy") from None
    return node
