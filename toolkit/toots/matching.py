"""Many RE2 patterns over many passages in one pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import re2

from .folding import END, fold_text

_SPACING = r"[\\s*_~\\x22',-]+"
_END = END.encode()


def compile_bytes(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def rule_pattern(pattern: str) -> str:
    """A rule as RE2 runs it: folded like the text, with its spaces widened."""
    folded = re.sub(r"[^\x00-\x7f]", _either_case, pattern)
    return re.sub(" ", _SPACING, folded)


def _either_case(letter: re.Match[str]) -> str:
    """Both spellings, as a capital may look like a Latin letter when its lower case does not."""
    lower, upper = fold_text(letter[0]), fold_text(letter[0].upper())
    return lower if lower == upper else f"(?:{lower}|{upper})"


class PatternSet:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._each = [compile_bytes(pattern) for pattern in patterns]
        self._set = re2.Set.SearchSet(_options())
        for pattern in patterns:
            self._set.Add(pattern.encode())
        self._set.Compile()

    def matching(self, text: bytes) -> list[int]:
        """The numbers of the patterns that occur."""
        return sorted(self._set.Match(text) or ())

    def first_matches(self, text: bytes) -> list[tuple[int, int]]:
        """(pattern, offset) for each pattern that occurs."""
        return [(number, self._each[number].search(text).start()) for number in self.matching(text)]

    def scan(self, folded: bytes) -> Iterator[tuple[int, int, int]]:
        """(pattern, passage, offset in it) for each pattern's first match in each passage."""
        for number in self.matching(folded):
            passage = start = 0
            while match := self._each[number].search(folded, max(start - 1, 0)):
                last = match.end() - 1
                passage += folded.count(_END, start, last)
                start = folded.rfind(_END, 0, last) + 1
                yield number, passage, len(folded[start : match.start()].decode(errors="ignore"))
                passage += 1
                start = folded.index(_END, last) + 1


def _options() -> Any:
    options = re2.Options()
    # Matching bytes keeps the automata small; no pattern has a class of non-ASCII letters.
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.max_mem = 16 << 20
    return options
