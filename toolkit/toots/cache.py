"""Results remembered by text, within a memory budget."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_CHARS = 100  # what an entry costs beyond its text


class BoundedCache(Generic[T]):
    """Emptied when full: refilling costs one page's work, and a hit needs no bookkeeping."""

    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self._chars = 0
        self._results: dict[str, T] = {}
        self._lock = threading.Lock()

    def get_all(self, texts: Sequence[str], compute: Callable[[list[str]], list[T]]) -> list[T]:
        """The result for each text. Those not yet known are computed in one batch."""
        results = self._results  # replaced when full and never cleared, so safe to keep reading
        missing = [text for text in dict.fromkeys(texts) if text not in results]
        if missing:
            computed = compute(missing)
            with self._lock:
                results.update(zip(missing, computed, strict=True))
                self._chars += sum(map(len, missing)) + _ENTRY_CHARS * len(missing)
                if self._chars > self._max_chars:
                    self._results, self._chars = {}, 0
        return [results[text] for text in texts]
