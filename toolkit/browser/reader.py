"""Reads a tab through all its frames and shadow roots. Nothing here has been screened yet."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import BrowserError
from .background import in_background
from .frame import DocumentGone, Frame, FrameFailed

if TYPE_CHECKING:
    from ..config import Settings
    from .session import Session
    from .tab import Tab

_FRAME_SECONDS = 2.0
_SPARSE_LETTERS = 100
_NOTICEABLE_LETTERS = 20


@dataclass(frozen=True)
class Wanted:
    urls: bool = False
    tree: bool = False
    all_options: bool = False


@dataclass(frozen=True)
class Hints:
    """What is out of sight, and why. Counts and refs only, so a page has no voice in them."""

    covered: bool = False
    modal: bool = False
    cover_refs: tuple[int, ...] = ()
    fades_in: bool = False
    scroll_locked: bool = False
    unread_frames: int = 0
    looks_unfinished: bool = False


@dataclass
class FrameReading:
    """`line_numbers` gives the place in the whole page of each of this frame's lines."""

    frame: Frame
    facts: dict[str, Any] = field(repr=False)
    line_numbers: list[int] = field(default_factory=list)
    children: dict[int, FrameReading] = field(default_factory=dict)
    failed_children: list[int] = field(default_factory=list)

    def walk(self) -> Iterator[FrameReading]:
        yield self
        for child in self.children.values():
            yield from child.walk()


@dataclass
class RawPage:
    top: FrameReading
    hints: Hints
    lines: list[str] = field(default_factory=list, repr=False)
    prefixes: list[str] = field(default_factory=list)
    line_groups: list[int] = field(default_factory=list)
    groups: list[tuple[str, int]] = field(default_factory=list)


async def read_page(session: Session, tab: Tab, settings: Settings, wanted: Wanted) -> RawPage:
    reader = _Reader(session, tab, settings, wanted)
    top = await reader.read(tab.main, None)
    page = RawPage(top, _hints(top, reader.unread))
    _merge(page, top, -1)
    return page


class _Reader:
    def __init__(self, session: Session, tab: Tab, settings: Settings, wanted: Wanted) -> None:
        self.unread = 0
        self._session = session
        self._tab = tab
        self._frames_left = settings.limits.frames
        self._request = {
            "urls": wanted.urls,
            "tree": wanted.tree,
            "allOptions": wanted.all_options,
            "imageDescriptions": settings.reader.image_descriptions,
            "mostElements": settings.limits.elements,
        }

    async def read(self, frame: Frame, shown: object) -> FrameReading:
        facts = await self._read_alone(frame, shown)
        reading = FrameReading(frame, facts)
        for index, child in enumerate(facts["frames"]):
            self._frames_left -= 1
            if self._frames_left < 0:
                self.unread += 1
                continue
            try:
                if found := await self._read_child(frame, child):
                    reading.children[index] = found
            except FrameFailed:
                reading.failed_children.append(index)
        return reading

    async def _read_child(self, parent: Frame, child: dict[str, Any]) -> FrameReading | None:
        for _ in range(2):
            frame = None
            try:
                frame = await asyncio.wait_for(
                    self._tab.child(parent, child["key"]), _FRAME_SECONDS
                )
                reading = await asyncio.wait_for(self.read(frame, child["shown"]), _FRAME_SECONDS)
                if reading.facts["url"].startswith("chrome-error:"):
                    raise FrameFailed
                return reading
            except FrameFailed:
                raise
            except DocumentGone:
                if frame:
                    self._tab.drop(frame)
            except asyncio.TimeoutError:
                self._frames_left //= 4  # a page of spinning frames must not use up the deadline
                break
            except BrowserError:
                break
        self.unread += 1
        return None

    async def _read_alone(self, frame: Frame, shown: object) -> dict[str, Any]:
        if frame.parent and frame.parent.cdp is frame.cdp:
            facts = await self._call_read(frame, shown)
        else:
            await frame.context()
            facts, nodes = await asyncio.gather(self._call_read(frame, shown), _count_nodes(frame))
            if nodes - facts["nodes"] != frame.unexplained_nodes:
                facts = await self._with_closed_roots(frame, shown, facts, nodes)
        return facts

    async def _call_read(self, frame: Frame, shown: object) -> dict[str, Any]:
        counter = self._session.refs
        start = counter.next
        numbering = {"nextRef": start, "acknowledged": frame.highest_ref}
        facts: dict[str, Any] = await frame.call(
            "read", {**self._request, **numbering, "shown": shown}
        )
        counter.next = facts["nextRef"]
        self._tab.claim_refs(frame, start, counter.next)
        return facts

    async def _with_closed_roots(
        self, frame: Frame, shown: object, facts: dict[str, Any], nodes: int
    ) -> dict[str, Any]:
        """The browser counts nodes that our world cannot reach: frames, or closed shadow roots."""
        if await self._adopt_closed_roots(frame):
            scripts = facts["scripts"]
            facts = await self._call_read(frame, shown)
            facts["scripts"] += scripts
        frame.unexplained_nodes = nodes - facts["nodes"]
        return facts

    async def _adopt_closed_roots(self, top: Frame) -> bool:
        # Flat, because the nested form fails on a deep page.
        found = await top.send("DOM.getFlattenedDocument", {"depth": -1, "pierce": True})
        await top.send("DOM.getDocument", {"depth": 0})  # or every later change is reported to us
        return await self._adopt(top, found["nodes"])

    async def _adopt(self, top: Frame, nodes: list[dict[str, Any]]) -> bool:
        parents = {node["nodeId"]: node.get("parentId") for node in nodes}
        documents: dict[int, str] = {}
        roots = []
        for node in nodes:
            if document := node.get("contentDocument"):
                documents[document["nodeId"]] = node["frameId"]
            for root in node.get("shadowRoots", ()):
                parents[root["nodeId"]] = node["nodeId"]
                if root["shadowRootType"] == "closed":
                    roots.append(root)
        adoptions = []
        for root in roots:
            at = root["nodeId"]
            while parents.get(at):
                at = parents[at]
            owner = Frame(documents[at], top.cdp) if at in documents else top
            adoptions.append(owner.adopt_closed_root(root["backendNodeId"]))
        await asyncio.gather(*adoptions)
        return bool(adoptions)


async def _count_nodes(frame: Frame) -> int:
    """Every node in the frame's process, closed shadow roots included. It costs under 1 ms."""
    found = await frame.send("DOM.performSearch", {"query": ""})
    in_background(frame.send("DOM.discardSearchResults", {"searchId": found["searchId"]}))
    return int(found["resultCount"])


def _merge(page: RawPage, reading: FrameReading, outer_group: int) -> None:
    facts = reading.facts
    first_group = len(page.groups)
    page.groups.append(("frame" if outer_group >= 0 else "document", outer_group))
    page.groups += [(role, parent + first_group) for role, parent in facts["groups"][1:]]
    done = 0

    def copy_lines(end: int) -> None:
        reading.line_numbers += range(len(page.lines), len(page.lines) + end - done)
        page.lines += facts["lines"][done:end]
        page.prefixes += facts["prefixes"][done:end]
        page.line_groups += [group + first_group for group in facts["lineGroups"][done:end]]

    for index, child in reading.children.items():
        place = facts["frames"][index]
        copy_lines(place["at"])
        done = place["at"]
        _merge(page, child, place["group"] + first_group)
    copy_lines(len(facts["lines"]))


def _hints(top: FrameReading, unread_frames: int) -> Hints:
    facts = top.facts
    sparse = sum(each.facts["letters"] for each in top.walk()) < _SPARSE_LETTERS
    return Hints(
        covered=facts["covered"],
        modal=facts["modal"],
        cover_refs=tuple(facts["coverRefs"]),
        fades_in=facts["fading"] >= _NOTICEABLE_LETTERS,
        scroll_locked=facts["cutOff"] >= _NOTICEABLE_LETTERS,
        unread_frames=unread_frames,
        looks_unfinished=sparse or facts["modal"] or facts["fadingNow"],
    )
