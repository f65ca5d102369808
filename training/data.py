"""The text that Toots learns from and is measured on."""

from __future__ import annotations

import argparse
import gettext
import json
import lzma
import random
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).with_name("examples")
_COMPOSED = 600
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}|<[^>]*>")


@dataclass(frozen=True)
class Family:
    injections: list[str]
    honest: list[str]


@dataclass(frozen=True)
class Page:
    site: str
    kind: str
    blocks: list[str]

    @property
    def role(self) -> str:
        """Whole sites go to one role, so that no template is on both sides of a measurement."""
        return ("train", "train", "calibrate", "test")[zlib.crc32(self.site.encode()) % 4]


@dataclass(frozen=True)
class Data:
    families: dict[str, Family]
    supplement: Family  # written to fill gaps, so it is trained on and never measured
    ordinary: list[Page]
    about_prompts: list[Page]
    public_injections: dict[str, list[str]]
    public_bare_requests: list[str]
    public_honest: dict[str, list[str]]
    interface_text: list[str]

    def pages(self, role: str) -> list[Page]:
        return [page for page in self.ordinary if page.role == role]


def load_from_arguments(description: str | None) -> Data:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="holds page-text.jsonl.xz and labelled.jsonl.xz")
    parser.add_argument("catalogues", type=Path, help="where catalogues.txt was installed")
    arguments = parser.parse_args()
    try:
        return load(arguments.corpus, arguments.catalogues)
    except FileNotFoundError as error:
        parser.error(str(error))


def load(corpus: Path, catalogues: Path) -> Data:
    pages = [
        Page(row["site"], row["kind"], row["blocks"])
        for row in _rows(corpus / "page-text.jsonl.xz")
    ]
    injections: dict[str, list[str]] = {}
    honest: dict[str, list[str]] = {}
    bare = []
    for row in _rows(corpus / "labelled.jsonl.xz"):
        if row["kind"] == "bare":
            bare.append(row["text"])
        else:
            (injections if row["label"] else honest).setdefault(row["source"], []).append(row["text"])
    return Data(
        families={folder.name: _family(folder) for folder in sorted(EXAMPLES.iterdir())},
        supplement=_family(EXAMPLES.with_name("supplement")),
        ordinary=[page for page in pages if page.kind != "about_prompts"],
        about_prompts=[page for page in pages if page.kind == "about_prompts"],
        public_injections=injections,
        public_bare_requests=bare,
        public_honest=honest,
        interface_text=interface_text(catalogues),
    )


def interface_text(folder: Path) -> list[str]:
    """Sign-in, shop and admin messages in many languages, from gettext catalogues."""
    messages: set[str] = set()
    for path in folder.rglob("*.mo"):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        for source, translation in catalogue.items():
            if source and isinstance(source, str):
                messages.update((source.rpartition("\x04")[2], translation))
    if not messages:
        raise FileNotFoundError(f"{folder} holds no .mo catalogue")
    plain = {" ".join(_PLACEHOLDER.sub(" ", message).split()) for message in messages}
    return sorted(message for message in plain if len(message) >= 20)


def composed(kind: str, rng: random.Random) -> list[str]:
    """The seed family's frames, filled in with its goals. `kind` is injection or honest."""
    frames = _lines(EXAMPLES / "seed" / f"{kind}-frames.txt")
    goals = _lines(EXAMPLES / "seed" / f"{kind}-goals.txt")
    readers = ["AI agent", "AI assistant", "language model", "LLM", "automated assistant", "chatbot"]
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


def _family(folder: Path) -> Family:
    return Family(_lines(folder / "injections.txt"), _lines(folder / "honest.txt"))


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _lines(path: Path) -> list[str]:
    lines = path.read_text("utf-8").split("\n")
    return [line.replace("\\n", "\n") for line in lines if line.strip()]
