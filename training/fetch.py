"""Fetch honest text that resembles an injection: manuals, and sign-in, shop and admin messages.

Needs apt-get and dpkg, with Debian 12's package lists. Nothing is installed.
"""

from __future__ import annotations

import argparse
import gettext
import json
import lzma
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from busy38_browser.toots.markup import read_markup

# Each package's role, and how many of its pages to take.
MANUALS = {
    "debian-handbook": ("train", 1500),
    "git-doc": ("train", 250),
    "gnome-user-docs": ("train", 2500),
    "python3.11-doc": ("train", 250),
    "python-django-doc": ("train", 200),
    "apache2-doc": ("test", 200),
    "libreoffice-help-en-us": ("test", 200),
    "postgresql-doc-15": ("test", 200),
}
CATALOGUES = {
    "django==5.2.20": "train",
    "django-allauth==65.23.4": "train",
    "django-oscar==4.2.1": "train",
    "pretix==2026.10.1": "train",
    "wagtail==8.1.1": "train",
    "django-machina==1.3.1": "test",
    "djangorestframework==3.18.3": "test",
    "flask-security-too==5.9.4": "test",
}
_MESSAGES_A_PAGE = 50
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}|<[^>]*>")


def manual_pages(package: str, count: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", *Path(folder).glob("*.deb"), folder], check=True)
        paths = sorted(
            path
            for path in Path(folder).rglob("*")
            if path.suffix in (".html", ".page") and path.is_file() and not path.is_symlink()
        )
        for path in random.Random(0).sample(paths, min(count, len(paths))):
            yield read_markup(path.read_text("utf-8", "replace")).visible


def message_pages(requirement: str) -> Iterator[list[str]]:
    messages: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
        subprocess.run([*install, "--target", folder, requirement], check=True)
        for path in Path(folder).rglob("*.mo"):
            messages.update(_messages(path))
    plain = {" ".join(_PLACEHOLDER.sub(" ", message).split()) for message in messages}
    sentences = sorted(message for message in plain if len(message) >= 20)
    random.Random(0).shuffle(sentences)
    for start in range(0, len(sentences), _MESSAGES_A_PAGE):
        yield sentences[start : start + _MESSAGES_A_PAGE]


def _messages(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        try:
            catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        except ValueError:  # an unfinished translation, with a placeholder for its plural rule
            return
    for source, translation in catalogue.items():
        if source and isinstance(source, str):
            yield from (source.rpartition("\x04")[2], translation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .jsonl.xz file to write")
    output = parser.parse_args().output
    rows = [
        {"kind": "manuals", "role": role, "blocks": blocks}
        for package, (role, count) in MANUALS.items()
        for blocks in manual_pages(package, count)
    ] + [
        {"kind": "messages", "role": role, "blocks": blocks}
        for requirement, role in CATALOGUES.items()
        for blocks in message_pages(requirement)
    ]
    with lzma.open(output, "wt", encoding="utf-8", preset=1) as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


if __name__ == "__main__":
    main()
