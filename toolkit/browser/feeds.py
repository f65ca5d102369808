"""RSS and Atom as lines like the reader's. Nothing here has been screened yet."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from html import escape
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from ada_url import join_url

from ..toots.markup import read_markup
from . import marks

_ROOTS = ("rss", "feed", "RDF")
_ENTRIES = ("item", "entry")
_DATES = ("pubDate", "published", "updated", "date")
_AUTHORS = ("creator", "author")
_CONTENTS = ("encoded", "content", "description", "summary", "subtitle")
_ATOM = "{http://www.w3.org/2005/Atom}"


@dataclass
class Feed:
    title: str = ""
    lines: list[str] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)


def read_feed(text: str, url: str, *, links: bool) -> Feed | None:
    """None for anything else. Entities of a document's own can expand without end."""
    if not text.lstrip().startswith("<") or "<!ENTITY" in text:
        return None
    try:
        root = fromstring(text.lstrip())
        channel = next(iter(_children(root, "channel")), root)
        if _name(root) not in _ROOTS or (channel is root and _name(root) != "feed"):
            return None
        feed = Feed()
        feed.title = _add(feed, channel, "# ", url if links else "")
        for entry in root.iter():
            if _name(entry) in _ENTRIES:
                _add(feed, entry, "## ", url if links else "")
    except (ParseError, RecursionError):
        return None
    return feed


def _add(feed: Feed, entry: Element, prefix: str, base: str) -> str:
    """Returns the entry's title. It is a link if there is a `base` to resolve one against."""
    title = " ".join(_passages(feed, entry, "title"))
    heading = title or "Untitled"
    if base and (address := _address(entry, base)):
        tail = f"{marks.TAIL} {marks.ASIDE}{address}{marks.ASIDE_END}"
        heading = f"{marks.OPEN}0 link{marks.BODY}{heading}{tail}{marks.CLOSE}"
    byline = ", ".join([*_passages(feed, entry, *_AUTHORS), *_passages(feed, entry, *_DATES)])
    rest = [byline, *_passages(feed, entry, *_CONTENTS)]
    feed.lines += [heading, *rest]
    feed.prefixes += [prefix, *[""] * len(rest)]
    return title


def _passages(feed: Feed, entry: Element, *names: str) -> list[str]:
    """The text of the first of these children that has any."""
    for child in (each for name in names for each in _children(entry, name)):
        markup = read_markup(_as_html(next(iter(_children(child, "name")), child)))
        feed.hidden += markup.hidden
        if markup.visible:
            return ["".join(marks.UNMARKED.findall(passage)) for passage in markup.visible]
    return []


def _as_html(element: Element) -> str:
    if len(element):
        for inner in element.iter():
            inner.tag = _name(inner)
        element.tag, element.tail = "div", None
        return tostring(element, encoding="unicode", method="html")
    is_plain = element.tag.startswith(_ATOM) and "html" not in element.get("type", "")
    return escape(element.text or "") if is_plain else element.text or ""


def _address(entry: Element, base: str) -> str:
    for link in _children(entry, "link"):
        written = (link.get("href") or link.text or "").strip()
        if written and link.get("rel", "alternate") == "alternate":
            with contextlib.suppress(ValueError):
                return join_url(base, written)
    return ""


def _children(element: Element, name: str) -> list[Element]:
    return [child for child in element if _name(child) == name]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
