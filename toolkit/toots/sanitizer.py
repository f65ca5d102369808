"""HTML cut down to an allow-list."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from ..config.settings import SanitizationSettings
from .invisible import strip_invisible

if TYPE_CHECKING:
    import nh3

# Removed with their content, whatever the operator allows.
_ACTIVE = frozenset((
    "script", "style", "iframe", "frame", "frameset", "object", "embed", "applet", "template",
    "noscript", "noembed", "noframes", "svg", "math",
))  # fmt: skip
# These redirect the page, load things or switch the parser to raw text. Their content stays.
_UNWRAPPED = frozenset(
    ("base", "link", "meta", "param", "portal", "fencedframe", "xmp", "plaintext", "title")
)
# Nothing that carries prose which a person would not see: no alt, title, aria-*, id or class.
_ATTRIBUTES = {
    "*": {"data-ref"},
    "a": {"href"},
    "img": {"src", "width", "height"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "ol": {"start"},
    "details": {"open"},
    "button": {"type", "disabled"},
    "input": {"type", "value", "checked", "disabled", "readonly", "required"},
    "select": {"multiple", "disabled", "required"},
    "option": {"selected", "disabled"},
    "textarea": {"disabled", "readonly", "required"},
}
_FREE_TEXT = ("href", "src", "value")
_FREE_TEXT_CHARS = 2000
_KEYWORD_CHARS = 16
_INPUT = re.compile(r'<input(?: [a-z-]+="[^"]*")+>')  # as the cleaner writes it


def sanitize_html(html: str, settings: SanitizationSettings) -> str:
    cleaner = _cleaner(tuple(settings.allowed_tags), tuple(settings.blocked_attributes))
    # The cleaner always has the last word: stripping a character could join `java` and `script:`.
    cleaned = cleaner.clean(strip_invisible(html))
    while (seen := _INPUT.sub(_without_unseen_value, strip_invisible(cleaned))) != cleaned:
        cleaned = cleaner.clean(seen)
    return cleaned


def _without_unseen_value(tag: re.Match[str]) -> str:
    unseen = re.search(' type="(?:password|hidden)"', tag[0], re.IGNORECASE)
    return re.sub(' value="[^"]*"', "", tag[0]) if unseen else tag[0]


@functools.lru_cache(maxsize=8)
def _cleaner(allowed_tags: tuple[str, ...], blocked_attributes: tuple[str, ...]) -> nh3.Cleaner:
    import nh3

    blocked = {name.lower() for name in blocked_attributes}
    return nh3.Cleaner(
        tags={tag.lower() for tag in allowed_tags} - _ACTIVE - _UNWRAPPED,
        clean_content_tags=set(_ACTIVE),
        attributes={tag: names - blocked for tag, names in _ATTRIBUTES.items()},
        attribute_filter=_short_value,
        url_schemes={"http", "https", "mailto", "tel"},
        link_rel=None,
    )


def _short_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute in _FREE_TEXT:
        return value if len(value) <= _FREE_TEXT_CHARS else None
    return value if len(value) <= _KEYWORD_CHARS and " " not in value else None
