"""The text of a PDF. PDFium runs in a process of its own, which a hostile file can kill."""

from __future__ import annotations

import asyncio
import contextlib
import importlib.util
import json
import os
import re
import statistics
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..errors import BrowserError

MOST_BYTES = 50_000_000
MOST_PAGES = 1000
MOST_SECONDS = 120

_FAILURES = {
    "large": f"The PDF is over the limit of {MOST_BYTES // 1_000_000} MB",
    "long": f"The PDF is over the limit of {MOST_PAGES:,} pages",
    "slow": f"The PDF took over the limit of {MOST_SECONDS}s to read",
    "locked": "The PDF needs a password",
    "damaged": "The PDF is damaged, or needs too much memory to read",
}
# The worker gets no other variables: they may hold secrets.
_INHERITED = ("SYSTEMROOT", "WINDIR", "LD_LIBRARY_PATH", "PYTHONHOME")
_LIST_ITEM = re.compile(r"[•◦▪‣●■]|(?:[-–*]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\d+\])\s")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"”’)]?$")
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_SOFT_HYPHEN = "\xad"
_FULL_LINE_SIZES = 12


@dataclass(frozen=True)
class _Line:
    text: str
    visible: bool
    left: float
    right: float
    middle: float
    size: float


async def read_pdf(content: bytes) -> tuple[list[str], list[str]]:
    """The visible passages and the hidden ones."""
    if len(content) > MOST_BYTES:
        raise _unreadable("large")
    pages = [[_Line(**line) for line in page] for page in await _run_worker(content)]
    visible = _paragraphs([[line for line in page if line.visible] for page in pages])
    return visible, _paragraphs([[line for line in page if not line.visible] for page in pages])


async def _run_worker(content: bytes) -> list[list[dict[str, Any]]]:
    for module in ("pypdfium2", "PIL"):
        if importlib.util.find_spec(module) is None:
            raise ModuleNotFoundError(name=module)
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    worker = await asyncio.create_subprocess_exec(
        sys.executable,
        str(Path(__file__).with_name("pdf_worker.py")),
        str(MOST_PAGES),
        str(MOST_SECONDS + 1),
        env={**environment, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        output, _ = await asyncio.wait_for(worker.communicate(content), MOST_SECONDS)
    except asyncio.TimeoutError:
        raise _unreadable("slow") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()
    answer: Any = {"failure": "damaged"} if worker.returncode else json.loads(output)
    if "failure" in answer:
        raise _unreadable(answer["failure"])
    return list(answer["pages"])


def _unreadable(cause: str) -> BrowserError:
    return BrowserError("unreadable_pdf", f"{_FAILURES[cause]}; use another source.")


def _paragraphs(pages: list[list[_Line]]) -> list[str]:
    paragraphs: list[list[_Line]] = []
    for lines in pages:
        steps = [b.middle - a.middle for a, b in pairwise(lines) if b.middle > a.middle]
        usual_step = statistics.median_low(steps or [0])
        for line in lines:
            if paragraphs and _continues(paragraphs[-1], line, usual_step):
                paragraphs[-1].append(line)
            else:
                paragraphs.append([line])
    return [_joined(lines) for lines in paragraphs]


def _continues(paragraph: list[_Line], line: _Line, usual_step: float) -> bool:
    last = paragraph[-1]
    if last.text.endswith(_SOFT_HYPHEN):
        return True
    if _LIST_ITEM.match(line.text) or abs(line.size - last.size) > 0.15 * last.size:
        return False
    mid_sentence = line.text[0].islower() and not _SENTENCE_END.search(last.text)
    step = line.middle - last.middle
    if step < 0:  # a new column or page
        return mid_sentence
    if step > max(1.5 * last.size, min(1.2 * usual_step, 2.6 * last.size)):
        return False
    # A line was wrapped if the next word would not have fitted on it.
    first_word = 1 if _UNSPACED_SCRIPT.match(line.text) else len(line.text.split()[0])
    needed = (line.right - line.left) * (first_word + 3) / len(line.text)
    margin = max(each.right for each in (*paragraph[-3:], line))
    is_full = last.right + needed > margin and last.right - last.left > _FULL_LINE_SIZES * last.size
    return mid_sentence or is_full


def _joined(lines: list[_Line]) -> str:
    pieces = [lines[0].text]
    for last, line in pairwise(lines):
        if last.text.endswith(_SOFT_HYPHEN):
            pieces.append("" if line.text[0].islower() else "-")
        elif not _UNSPACED_SCRIPT.match(last.text[-1]):
            pieces.append(" ")
        pieces.append(line.text)
    return "".join(pieces).replace(_SOFT_HYPHEN, "").translate(_LIGATURES)
