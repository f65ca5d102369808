"""Values as people type them, each brought to one spelling or refused with a ValueError.

Messages reach the agent, so those about a value that may hold a password never quote it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from ipaddress import ip_network
from pathlib import Path

from ada_url import URL

from .hosts import normalise_host_entry

# Formats that never hold a space or a comma, so `a.com, b.com` can only be two items.
WORD_FORMATS = frozenset({"host", "range", "scheme", "extension", "markup"})
URL_FORMATS = frozenset({"url", "proxy", "endpoint"})

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "enabled"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "disabled"), False),
}
# 1,500 and 1.500 each mean two things in the world's habits; only a whole number settles the first.
_WHOLE = re.compile(r"([+-]?(?:\d{1,3}(?:[,_ ]\d{3}){1,4}|\d{1,15}))(?:\.00?)? *([a-z]*)")
_DECIMAL = re.compile(r"([+-]?(?:\d{1,3}(?:[_ ]\d{3}){1,4}|\d{1,15}|\d{0,15}\.\d+)) *([a-z]*)")


def read_boolean(text: str) -> bool | str:
    return _BOOLEANS.get(text, text)


def read_number(text: str, key: str, *, whole: bool) -> float | str:
    """A unit may follow if it is the key's own: `30 days` or `30d` for retention_days."""
    found = (_WHOLE if whole else _DECIMAL).fullmatch(text)
    if not found or not key.rpartition("_")[2].startswith(found[2]):
        return text
    digits = re.sub("[,_ ]", "", found[1])
    return float(digits) if "." in digits else int(digits)


def read_text(text: str, form: str, folder: Path) -> str:
    if form == "program" and os.path.basename(text) == text:
        return text
    if form in ("path", "program"):
        return _path(text, folder)
    return _READERS[form](text)


def _path(text: str, folder: Path) -> str:
    if not text or re.search(r"[\x00-\x1f]", text):
        raise ValueError("is not a path; put one that holds backslashes in single quotes")
    expanded = os.path.expanduser(os.path.expandvars(text))
    if expanded.startswith("~") or re.search(r"\$\{?[A-Za-z_]|%\w+%", expanded):
        raise ValueError(f"{text!r} names a user or a variable that does not exist here")
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|[.~]*\\", expanded):
        raise ValueError(f"{text!r} is a Windows path, and this is not Windows")
    return os.path.abspath(folder / expanded)


def _host(text: str) -> str:
    if text.startswith("-"):
        raise ValueError("a dash that starts a list item needs a space after it")
    return normalise_host_entry(text)


def _range(text: str) -> str:
    entry = _host(text)
    try:
        return str(ip_network(entry.strip("[]")))
    except ValueError:
        raise ValueError(f"{text!r} is not an address range such as 198.18.0.0/15") from None


def _word(pattern: str, example: str, prefix: str = "") -> Callable[[str], str]:
    def read(text: str) -> str:
        found = re.fullmatch(pattern, text.lower())
        if not found:
            raise ValueError(f"{text!r} is not {example}")
        return prefix + found[1]

    return read


def _name(text: str) -> str:
    # A profile's name becomes a file name.
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise ValueError("a name is up to 64 letters, digits, dots, dashes and underscores")
    return text


def _variable(text: str) -> str:
    found = re.fullmatch(r"(?:\$\{?|%)?([A-Za-z_]\w*)[}%]?", text, re.ASCII)
    if not found:
        raise ValueError("must be the name of an environment variable, not the secret itself")
    return found[1]


def _url(*schemes: str, assume_first: bool = False) -> Callable[[str], str]:
    def read(text: str) -> str:
        url = f"{schemes[0]}://{text}" if assume_first and "://" not in text else text
        if not URL.can_parse(url) or URL(url).protocol[:-1] not in schemes:
            starts = " or ".join(f"{scheme}://" for scheme in schemes)
            raise ValueError(f"must be a URL that starts with {starts}")
        return url

    return read


_READERS: dict[str, Callable[[str], str]] = {
    "host": _host,
    "range": _range,
    "scheme": _word(r"([a-z][a-z0-9+.-]*)(?::|://)?", "a scheme such as https"),
    "extension": _word(r"\*?\.?(\w[\w.+-]*)", "an extension such as .exe", prefix="."),
    "markup": _word(r"<?([a-z][a-z0-9:_-]*)/?>?", "the name of an HTML tag or attribute"),
    "name": _name,
    "variable": _variable,
    "proxy": _url("http", "socks5", "socks5h", assume_first=True),
    "endpoint": _url("ws", "wss", "http", "https"),
    "url": _url("https", "http"),
}
