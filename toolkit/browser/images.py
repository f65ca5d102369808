"""Screenshot bytes: without metadata, and with refs drawn on."""

from __future__ import annotations

import io
from collections.abc import Iterable

_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_JPEG_SCAN = 0xDA
_JPEG_METADATA = (*range(0xE1, 0xF0), 0xFE)
_LABEL_COLOUR = (200, 0, 110)

Label = tuple[int, float, float, float, float]


def without_metadata(image: bytes) -> bytes:
    """Drops chunks rather than re-encoding, which would take longer than the screenshot."""
    return _png_pixels(image) if image.startswith(_PNG) else _jpeg_pixels(image)


def _png_pixels(image: bytes) -> bytes:
    kept, at = [_PNG], len(_PNG)
    while at < len(image):
        end = at + 12 + int.from_bytes(image[at : at + 4], "big")
        if image[at + 4 : at + 8] in _PNG_PIXEL_CHUNKS:
            kept.append(image[at:end])
        at = end
    return b"".join(kept)


def _jpeg_pixels(image: bytes) -> bytes:
    kept, at = [image[:2]], 2
    while image[at + 1] != _JPEG_SCAN:
        end = at + 2 + int.from_bytes(image[at + 2 : at + 4], "big")
        if image[at + 1] not in _JPEG_METADATA:
            kept.append(image[at:end])
        at = end
    return b"".join([*kept, image[at:]])


def with_labels(image: bytes, labels: Iterable[Label]) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    source = Image.open(io.BytesIO(image))
    picture = source.convert("RGB")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(12)
    for ref, left, top, right, bottom in labels:
        if right > 0 and bottom > 0 and left < picture.width and top < picture.height:
            draw.rectangle((left, top, right, bottom), outline=_LABEL_COLOUR)
            corner = (max(left, 0) + 2, max(top - 12, 0))
            x0, y0, x1, y1 = draw.textbbox(corner, str(ref), font=font)
            draw.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), fill=_LABEL_COLOUR)
            draw.text(corner, str(ref), fill="white", font=font)
    output = io.BytesIO()
    picture.save(output, source.format)
    return output.getvalue()
