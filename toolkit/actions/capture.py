"""Screenshots and PDFs, with whatever the reader held back masked out."""

from __future__ import annotations

import asyncio
import base64
from typing import Any

from ..browser import images, media, pointer
from ..browser.background import in_background
from ..browser.masking import find_leftovers, masked, only_pages
from ..browser.screening import ScreenedPage
from ..errors import BrowserError
from .declaration import Param, Params, action
from .outcome import Outcome
from .turn import Turn

MOST_PIXELS_DOWN = 8000
MOST_PIXELS_ACROSS = 4000
_JPEG_QUALITY = 80


@action(
    "Take a screenshot.",
    {
        "full_page": Param("boolean", "The whole page, not the viewport.", default=False),
        "ref": Param("ref", "Only this element."),
        "type": Param("string", "Image format.", default="png", choices=("png", "jpeg", "jpg")),
        "labels": Param("boolean", "Draw the refs on.", default=False),
    },
    returns="MEDIA: and the image's path.",
    permission="browser:screenshot",
)
async def screenshot(turn: Turn, params: Params) -> Outcome:
    tab, outcome = turn.tab, Outcome()
    request: dict[str, Any] = {"format": "png", "optimizeForSpeed": True}
    if params["type"] != "png":
        request |= {"format": "jpeg", "quality": _JPEG_QUALITY}
    corner = (0.0, 0.0)
    if params["ref"] is not None or params["full_page"]:
        clip, corner = await _area(turn, params["ref"], outcome)
        request |= {"clip": clip, "captureBeyondViewport": _overflows(turn, clip, corner)}

    async def capture() -> bytes:
        return base64.b64decode((await tab.cdp.send("Page.captureScreenshot", request))["data"])

    # Most pages need no mask, so the picture is taken while the page is being read.
    hopeful = in_background(capture())
    page = await turn.read()
    leftovers = await find_leftovers(page, turn.rules, viewport_only="clip" not in request)
    turn.screenings.append(leftovers.screening)
    image = await hopeful
    if leftovers.needs_mask:
        image = await masked(page, capture, leftovers)
    if params["labels"]:
        image = images.with_labels(image, await _labels(page, corner))
    outcome.image = image
    return outcome


async def _area(
    turn: Turn, ref: int | None, outcome: Outcome
) -> tuple[dict[str, float], pointer.Point]:
    """A clip in the page's coordinates, and its corner in the viewport's."""
    if ref is not None:
        frame = turn.frame_of(ref)
        await frame.call("scroll", ref, None)
        bounds = await frame.call("boundsFor", ref)
        corner, (width, height) = await pointer.to_tab(frame, bounds["point"]), bounds["size"]
        if min(width, height) < 1:
            raise BrowserError("not_visible", f"Ref {ref} is not visible now; take a snapshot.")
    metrics = await turn.tab.main.call("pageMetrics")
    left, top = metrics["scroll"]
    if ref is None:
        corner, (width, height) = (-left, -top), metrics["size"]
    clip = {
        "x": corner[0] + left,
        "y": corner[1] + top,
        "width": min(width, MOST_PIXELS_ACROSS),
        "height": min(height, MOST_PIXELS_DOWN),
        "scale": 1,
    }
    if width > MOST_PIXELS_ACROSS or height > MOST_PIXELS_DOWN:
        outcome.notes.append(
            f"Cut to the top left {clip['width']:.0f}x{clip['height']:.0f} px of "
            f"{width:.0f}x{height:.0f}; scroll and take another for the rest."
        )
    return clip, corner


def _overflows(turn: Turn, clip: dict[str, float], corner: pointer.Point) -> bool:
    size = turn.session.viewport
    right, bottom = corner[0] + clip["width"], corner[1] + clip["height"]
    return min(corner) < 0 or right > size["width"] or bottom > size["height"]


async def _labels(page: ScreenedPage, corner: pointer.Point) -> list[images.Label]:
    assert page.source
    labels = []
    for reading in page.source.walk():
        x, y = await pointer.to_tab(reading.frame, (0, 0))
        x, y = x - corner[0], y - corner[1]
        for ref, left, top, right, bottom in await reading.frame.call("refCorners"):
            labels.append((ref, left + x, top + y, right + x, bottom + y))
    return labels


@action(
    "Print the page to a PDF.",
    {},
    returns="The file's path.",
    permission="browser:screenshot",
    seconds=40,
)
async def pdf(turn: Turn, params: Params) -> Outcome:
    tab = turn.tab
    # Print styles could bring out text that the screen hides.
    await tab.page.emulate_media(media="screen")
    page = await turn.read()
    size = turn.session.viewport

    async def capture() -> bytes:
        # As wide as the viewport, or a narrower layout would show text that was not read.
        width, height = f"{size['width']}px", f"{size['height']}px"
        return await tab.page.pdf(width=width, height=height, print_background=True)

    leftovers = await find_leftovers(page, turn.rules)
    turn.screenings.append(leftovers.screening)
    printed = await masked(page, capture, leftovers, printing=True)
    content = await asyncio.to_thread(only_pages, printed)
    path = media.store(content, "pdf", turn.rules.settings.files)
    notes = [f"Saved the PDF as {path}"]
    assert page.source
    # The headless shell prints nothing from a frame in another process.
    if any(each.frame.cdp is not tab.cdp for each in page.source.walk()):
        notes.append("Frames from other sites may be blank in it; a screenshot shows them.")
    return Outcome(notes, path=path)
