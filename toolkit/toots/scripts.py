"""What a page's scripts and password forms are up to. It is reported, and nothing is withheld.

Every library calls `eval` or makes an `Image` somewhere, so a rule needs both halves of a trick
in one expression.
"""

# ruff: noqa: E501 (a pattern reads best on one line)

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from .cache import BoundedCache
from .findings import EVIDENCE_CHARS, Finding, Severity, excerpt

if TYPE_CHECKING:
    from .matching import PatternSet

_RUN = r"\b(?:eval|Function|setTimeout|setInterval|execScript)\s*\(\s*"
_DECODE = r"(?:window\.)?(?:atob|unescape|decodeURIComponent|String\.fromCharCode|eval)\b"
_SEND = r"(?:\bfetch\s*\(|\bsendBeacon\s*\(|\.src\s*=|\.send\s*\(|\.open\s*\(|\bWebSocket\s*\(|\blocation(?:\.href)?\s*=)"
_LOOT = (
    r"(?:document\.cookie\s*(?:[^\s.=]|$)|stringify\(\s*(?:window\.)?(?:local|session)Storage\s*\)"
    r"|(?i:password)['\x22\]]*\)\.value)"
)
_RULES: tuple[tuple[str, str, Severity, str], ...] = (
    ("eval_of_decoded_text", "eval_chain", "high", _RUN + _DECODE),
    ("written_decoded_text", "eval_chain", "medium", r"document\.write(?:ln)?\s*\(\s*(?:atob|String\.fromCharCode)\b"),
    ("packer", "obfuscation", "medium", r"eval\(function\(p,a,c,k,e,[dr]\)"),
    ("hexadecimal_names", "obfuscation", "medium", r"(?:_0x[0-9a-f]{4,6}\b[^_]{1,40}){4}"),
    ("escaped_letters", "obfuscation", "medium", r"(?:\\x(?:6[1-9a-f]|7[0-9a])){8}|(?:\\u00(?:6[1-9a-f]|7[0-9a])){8}"),
    ("character_codes", "obfuscation", "medium", r"fromCharCode\s*\((?:\s*\d{2,3}\s*,){12}"),
    ("punctuation_only", "obfuscation", "medium", r"[\[\]()!+]{80}"),
    ("secret_sent", "beacon", "high", rf"{_SEND}[^;\n]{{0,120}}{_LOOT}"),
    ("keys_sent", "beacon", "high", rf"key(?:down|up|press)\b[^;]{{0,60}}{_SEND}[^;]{{0,120}}\.key(?:Code)?\b"),
)  # fmt: skip

_hits: BoundedCache[list[tuple[int, str]]] = BoundedCache(2_000_000)


def analyse_scripts(
    scripts: Sequence[str], page_url: str, password_form_actions: Sequence[str]
) -> tuple[Finding, ...]:
    findings = []
    for number, hits in enumerate(_hits.get_all(scripts, _scan), 1):
        for rule, evidence in hits:
            name, category, severity, _ = _RULES[rule]
            findings.append(Finding(category, severity, f"script {number}", evidence, name))
    findings += [
        Finding("credential_form", "high", "form", excerpt(action), "password_sent_elsewhere")
        for action in dict.fromkeys(password_form_actions)
        if _leaves_site(action, page_url)
    ]
    return tuple(findings)


def _scan(scripts: Sequence[str]) -> list[list[tuple[int, str]]]:
    patterns = _patterns()
    results = []
    for script in scripts:
        source = script.encode(errors="replace")
        results.append(
            [
                (rule, excerpt(source[start : start + EVIDENCE_CHARS].decode(errors="replace")))
                for rule, start in patterns.first_matches(source)
            ]
        )
    return results


@functools.cache
def _patterns() -> PatternSet:
    from .matching import PatternSet

    return PatternSet([pattern for *_, pattern in _RULES])


def _leaves_site(action: str, page_url: str) -> bool:
    try:
        page = urlsplit(page_url)
        target = urlsplit(urljoin(page_url, action.replace("\\", "/")))
    except ValueError:
        return True
    if target.scheme == "mailto" or (page.scheme, target.scheme) == ("https", "http"):
        return True
    return bool(page.hostname and target.hostname) and _site(target.hostname) != _site(
        page.hostname
    )


def _site(host: str | None) -> list[str]:
    """Roughly the registered domain, so that `www.` may post to `login.`."""
    labels = (host or "").rstrip(".").split(".")
    if labels[-1].isdigit():
        return labels
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return labels[-3:] if under_country else labels[-2:]
