"""HTML read without a browser. Only inline hiding is seen: style sheets need the real reader."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

_INLINE = frozenset((
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font",
    "i", "img", "ins", "kbd", "label", "mark", "q", "s", "samp", "small", "span", "strike",
    "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
))  # fmt: skip
_CELLS = ("td", "th")
_NEVER_SHOWN = frozenset(
    ("template", "noscript", "noembed", "noframes", "iframe", "datalist", "desc")
)
_METADATA = ("alt", "title", "aria-label", "aria-description", "placeholder", "content", "value")
_ZERO = r"0*\.?0+(?:[a-z]+|%)?(?:;|!|$)"
_HIDING_STYLE = re.compile(
    r"(?:^|;)(?:display:none|(?:content-)?visibility:(?:hidden|collapse)"
    rf"|opacity:(?:{_ZERO}|0?\.0\d)|font(?:-size)?:(?:{_ZERO}|0/|(?:[0-2]|0?\.\d+)p[xt])"
    r"|color:(?:transparent|rgba\([\d,]{5,12},0\))"
    r"|(?:left|top|right|text-indent|margin-left|margin-top):-\d{3}"
    r"|clip:rect\([01][,p0]|clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?\))"
    r"|transform:scale[xy]?\(0[,)]|filter:opacity\(0%?\))"
)
_NO_ROOM = re.compile(rf"(?:^|;)(?:max-)?(?:width|height):(?:{_ZERO}|1px)")
_COLOUR = re.compile(r"(?:^|;)(color|background(?:-color)?):([^;!]+)")
_COLOUR_NAMES = {
    **dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white"),
    **dict.fromkeys(("#000", "#000000", "rgb(0,0,0)"), "black"),
}


@dataclass
class Markup:
    visible: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)


def read_markup(html: str) -> Markup:
    page = Markup()
    shown: list[str] = []
    unseen: list[str] = []
    # A stack, since a page may nest deeper than Python recurses. None closes a block.
    # The leading tag stops Beautiful Soup warning about text that resembles a URL.
    soup = BeautifulSoup(f"<p></p>{html}", "html.parser")
    stack: list[tuple[PageElement | None, bool, str]] = [(soup, False, "white")]
    while stack:
        node, hidden, background = stack.pop()
        if node is None:
            _flush(unseen, page.hidden) if hidden else _flush(shown, page.visible)
        elif isinstance(node, PreformattedString):
            _flush([node], page.hidden)
        elif isinstance(node, NavigableString):
            (unseen if hidden else shown).append(node)
        elif isinstance(node, Tag) and node.name == "script":
            is_data = "json" in str(node.get("type", ""))
            (page.hidden if is_data else page.scripts).append(node.get_text())
        elif isinstance(node, Tag) and node.name != "style":
            if str(node.get("type", "")).lower() != "password":
                page.hidden += _metadata(node)
            hides, background = _hides(node, background)
            if node.name in (*_CELLS, "br"):
                (unseen if hidden else shown).append(" ")
            elif node.name not in _INLINE or (hides and not hidden):
                _flush(unseen, page.hidden) if hidden or hides else _flush(shown, page.visible)
                stack.append((None, hidden or hides, background))
            children = reversed(node.contents)
            stack += [(child, hidden or hides, background) for child in children]
    _flush(unseen, page.hidden)
    return page


def _flush(pieces: list[str], passages: list[str]) -> None:
    if text := " ".join("".join(pieces).split()):
        passages.append(text)
    pieces.clear()


def _metadata(tag: Tag) -> list[str]:
    return [
        value
        for name, value in tag.attrs.items()
        if (name in _METADATA or name.startswith("data-")) and isinstance(value, str) and value
    ]


def _hides(tag: Tag, background: str) -> tuple[bool, str]:
    """Whether the tag hides its content, and the background that its content has."""
    style = "".join(str(tag.get("style", "")).lower().split())
    colours = {name[:5]: _COLOUR_NAMES.get(value, value) for name, value in _COLOUR.findall(style)}
    background = colours.get("backg", background)
    hides = (
        tag.name in _NEVER_SHOWN
        or tag.has_attr("hidden")
        or (tag.name == "dialog" and not tag.has_attr("open"))
        or colours.get("color") == background
        or bool(_HIDING_STYLE.search(style))
        or ("overflow:hidden" in style and bool(_NO_ROOM.search(style)))
    )
    return hides, background
