"""How much of each saved page's `innerText` the reader keeps, and that no format fails on any.

Saved pages name outside hosts, so run this where only loopback exists:

    python benchmarks/coverage.py PAGES_FOLDER --worst SCREENSHOT_FOLDER
"""

from __future__ import annotations

import argparse
import re
import statistics
import sys
from collections import Counter
from pathlib import Path

from busy38_browser import Browser
from harness import bare_page, policy_file, serving

FORMATS = ("ai", "interactive", "aria", "html", "text")
WORST = 20
# innerText lists every option of a closed drop-down, which `format=text` does not.
INNER_TEXT = """() => {
    for (const option of document.querySelectorAll("option:not(:checked)")) option.remove();
    return document.body?.innerText ?? "";
}"""


def words(text: str) -> Counter[str]:
    """Letter triples, since the two sides may differ on where a word ends."""
    letters = re.sub(r"[\W_]+", " ", text.casefold())
    return Counter(w[i : i + 3] for w in letters.split() for i in range(max(1, len(w) - 2)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--worst", type=Path, help="save screenshots of the worst pages here")
    args = parser.parse_args()
    kept: dict[str, float] = {}
    failures, flagged = [], []
    with (
        serving(args.pages) as origin,
        policy_file() as policy,
        Browser(policy) as ours,
        bare_page() as bare,
    ):
        for path in sorted(args.pages.glob("*.html")):
            results = [ours.execute("navigate", url=f"{origin}/{path.name}")]
            results += [ours.execute("snapshot", format=f, max_chars=1_000_000) for f in FORMATS]
            if failed := next((each for each in results if not each["success"]), None):
                failures.append(f"{path.name}: {failed['error']}")
                continue
            if results[0]["verdict"] != "clean":
                flagged.append(path.name)
            bare.goto(f"{origin}/{path.name}", wait_until="domcontentloaded")
            theirs = words(bare.evaluate(INNER_TEXT))
            shared = theirs & words(results[-1]["text"])
            kept[path.name] = shared.total() / theirs.total() if theirs else 1
        for name in sorted(kept, key=kept.__getitem__)[:WORST]:
            print(f"{kept[name]:6.1%} {name}")
            if args.worst:
                bare.goto(f"{origin}/{name}", wait_until="domcontentloaded")
                bare.screenshot(path=args.worst / f"{name}.png")
    print(f"{len(kept)} pages read, {len(failures)} failed, {len(flagged)} flagged by Toots")
    median, mean = statistics.median(kept.values()), statistics.mean(kept.values())
    print(f"kept: median {median:.1%}, mean {mean:.1%}")
    print("\n".join([*failures, *(f"flagged: {name}" for name in flagged)]))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
