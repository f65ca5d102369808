"""Responses that are no page: PDF, JSON, feeds and plain text, each screened passage by passage."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from bs4.dammit import EncodingDetector

from ..errors import BrowserError
from ..toots import strip_invisible
from ..toots.passages import passage_spans
from .clean_markdown import Rendered, render
from .feeds import read_feed
from .pdf_text import read_pdf
from .responses import Body, is_utf8
from .rules import Rules
from .screening import Screened, as_words, screen_document, screen_lines

# On the web these labels stand for the larger encoding: encoding.spec.whatwg.org.
_SUPERSETS = {
    "iso-8859-1": "cp1252", "latin1": "cp1252", "iso-8859-9": "cp1254", "tis-620": "cp874",
    "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949",
    "windows-874": "cp874", "windows-31j": "cp932", "us-ascii": "",
}  # fmt: skip
_LINE_END = re.compile(r"\r\n?")
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


async def read_document(body: Body, rules: Rules, *, links: bool) -> Rendered:
    if body.is_pdf:
        visible, hidden = await read_pdf(body.content)
        page = screen_document(visible, body.url, "", rules, hidden=hidden)
        if not visible and page.screening.verdict == "clean":
            message = "The PDF shows no text, and may be a scan; use another source."
            raise BrowserError("unreadable_pdf", message)
        return render(page, links=False)
    text = _LINE_END.sub("\n", _decoded(body))
    if feed := read_feed(text, body.url, links=links):
        rules.gate.note_read(body.url)
        page = screen_lines(feed.lines, body.url, feed.title, rules, hidden=feed.hidden)
        return render(replace(page, prefixes=feed.prefixes), links=links)
    return (_json if _is_json(text) else _plain)(text, body.url, rules)


def _decoded(body: Body) -> str:
    """In the encoding that is declared, or else the web's two defaults. Guessing garbles text."""
    content, marked = EncodingDetector.strip_byte_order_mark(body.content)
    label = marked or body.charset or EncodingDetector.find_declared_encoding(content) or ""
    try:
        return content.decode(_SUPERSETS.get(label, label), "replace")
    except (LookupError, ValueError):
        return content.decode("utf-8" if is_utf8(content) else "cp1252", "replace")


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _json(text: str, url: str, rules: Rules) -> Rendered:
    """Strings are judged with their escapes undone. What is left is JSON, laid out as sent."""
    strings = {token: json.loads(token) for token in dict.fromkeys(_JSON_STRING.findall(text))}
    page = screen_document([as_words(each) for each in strings.values()], url, "", rules)
    changed = {}
    for number, (token, string) in enumerate(strings.items()):
        kept = page.lines[number] if number in page.touched else _without_invisible(string)
        if kept != string:
            changed[token] = json.dumps(kept, ensure_ascii=False)
    if changed:
        text = _JSON_STRING.sub(lambda found: changed.get(found[0], found[0]), text)
    return Rendered(page, Screened(text.strip()))


def _without_invisible(string: str) -> str:
    return "\r\n".join(map(strip_invisible, string.split("\r\n")))


def _plain(text: str, url: str, rules: Rules) -> Rendered:
    spans = passage_spans(text)
    page = screen_document([text[start:end] for start, end in spans], url, "", rules)
    pieces, position = [], 0
    for (start, end), line in zip(spans, page.lines, strict=True):
        pieces += [strip_invisible(text[position:start]), line]
        position = end
    return Rendered(page, Screened("".join(pieces)))
