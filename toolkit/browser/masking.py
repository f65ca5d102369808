"""Pictures and PDFs of a page, without what the reader held back."""

from __future__ import annotations

import asyncio
import io
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..errors import BrowserError
from ..toots import Screening, strip_invisible
from .background import in_background
from .frame import Frame
from .reader import FrameReading
from .rules import Rules
from .screening import ScreenedPage, host_of

_pdfium = threading.Lock()  # it is not safe for two threads


@dataclass(frozen=True)
class Leftovers:
    """What a picture could show beyond the page's screened lines, such as text behind a dialog."""

    screening: Screening
    is_suspect: bool
    needs_mask: bool


async def find_leftovers(
    page: ScreenedPage, rules: Rules, *, viewport_only: bool = False
) -> Leftovers:
    if _is_pdf_viewer(_readings(page)[0]):
        message = "The tab shows a PDF, in which nothing can be masked; read it with fetch."
        raise BrowserError("mask_failed", message)
    found = await asyncio.gather(
        *(
            each.frame.call("leftovers", _read_frames(each), viewport_only)
            for each in _readings(page)
        )
    )
    texts = [text for each in found for text in each["texts"]]
    screening = rules.toots.screen([], hidden=texts, host=host_of(page.url))
    joined = strip_invisible("\n".join(texts))
    is_suspect = (
        page.screening.verdict != "clean"
        or screening.verdict != "clean"
        or rules.gate.redactor.redact(joined) != joined
    )
    needs_mask = is_suspect or bool(page.touched) or any(each["needsMask"] for each in found)
    return Leftovers(screening, is_suspect, needs_mask)


async def masked(
    page: ScreenedPage,
    capture: Callable[[], Awaitable[bytes]],
    leftovers: Leftovers,
    *,
    printing: bool = False,
) -> bytes:
    changed: list[Frame] = []
    # A PDF's text layer holds even what is not drawn.
    all_unseen = leftovers.is_suspect or printing
    try:
        for reading in _readings(page):
            frame, read_frames = reading.frame, _read_frames(reading)
            lines = [own for own, n in enumerate(reading.line_numbers) if n in page.touched]
            changed.append(frame)
            if await frame.call("mask", lines, read_frames, all_unseen, printing) and frame.parent:
                await frame.call("nextFrame")  # its process has to draw the mask first
        content = await capture()
    finally:
        unmasking = in_background(_unmask(changed, leftovers.is_suspect or bool(page.touched)))
    if not await unmasking:
        message = "The page undid the mask over withheld text; try again, or use snapshot."
        raise BrowserError("mask_failed", message)
    return content


def only_pages(pdf: bytes) -> bytes:
    """Without the title and the link addresses, which no mask covers."""
    import pypdfium2
    import pypdfium2.raw

    output = io.BytesIO()
    with _pdfium, pypdfium2.PdfDocument(pdf) as printed, pypdfium2.PdfDocument.new() as copy:
        for page in printed:
            for index in reversed(range(pypdfium2.raw.FPDFPage_GetAnnotCount(page))):
                pypdfium2.raw.FPDFPage_RemoveAnnot(page, index)
            page.close()
        copy.import_pages(printed)
        copy.save(output)
    return output.getvalue()


def _readings(page: ScreenedPage) -> list[FrameReading]:
    assert page.source
    return list(page.source.walk())


def _read_frames(reading: FrameReading) -> list[int]:
    read = [index for index, child in reading.children.items() if not _is_pdf_viewer(child)]
    return read + reading.failed_children


def _is_pdf_viewer(reading: FrameReading) -> bool:
    """Full Chromium draws a PDF itself, out of the reader's reach."""
    return bool(reading.facts["contentType"] == "application/pdf")


async def _unmask(frames: list[Frame], text_matters: bool) -> bool:
    return all(await asyncio.gather(*(frame.call("unmask", text_matters) for frame in frames)))
