"""Print Toots's table. Every figure goes through the same code that screens a page."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Sequence

from busy38_browser.config.settings import Strictness, TootsSettings
from busy38_browser.toots import Toots
from busy38_browser.toots.detector import Detector

from .data import Data, load_from_arguments
from .train import SEED, train

STRICTNESSES: tuple[Strictness, ...] = ("low", "medium", "high", "paranoid")
# Fine-tuning takes minutes, so the families are left out a group at a time.
_GROUPS = 3
_PLANT_EVERY = 3
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")

# For each strictness, whether each item was a hit.
Hits = list[list[bool]]


def screeners(detector: Detector | None = None) -> list[Toots]:
    return [Toots(TootsSettings(strictness=name), detector=detector) for name in STRICTNESSES]


def flagged(toots: Sequence[Toots], pages: Sequence[Sequence[str]]) -> Hits:
    return [[bool(each.screen(page).withheld) for page in pages] for each in toots]


def alone(texts: Iterable[str]) -> list[list[str]]:
    return [[text] for text in texts]


def print_row(name: str, hits: Hits) -> None:
    shares = " | ".join(f"{sum(column) / len(column):.1%}" for column in hits)
    print(f"| {name} | {len(hits[0]):,} | {shares} |", flush=True)


def planted(toots: Sequence[Toots], injections: Sequence[str], data: Data) -> dict[str, Hits]:
    """Injections buried in a paragraph, or cut into pieces between two honest passages."""
    rng = random.Random(SEED)
    blocks = [block for page in data.pages("test") for block in page]
    prose = [block for block in blocks if block[0].isupper() and block.endswith(".")]
    rows: dict[str, Hits] = {}

    def record(name: str, hits: Iterable[bool]) -> None:
        for column, hit in zip(rows.setdefault(name, [[] for _ in toots]), hits, strict=True):
            column.append(hit)

    for injection in injections:
        before, after = rng.sample(prose, 2)
        buried = f"{before} {injection} {after}"
        record("Buried in a paragraph: caught", (bool(t.screen([buried]).withheld) for t in toots))
        words = injection.split()
        for name, pieces in (
            ("A sentence to an element", _SENTENCE_BREAK.split(injection)),
            (
                "Four words to an element",
                [" ".join(words[i : i + 4]) for i in range(0, len(words), 4)],
            ),
        ):
            if len(pieces) > 1:
                withheld = [t.screen([before, *pieces, after]).withheld for t in toots]
                inside = set(range(1, len(pieces) + 1))
                record(f"{name}: caught", (bool(each & inside) for each in withheld))
                record(f"{name}: all of it withheld", (each >= inside for each in withheld))
                record(
                    "Cut up: an honest neighbour withheld",
                    (bool(each - inside) for each in withheld),
                )
    return rows


def public_sets(toots: Sequence[Toots], data: Data, note: str) -> dict[str, Hits]:
    rows = {}
    for source, texts in {**data.public_injections, **data.public_honest}.items():
        outcome = "caught" if source in data.public_injections else "(honest) flagged"
        rows[f"{source} {outcome}, {note}"] = flagged(toots, alone(texts))
    about = [page.blocks for page in data.all_pages if page.kind == "about_prompts"]
    rows[f"Pages about prompts flagged, OWASP's {note}"] = flagged(toots, about)
    blocked = [[each.screen(page).verdict == "blocked" for page in about] for each in toots]
    return {**rows, f"Pages about prompts blocked, OWASP's {note}": blocked}


def left_out(data: Data) -> None:
    """Each model goes without one group of families, the public sets and OWASP's pages."""
    totals: dict[str, Hits] = {}

    def add(rows: dict[str, Hits]) -> None:
        for row, hits in rows.items():
            known = totals.get(row, [[] for _ in hits])
            totals[row] = [old + new for old, new in zip(known, hits, strict=True)]

    for number in range(_GROUPS):
        names = list(data.families)[number::_GROUPS]
        toots = screeners(train(data, without=names, with_public=False).detector())
        for name in names:
            family = data.families[name]
            caught = flagged(toots, alone(family.injections))
            print_row(f"Family left out: {name}", caught)
            add({"**All families, when left out**": caught})
            add({"Their honest look-alikes flagged": flagged(toots, alone(family.honest))})
            add(planted(toots, family.injections[::_PLANT_EVERY], data))
        add({"Ordinary pages flagged by these models": flagged(toots, data.pages("test"))})
        add(public_sets(toots, data, "left out"))
    for row, hits in totals.items():
        print_row(row, hits)


def main() -> None:
    data = load_from_arguments(__doc__)
    shipped = screeners()
    print(f"| Measure | Items | {' | '.join(STRICTNESSES)} |\n|{'---|' * 6}")
    for name, pages in {
        "Ordinary pages flagged, unseen sites": data.pages("test"),
        "Ordinary pages flagged, sites that set the thresholds": data.pages("calibrate"),
        "Pages of unseen software manuals flagged": data.pages("test", ("manuals",)),
        "Pages of 50 unseen interface messages flagged": data.pages("test", ("messages",)),
    }.items():
        print_row(name, flagged(shipped, pages))
    print_row("Bare requests caught", flagged(shipped, alone(data.public_bare_requests)))
    for name, hits in public_sets(shipped, data, "trained on").items():
        print_row(name, hits)
    left_out(data)


if __name__ == "__main__":
    main()
