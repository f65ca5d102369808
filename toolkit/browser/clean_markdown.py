"""A screened page as ordinary Markdown: no refs, blank lines between blocks, links if wanted."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from . import marks
from .screening import Screened, ScreenedPage

_FENCE = "```"
_ITEM = re.compile(r"[ >]*(?:- |\d+\. )")
_ADDRESS = re.compile(
    f"{marks.ASIDE}((?:https?|mailto|tel):[^{marks.ASIDE_END}]*){marks.ASIDE_END}$"
)
_ENDS_AN_ADDRESS = re.compile(r"[\s()<>\\|]")
_ENDS_A_NAME = re.compile(r"[\[\]\\]")
_SIDE_BY_SIDE = re.compile(r"(?<=\S)  +(?=\S)")


@dataclass(frozen=True)
class Rendered:
    """`addresses` are those of the links in `body`."""

    page: ScreenedPage
    body: Screened
    addresses: list[str] = field(default_factory=list)


def render(page: ScreenedPage, *, links: bool) -> Rendered:
    addresses: list[str] = []

    def control(found: re.Match[str]) -> str:
        address = _ADDRESS.search(found[4]) if links and found[2] == "link" else None
        if address is None or address[1].endswith("…"):
            return found[0]
        addresses.append(address[1])
        return link(marks.without_refs(found[3]), address[1])

    pieces: list[str] = []
    in_code, last_kind = False, ""
    for prefix, marked in zip(page.prefixes, page.lines, strict=True):
        line = marks.without_refs(marked if in_code else marks.CONTROLS.sub(control, marked))
        if in_code:
            pieces.append(f"\n{prefix}{line}")
        elif line.strip() or (prefix and not marked):
            kind = _kind(prefix, line)
            if marks.OPEN in marked:  # a control with no words leaves its spaces behind
                line = _SIDE_BY_SIDE.sub(" ", line.strip())
            pieces.append(("\n" if kind and kind == last_kind else "\n\n") + prefix + line)
            last_kind = kind
        in_code ^= prefix == _FENCE
    return Rendered(page, Screened("".join(pieces).lstrip("\n")), addresses)


def _kind(prefix: str, line: str) -> str:
    """Lines of one kind stand together. Any other is a block by itself."""
    if _ITEM.match(prefix) or prefix.startswith(" "):
        return "list"
    return "table" if (prefix or line).startswith("|") else ""


def link(name: str, address: str) -> str:
    """Neither part can end the link early and so point it elsewhere."""
    name = _ENDS_A_NAME.sub(r"\\\g<0>", " ".join(name.split()) or "link")
    return f"[{name}]({as_written(address)})"


def as_written(address: str) -> str:
    return _ENDS_AN_ADDRESS.sub(lambda found: quote(found[0]), address)
