"""Plain text as passages."""

import re

# A passage is a fenced block, or a line with the lines that wrap from it. A blank line, a list
# marker, a heading, a quote or a table row starts a new one, and so does a line after one that
# is short or ends a sentence.
_LINE = re.compile(r"\S[^\n]*")
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s|[|>]")
_FENCES = ("```", "~~~")
_WRAPPED_LINE_CHARS = 50


def passage_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    previous = ""
    fence_start: int | None = None
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        start, end = match.start(), match.start() + len(line)
        if line.startswith(_FENCES) and line.count(line[:3]) == 1:
            if fence_start is None:
                fence_start = len(spans)
            else:
                start = spans[fence_start][0]
                del spans[fence_start:]
                fence_start = None
        elif spans and text.count("\n", spans[-1][1], start) == 1 and _wraps(previous, line):
            start = spans.pop()[0]
        spans.append((start, end))
        previous = line
    return spans


def split_passages(text: str) -> list[str]:
    return [text[start:end] for start, end in passage_spans(text)]


def _wraps(previous: str, line: str) -> bool:
    if _MARKER.match(line) or previous.startswith(("#", "|", *_FENCES)):
        return False
    return len(previous) >= _WRAPPED_LINE_CHARS and previous[-1] not in '.!?。！？"”)'
