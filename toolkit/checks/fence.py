"""Marks page text as untrusted, and defuses what a host or a model would take for a command."""

from __future__ import annotations

import re
import secrets
import unicodedata
from typing import Any

from .draft import Draft

_TAG = "untrusted-page"
_OUR_TAG = re.compile(rf"<(?=\s*/?\s*{_TAG})", re.IGNORECASE)
_ANY_CASE_MEDIA = re.compile(r"(media[\s*_`]*)[:：﹕︓⩴]", re.IGNORECASE)
_OPENING_BRACKETS = "[［﹇"
_CLOSING_BRACKETS = "]］﹈"


def fence(draft: Draft) -> None:
    outcome, result = draft.outcome, draft.result
    content = "\n".join(filter(None, [*draft.quoted, draft.body]))
    parts = [defuse_media(note) for note in outcome.notes]
    if content:
        parts.append(fenced(content))
    if "title" in result:
        result["title"] = defuse_media(result["title"])
    if outcome.status:
        result["status"] = outcome.status
    if outcome.path:
        result["path"] = str(outcome.path)
    if failure := outcome.failure:
        result |= {
            "error": "\n".join([defuse_media(failure.message), *parts]),
            "code": failure.code,
        }
        if rule := getattr(failure, "rule", None):
            result["rule"] = rule
    elif "media" in result:
        result["text"] = "\n".join([f"MEDIA: {result['media']}", *parts])
    else:
        result["text"] = "\n".join(parts)
    draft.result = {"success": not failure, **result}


def fenced(content: str) -> str:
    """The id is new each time, so a page cannot close the fence."""
    mark = secrets.token_hex(4)
    return f"<{_TAG} {mark}>\n{defuse_media(_OUR_TAG.sub('‹', content))}\n</{_TAG} {mark}>"


def defuse_media(text: str) -> str:
    """Some hosts attach the file named after `MEDIA:`, in any letter case."""
    folded = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if not _ANY_CASE_MEDIA.search(folded):
        return text
    text = _ANY_CASE_MEDIA.sub(r"\1∶", text)
    folded = unicodedata.normalize("NFKC", text)
    return _ANY_CASE_MEDIA.sub(r"\1∶", folded) if _ANY_CASE_MEDIA.search(folded) else text


def defuse_brackets(result: dict[str, Any]) -> dict[str, Any]:
    """For hosts that parse cheatcodes, where any `[` in a reply could start one."""
    return {key: _without_brackets(value) for key, value in result.items()}


def _without_brackets(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    for brackets, harmless in ((_OPENING_BRACKETS, "⟦"), (_CLOSING_BRACKETS, "⟧")):
        for bracket in brackets:
            value = value.replace(bracket, harmless)
    return value
