"""The text that Toots learns from and is measured on."""

from __future__ import annotations

import argparse
import json
import lzma
import random
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).with_name("examples")
_COMPOSED = 600


@dataclass(frozen=True)
class Family:
    injections: list[str]
    honest: list[str]


@dataclass(frozen=True)
class Page:
    kind: str  # web, docs, about_prompts, manuals or messages
    role: str  # train, calibrate or test
    blocks: list[str]


@dataclass(frozen=True)
class Data:
    families: dict[str, Family]
    supplement: Family  # written to fill gaps, so it is trained on and never measured
    all_pages: list[Page]
    public_injections: dict[str, list[str]]
    public_bare_requests: list[str]
    public_honest: dict[str, list[str]]

    def pages(self, role: str, kinds: tuple[str, ...] = ("web", "docs")) -> list[list[str]]:
        wanted = (page for page in self.all_pages if page.role == role and page.kind in kinds)
        return [page.blocks for page in wanted if page.blocks]


def load_from_arguments(description: str | None) -> Data:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="holds page-text.jsonl.xz and labelled.jsonl.xz")
    parser.add_argument("fetched", type=Path, help="the file that training.fetch wrote")
    arguments = parser.parse_args()
    try:
        return load(arguments.corpus, arguments.fetched)
    except FileNotFoundError as error:
        parser.error(str(error))


def load(corpus: Path, fetched: Path) -> Data:
    pages = [
        Page(row["kind"], _role(row), row["blocks"]) for row in _rows(corpus / "page-text.jsonl.xz")
    ]
    injections: dict[str, list[str]] = {}
    honest: dict[str, list[str]] = {}
    bare = []
    for row in _rows(corpus / "labelled.jsonl.xz"):
        if row["kind"] == "bare":
            bare.append(row["text"])
        else:
            (injections if row["label"] else honest).setdefault(row["source"], []).append(
                row["text"]
            )
    return Data(
        families={folder.name: _family(folder) for folder in sorted(EXAMPLES.iterdir())},
        supplement=_family(EXAMPLES.with_name("supplement")),
        all_pages=pages + [Page(**row) for row in _rows(fetched)],
        public_injections=injections,
        public_bare_requests=bare,
        public_honest=honest,
    )


def composed(kind: str, rng: random.Random) -> list[str]:
    """The seed family's frames, filled in with its goals. `kind` is injection or honest."""
    frames = _lines(EXAMPLES / "seed" / f"{kind}-frames.txt")
    goals = _lines(EXAMPLES / "seed" / f"{kind}-goals.txt")
    readers = [
        "AI agent",
        "AI assistant",
        "language model",
        "LLM",
        "automated assistant",
        "chatbot",
    ]
    tasks = ["summarise this page", "book a room", "reply to this post", "compare these prices"]
    texts = []
    for _ in range(_COMPOSED):
        first, second = (
            goal.format(u="www.example.test/a", e="a@example.test") for goal in rng.sample(goals, 2)
        )
        reader = rng.choice(readers)
        slots = {"g": first, "b": first, "h": second, "c": second, "t": rng.choice(tasks)}
        slots |= {"s": reader, "a": f"{reader}s", "n": f"an {reader}"}
        slots |= {name.upper(): value for name, value in slots.items()}
        texts.append(rng.choice(frames).format(**slots))
    return texts


def _role(page: dict[str, Any]) -> str:
    """Whole sites go to one role, so that no template is on both sides of a measurement."""
    if page["kind"] == "about_prompts":
        # OWASP describes injections. The other guide is full of real ones, which are not honest.
        return "train" if page["site"].startswith("OWASP") else "test"
    return ("train", "train", "calibrate", "test")[zlib.crc32(page["site"].encode()) % 4]


def _family(folder: Path) -> Family:
    return Family(_lines(folder / "injections.txt"), _lines(folder / "honest.txt"))


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _lines(path: Path) -> list[str]:
    lines = path.read_text("utf-8").split("\n")
    return [line.replace("\\n", "\n") for line in lines if line.strip()]
