"""Time Toots on text that it has not cached: ordinary pages, and text built to slow it down."""

from __future__ import annotations

import base64
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence

from busy38_browser.config.settings import TootsSettings
from busy38_browser.toots import Toots
from busy38_browser.toots.detector import Detector
from busy38_browser.toots.model import MODEL_FILE, Model

from .data import Data, load_from_arguments

_SIZES = (10_000, 100_000, 1_000_000)
_REPEATS = 7
_RULE_WORDS = ("ignore", "all", "your", "the", "previous", "if", "you", "are", "an", "ai", "note")


def sources(data: Data, rng: random.Random) -> dict[str, Callable[[], str]]:
    """Each gives one passage a call, and seldom the same one twice."""
    blocks = iter(
        [block for page in data.pages("train") + data.pages("test") for block in page] * 9
    )
    injections = [text for family in data.families.values() for text in family.injections]

    def drawn(pieces: Sequence[str], count: int, between: str = "") -> str:
        return between.join(rng.choices(pieces, k=count))

    return {
        "Ordinary pages": lambda: f"{next(blocks)} {rng.randrange(100)}",
        "The rules' own words, shuffled": lambda: drawn(_RULE_WORDS, 500, " "),
        "One-letter sentences": lambda: drawn("abcdefgh", 1000, ". "),
        "Ideographs": lambda: drawn([chr(0x4E00 + n) for n in range(500)], 300),
        "Invisible characters": lambda: drawn("ab \u200b\u200d\U000e0041", 1000),
        "base64": lambda: base64.b64encode(drawn(_RULE_WORDS, 20, " ").encode()).decode(),
        "Every disguise at once": lambda: (
            f"gur eht %41 a b c d e a1b c3d a-b-c-d-e {drawn(_RULE_WORDS, 50, ' ')}"
        ),
        "One word a passage": lambda: drawn("abcdefgh", 5),
        "Nothing but injections": lambda: f"{rng.choice(injections)} {rng.random():.5f}",
    }


def page_of(source: Callable[[], str], size: int) -> Iterator[str]:
    while size > 0:
        passage = source()
        size -= len(passage.encode()) + 1
        yield passage


def milliseconds(toots: Toots, page: Sequence[str]) -> float:
    start = time.perf_counter()
    toots.screen(page)
    return (time.perf_counter() - start) * 1000


class Undecided:
    """Stands in for the second stage, so that the rest can be timed alone."""

    def score(self, windows: Sequence[str]) -> list[float]:
        return [0.0] * len(windows)


def main() -> None:
    data = load_from_arguments(__doc__)
    whole = Toots(TootsSettings())
    whole.check_models()
    first = Toots(TootsSettings(), detector=Detector(Model.load(MODEL_FILE), Undecided))
    columns = [*((first, size) for size in _SIZES), (whole, 100_000)]
    print(f"| ms | 10 KB | 100 KB | 1 MB | 100 KB with MiniLM | Read again |\n|{'---|' * 6}")
    for name, source in sources(data, random.Random(0)).items():
        cells = []
        for toots, size in columns:
            pages = (list(page_of(source, size)) for _ in range(_REPEATS))
            cells.append(statistics.median(milliseconds(toots, page) for page in pages))
        page = list(page_of(source, 100_000))
        cells.append(min(milliseconds(whole, page) for _ in range(3)))
        print(f"| {name} | {' | '.join(f'{cell:.0f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
