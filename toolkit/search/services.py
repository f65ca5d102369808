"""Brave and SearXNG: paging, retrying, and their errors in our own words."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..config.settings import SearchSettings
from ..errors import BrowserError
from ..guard import Gate
from . import KEY_VARIABLE, brave_key
from .transport import Answer, failed, get

_MOST_PAGES = 10
_BRAVE_PAGE_SIZE = 20
_ATTEMPTS = 4
_FIRST_PAUSE = 0.25
_PASSING_TROUBLE = (500, 502, 503, 504)
_NUMBER = re.compile(r"[0-9]{1,12}(?:\.[0-9]+)?")


@dataclass(frozen=True)
class RawResult:
    """`title` and `description` may hold HTML."""

    title: str = field(repr=False)
    url: str = field(repr=False)
    description: str = field(repr=False)


def service_url(settings: SearchSettings) -> str:
    return settings.searxng_url or settings.brave_url


def pages(gate: Gate, query: str, count: int, deadline: float) -> AsyncIterator[list[RawResult]]:
    """A page is asked for only when the caller wants it. Pages may overlap."""
    if gate.settings.search.searxng_url:
        return _searxng(gate, query, deadline)
    return _brave(gate, query, count, deadline)


async def _brave(
    gate: Gate, query: str, count: int, deadline: float
) -> AsyncIterator[list[RawResult]]:
    if not (key := brave_key()):
        message = f"Search is not set up; set {KEY_VARIABLE}, or search.searxng_url in the policy."
        raise BrowserError("search_not_configured", message)
    if not (key.isascii() and key.isprintable()):
        message = f"{KEY_VARIABLE} holds a character that no key has; copy the key again."
        raise BrowserError("search_not_configured", message)
    url, headers = gate.settings.search.brave_url, {"X-Subscription-Token": key}
    asked = {"q": query, "count": min(count, _BRAVE_PAGE_SIZE), "text_decorations": "false"}
    for offset in range(_MOST_PAGES):
        answer = await _patiently(gate, url, {**asked, "offset": offset}, headers, deadline)
        code = _at(answer.fields, "error", "code")
        if answer.status in (401, 403) or code == "SUBSCRIPTION_TOKEN_INVALID":
            raise failed(f"Brave rejected the key as invalid; check {KEY_VARIABLE}.")
        _check(answer, "Brave")
        yield _results(_at(answer.fields, "web", "results"), "description")
        if not _at(answer.fields, "query", "more_results_available"):
            return
        await _pause(_seconds_to_reset(answer), deadline)


async def _searxng(gate: Gate, query: str, deadline: float) -> AsyncIterator[list[RawResult]]:
    parts = urlsplit(service_url(gate.settings.search))
    url = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search").geturl()
    for number in range(1, _MOST_PAGES + 1):
        asked = {"q": query, "format": "json", "pageno": number}
        answer = await _patiently(gate, url, asked, {}, deadline)
        if answer.status == 403:
            raise failed("SearXNG answered 403; add json to search.formats in its settings.yml.")
        _check(answer, "SearXNG")
        if not (listed := answer.fields.get("results")):
            if number == 1 and answer.fields.get("unresponsive_engines"):
                raise failed("SearXNG's engines did not respond; try again later.")
            return
        yield _results(listed, "content")


async def _patiently(
    gate: Gate, url: str, query: Mapping[str, object], headers: Mapping[str, str], deadline: float
) -> Answer:
    for attempt in range(_ATTEMPTS - 1):
        answer = await get(gate, url, query, headers)
        if answer.status == 429:
            await _pause(_seconds_to_reset(answer) or 1, deadline)
        elif answer.status in _PASSING_TROUBLE:
            await asyncio.sleep(_FIRST_PAUSE * 2**attempt)
        else:
            return answer
    return await get(gate, url, query, headers)


def _seconds_to_reset(answer: Answer) -> float:
    """Each header has a value for every window. Only a window that is used up holds us back."""
    resets, remaining, limits, retry = (
        [float(each) for each in _NUMBER.findall(str(answer.headers.get(name, "")))]
        for name in (
            "X-RateLimit-Reset",
            "X-RateLimit-Remaining",
            "X-RateLimit-Limit",
            "Retry-After",
        )
    )
    unlimited = {window for window, limit in enumerate(limits) if not limit}
    waits = [
        reset
        for window, (reset, left) in enumerate(zip(resets, remaining, strict=False))
        if not left and window not in unlimited
    ]
    if answer.status == 429 and not waits:
        waits = resets[:1] or retry[:1]
    return max(waits, default=0)


async def _pause(seconds: float, deadline: float) -> None:
    if seconds and time.monotonic() + seconds >= deadline:
        message = (
            f"The search service's rate limit or quota is used up; it resets in {seconds:,.0f}s."
        )
        raise BrowserError("rate_limited", message)
    await asyncio.sleep(seconds)


def _check(answer: Answer, service: str) -> None:
    if answer.status == 429:
        raise BrowserError("rate_limited", f"{service}'s rate limit was reached (429); try later.")
    if 300 <= answer.status < 400:
        raise failed(
            f"{service} answered with a redirect, which is never followed; "
            "leave any !! out of the query, and check the service's address."
        )
    if answer.status != 200:
        raise failed(f"{service} answered with status {answer.status}; try again later.")
    if not answer.fields:
        raise failed(f"{service} did not answer in JSON; check the service's address.")


def _at(fields: Any, *path: str) -> Any:
    for name in path:
        fields = fields.get(name) if isinstance(fields, dict) else None
    return fields


def _results(listed: Any, description: str) -> list[RawResult]:
    def text(each: Any, name: str) -> str:
        return value if isinstance(value := _at(each, name), str) else ""

    return [
        RawResult(text(each, "title"), text(each, "url"), text(each, description))
        for each in (listed if isinstance(listed, list) else ())
        if text(each, "url")
    ]
