"""The text of a PDF."""

from __future__ import annotations

from ..errors import BrowserError


async def read_pdf(content: bytes) -> tuple[list[str], list[str]]:
    """The visible passages and the hidden ones."""
    raise BrowserError("unreadable_pdf", "The PDF's text could not be read.")
