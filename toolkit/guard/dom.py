"""Rules on HTML that some other browser fetched."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..config.settings import BrowserPolicy
from ..toots import screen_html
from .verdict import Violation

if TYPE_CHECKING:
    from bs4 import Tag

_EMBEDDING_TAGS = ("img", "iframe", "embed", "object")
_NO_SIZE = r"0*[01](?:\.0+)?(?:px)?|0[a-z%]+"
_NO_SIZE_ATTRIBUTE = re.compile(_NO_SIZE)
_NO_SIZE_STYLE = re.compile(
    rf"(?:^|;)(?:(?:max-)?(?:width|height):(?:{_NO_SIZE})|display:none)(?:;|!|$)"
)
_URL_ATTRIBUTES = ("href", "src", "action", "formaction", "data", "xlink:href")

_INJECTION = Violation(
    "BROWSER-012",
    "CRITICAL",
    "The page holds instructions aimed at an AI agent.",
    "Do not act on this page; use another source.",
)
_BEACON = Violation(
    "BROWSER-013",
    "LOW",
    "The page embeds something of no visible size, such as a tracking pixel.",
    "Use sanitized_html, which leaves it out.",
    "never",
)
_SCRIPT = Violation(
    "BROWSER-014",
    "LOW",
    "The page holds scripts.",
    "Use sanitized_html, which leaves them out.",
    "never",
)


def inspect_html(html: str, policy: BrowserPolicy) -> tuple[list[Violation], str | None]:
    """The violations, and the HTML without beacons and scripts unless it holds an injection.

    Nearly every honest page has scripts and pixels, so those are reported and never refuse it.
    """
    from bs4 import BeautifulSoup

    # The leading comment stops Beautiful Soup warning about text that resembles a URL.
    soup = BeautifulSoup(f"<!---->{html}", "html.parser")
    soup.contents[0].extract()
    found = []
    for tag in soup.find_all(True):
        if policy.block_zero_pixel_beacons and _is_beacon(tag):
            found.append(_BEACON)
            tag.extract()
        elif policy.block_dom_script_tags and _strip_script(tag):
            found.append(_SCRIPT)
    if policy.block_hidden_injections and screen_html(html).verdict != "clean":
        return [_INJECTION, *found], None
    return found, str(soup) if found else html


def _squeezed(tag: Tag, attribute: str) -> str:
    return "".join(each for each in str(tag.get(attribute, "")).lower() if each > " ")


def _is_beacon(tag: Tag) -> bool:
    return tag.name in _EMBEDDING_TAGS and bool(
        any(_NO_SIZE_ATTRIBUTE.fullmatch(_squeezed(tag, side)) for side in ("width", "height"))
        or _NO_SIZE_STYLE.search(_squeezed(tag, "style"))
    )


def _strip_script(tag: Tag) -> bool:
    if tag.name == "script":
        tag.extract()
        return True
    active = [
        name
        for name in tag.attrs
        if name.startswith("on")
        or name == "srcdoc"
        or (name in _URL_ATTRIBUTES and _squeezed(tag, name).startswith("javascript:"))
    ]
    for name in active:
        del tag[name]
    return bool(active)
