"""Looks at a tab's top-level responses before Chromium does, which would save some as files."""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from . import pdf_text
from .background import in_background
from .tab import Tab

MOST_TEXT_BYTES = 10_000_000
_PIECE_BYTES = 1 << 20
_HEAD_BYTES = 1024
_REDIRECTS = (301, 302, 303, 307, 308)
_PAGE_TYPES = ("text/html", "application/xhtml+xml", "image/svg+xml")
_UNKNOWN_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")
_OPENS_AS_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_OPENS_AS_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|title|meta|style|div|h1|p)[\s>]",
    re.IGNORECASE,
)
_XHTML_ROOT = re.compile(rb"(?:<[?!][^>]*>|[^<])*<html\s")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Body:
    """A response that is no page. None of it has been screened."""

    url: str = field(repr=False)
    media_type: str = field(repr=False)
    charset: str | None = field(repr=False)
    content: bytes = field(repr=False)

    @property
    def is_pdf(self) -> bool:
        return self.media_type == "application/pdf" or bool(_OPENS_AS_PDF.match(self.content))


class Responses:
    """A page goes on to the tab. Anything else ends up in `taken`, and never on disk."""

    def __init__(self, tab: Tab, wake: Callable[[], None]) -> None:
        self.status = 0
        self.taken: Body | BrowserError | None = None
        self._tab = tab
        self._wake = wake
        self._page_request = ""

    async def start(self) -> None:
        def paused(event: dict[str, Any]) -> None:
            in_background(self._decide(event))

        self._tab.cdp.on("Fetch.requestPaused", paused)
        self._tab.cdp.on("Network.loadingFailed", self._on_failed)
        pattern = {"resourceType": "Document", "requestStage": "Response"}
        await self._tab.cdp.send("Fetch.enable", {"patterns": [pattern]})

    def _on_failed(self, event: dict[str, Any]) -> None:
        """Chromium would show the half of a page that arrived as if it were all of it."""
        is_ours = event["requestId"] == self._page_request
        if is_ours and not event.get("canceled") and self.status < 400:
            self.taken = _broke_off()

    async def _decide(self, event: dict[str, Any]) -> None:
        send, request = self._tab.cdp.send, {"requestId": event["requestId"]}
        status = event.get("responseStatusCode", 0)
        headers = Message()
        for header in event.get("responseHeaders", ()):
            headers[header["name"]] = header["value"]
        is_redirect = status in _REDIRECTS and "location" in headers
        if event["frameId"] != self._tab.main.id or not status or is_redirect:
            await send("Fetch.continueRequest", request)
            return
        self.status = status
        media_type = str(headers.get("content-type", "")).partition(";")[0].strip().lower()
        del headers["content-disposition"]
        charset = headers.get_content_charset()
        if media_type in _PAGE_TYPES and (charset or media_type != "text/html"):
            self._page_request = event.get("networkId", "")
            await send("Fetch.continueResponse", {**request, **_answer(status, headers)})
            return
        try:
            body = await self._read(event, media_type, charset, headers)
            if not _is_page(body):
                self.taken = body
        except BrowserError as error:
            self.taken = error
        except PlaywrightError:
            self.taken = _broke_off()
        if self.taken:
            self._wake()
            await send("Fetch.failRequest", {**request, "errorReason": "Aborted"})
            return
        del headers["content-type"]
        # Chromium takes an unlabelled page for Windows-1252, though nearly all are UTF-8.
        charset = charset or ("utf-8" if is_utf8(body.content) else "")
        headers["content-type"] = f"text/html; charset={charset}" if charset else "text/html"
        content = base64.b64encode(body.content).decode()
        await send("Fetch.fulfillRequest", {**request, **_answer(status, headers), "body": content})

    async def _read(
        self, event: dict[str, Any], media_type: str, charset: str | None, headers: Message
    ) -> Body:
        if media_type.startswith(_MEDIA_TYPES):
            raise _not_text()
        send, url = self._tab.cdp.send, event["request"]["url"]
        stream = await send("Fetch.takeResponseBodyAsStream", {"requestId": event["requestId"]})
        length = str(headers.get("content-length", ""))
        promised = int(length) if length.isdecimal() and "content-encoding" not in headers else 0
        content = bytearray()
        while True:
            size = _PIECE_BYTES if content else _HEAD_BYTES
            piece = await send("IO.read", {"handle": stream["stream"], "size": size})
            data = piece["data"]
            content += base64.b64decode(data) if piece.get("base64Encoded") else data.encode()
            head = Body(url, media_type, charset, bytes(content[:_HEAD_BYTES]))
            _check_readable(head, max(len(content), promised))
            if piece["eof"]:
                break
        if len(content) < promised:
            raise _broke_off()
        return Body(url, media_type, charset, bytes(content))


def _check_readable(head: Body, size: int) -> None:
    is_wide = head.content.startswith(_UTF16_MARKS) or "16" in (head.charset or "")
    if b"\0" in head.content and not (head.is_pdf or is_wide or _is_page(head)):
        raise _not_text()
    most = pdf_text.MOST_BYTES if head.is_pdf or _is_page(head) else MOST_TEXT_BYTES
    if size > most:
        message = f"The document is over the limit of {most // 1_000_000} MB; use another source."
        raise BrowserError("too_large", message)


def _is_page(body: Body) -> bool:
    if body.media_type in _UNKNOWN_TYPES:
        return bool(_OPENS_AS_HTML.match(body.content))
    if body.media_type in ("text/xml", "application/xml"):
        return bool(_XHTML_ROOT.match(body.content[:_HEAD_BYTES]))
    return body.media_type == "text/html" and not body.is_pdf and bool(body.content)


def is_utf8(content: bytes) -> bool:
    """Plain ASCII says nothing: it may be an encoding with escapes, which the page declares."""
    with contextlib.suppress(UnicodeDecodeError):
        return not content.decode().isascii()
    return False


def _answer(status: int, headers: Message) -> dict[str, Any]:
    listed = [{"name": name, "value": str(value)} for name, value in headers.items()]
    return {"responseCode": status, "responsePhrase": "OK", "responseHeaders": listed}


def _not_text() -> BrowserError:
    message = "That address holds no page, text, JSON, XML or PDF; download it instead."
    return BrowserError("unsupported_content", message)


def _broke_off() -> BrowserError:
    return BrowserError("navigation_failed", "The response broke off; try again.")
