"""A program, run by pdf_text.py: a PDF on standard input, its lines as JSON on standard output.

Each page is drawn with its text and without. A word is visible if it makes a difference, which
settles colour, transparency, clipping, hidden layers and covering shapes all at once.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import ImageChops, ImageStat

Box = tuple[float, float, float, float]

_MEMORY_BYTES = 2 << 30
_PAGE_PIXELS = 1200
_SMALLEST_POINTS = 3.0
_NARROWEST_LETTER_POINTS = 0.8
# Differences in a colour channel, of 255.
_FAINTEST_MARK = 10
_FAINTEST_COLOUR = 24
_SCANNED_INK = 64
# A scan may have a stamp or a page number in real text.
_STAMP_LETTERS = 200
_SOFT_HYPHEN = "\xad"
_PDFIUM_HYPHENS = (0x2, 0xFFFE)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)


@dataclass
class Style:
    """`colours` are the RGBA paints of a text object: none, its fill, its outline or both."""

    points: float
    colours: list[list[int]]


@dataclass
class Word:
    """Letters of one text object with no space among them. `before` parts it from the last."""

    text: str
    before: str
    style: Style
    box: Box
    visible: bool = False


def _words(text_page: Any) -> Iterator[Word]:
    styles: dict[bytes, Style] = {}
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    word, before = None, "\n"
    for index in range(raw.FPDFText_CountChars(text_page)):
        code = raw.FPDFText_GetUnicode(text_page, index)
        letter = _SOFT_HYPHEN if code in _PDFIUM_HYPHENS else chr(min(code, sys.maxunicode))
        if letter.isspace():
            before = "\n" if "\n" in (letter, before) else " "
            continue
        if not (owner := raw.FPDFText_GetTextObject(text_page, index)):
            continue
        if (style := styles.get(bytes(owner))) is None:
            style = styles[bytes(owner)] = _style(text_page, index, owner)
        raw.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
        box = (left.value, bottom.value, right.value, top.value)
        if word and not before and word.style is style:
            word.text += letter
            word.box = _around(word.box, box)
        else:
            if word:
                yield word
            word = Word(letter, before, style, box)
        before = "\n" if code in _PDFIUM_HYPHENS else ""
    if word:
        yield word


def _around(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def _style(text_page: Any, index: int, owner: Any) -> Style:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    points = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    mode = raw.FPDFTextObj_GetTextRenderMode(owner)
    paints = [] if mode in (*_UNPAINTED, *_OUTLINED) else [raw.FPDFText_GetFillColor]
    if mode in (*_OUTLINED, raw.FPDF_TEXTRENDERMODE_FILL_STROKE):
        paints.append(raw.FPDFText_GetStrokeColor)
    colours = []
    for paint in paints:
        channels = [ctypes.c_uint() for _ in range(4)]
        paint(text_page, index, *channels)
        colours.append([channel.value for channel in channels])
    return Style(points, colours)


class Sight:
    """What a person sees of one page. Making one erases the page's text."""

    def __init__(self, page: Any) -> None:
        self.scale = _PAGE_PIXELS / max(page.get_size())
        whole = page.render(self.scale, rev_byteorder=True)
        self._place = whole.get_posconv(page).to_bitmap
        pictured = 0.0
        for each in page.get_objects():
            if each.level == 0:
                outermost = each
            if each.type == raw.FPDF_PAGEOBJ_TEXT:
                raw.FPDFTextObj_SetTextRenderMode(each, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            elif each.type == raw.FPDF_PAGEOBJ_IMAGE:
                left, bottom, right, top = outermost.get_bounds()
                pictured += (right - left) * (top - bottom)
        self.is_picture = 2 * pictured >= math.prod(page.get_size())
        self._backdrop = page.render(self.scale, rev_byteorder=True).to_pil().convert("RGB")
        self._marks = ImageChops.difference(whole.to_pil().convert("RGB"), self._backdrop)

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """Left, top, right and bottom as shown, however the page is cropped or turned."""
        (x0, y0), (x1, y1) = self._place(*box[:2]), self._place(*box[2:])
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def shows(self, word: Word) -> bool:
        if not (area := self._area(word)):
            return False
        if max(high for _, high in _ranges(self._marks.crop(area))) < _FAINTEST_MARK:
            return False
        # The marks may be those of other text in the same place.
        behind = self._backdrop.crop(area)
        ranges = _ranges(behind)
        is_plain = all(high - low < _FAINTEST_MARK for low, high in ranges)
        shade = [low for low, _ in ranges] if is_plain else ImageStat.Stat(behind).median
        return any(
            abs(channel - under) * alpha / 255 >= _FAINTEST_COLOUR
            for *colour, alpha in word.style.colours
            for channel, under in zip(colour, shade, strict=True)
        )

    def has_ink_at(self, word: Word) -> bool:
        area = self._area(word)
        ranges = _ranges(self._backdrop.crop(area)) if area else ()
        return any(high - low >= _SCANNED_INK for low, high in ranges)

    def _area(self, word: Word) -> tuple[int, int, int, int] | None:
        """None if the word is off the page or too small to read."""
        thickness, length = sorted((word.box[2] - word.box[0], word.box[3] - word.box[1]))
        # A bitmap font's size says nothing, so its letters are measured as well.
        if word.style.points < _SMALLEST_POINTS and thickness < _SMALLEST_POINTS * 0.8:
            return None
        if len(word.text) > 1 and word.box[2] - word.box[0] < _NARROWEST_LETTER_POINTS:
            return None
        if length < _NARROWEST_LETTER_POINTS * (len(word.text) - 1):
            return None
        left, top, right, bottom = self.pixels(word.box)
        width, height = self._backdrop.size
        area = max(left - 1, 0), max(top - 1, 0), min(right + 1, width), min(bottom + 1, height)
        return area if area[0] < area[2] and area[1] < area[3] else None


def _ranges(picture: Any) -> Any:
    return picture.getextrema()


def _page_lines(document: Any, number: int) -> list[dict[str, Any]]:
    page = document[number]
    # Filled-in fields and notes are drawn over the page, and are no part of its text until then.
    if raw.FPDFPage_GetAnnotCount(page) and raw.FPDFPage_Flatten(page, 0) == raw.FLATTEN_SUCCESS:
        page.close()
        page = document[number]
    with contextlib.closing(page):
        text_page = page.get_textpage()
        if not (words := list(_words(text_page.raw))):
            return []
        sight = Sight(page)
        for word in words:
            word.visible = sight.shows(word)
        if sight.is_picture and sum(len(w.text) for w in words if w.visible) < _STAMP_LETTERS:
            for word in words:  # a scan: the unseen text spells out what the picture shows
                word.visible = word.visible or sight.has_ink_at(word)
        return [*_lines(words, sight, visible=True), *_lines(words, sight, visible=False)]


def _lines(words: list[Word], sight: Sight, *, visible: bool) -> Iterator[dict[str, Any]]:
    rows: list[list[Word]] = []
    before = "\n"
    for word in words:
        before = "\n" if "\n" in (before, word.before) else before or word.before
        if word.visible == visible:
            if before == "\n":
                rows.append([])
            rows[-1].append(Word(word.text, before.strip("\n"), word.style, word.box))
            before = ""
    for row in rows:
        edges = list(zip(*(word.box for word in row), strict=True))
        left, top, right, bottom = sight.pixels((*map(min, edges[:2]), *map(max, edges[2:])))
        text = "".join(word.before + word.text for word in row)
        points = max(row, key=lambda word: len(word.text)).style.points
        yield {
            # PDFium gives a character beyond the basic plane as two halves.
            "text": text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
            "visible": visible,
            "left": left,
            "right": right,
            "middle": (top + bottom) / 2,
            "size": points * sight.scale if points >= _SMALLEST_POINTS else bottom - top,
        }


def _read(content: bytes, most_pages: int) -> dict[str, Any]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        return {"failure": "locked" if error.err_code == raw.FPDF_ERR_PASSWORD else "damaged"}
    if len(document) > most_pages:
        return {"failure": "long"}
    return {"pages": [_page_lines(document, number) for number in range(len(document))]}


def _limit_resources(seconds: int) -> None:
    """The limit on processor time also ends this process if its parent is killed."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: _MEMORY_BYTES, resource.RLIMIT_CPU: seconds}
        for kind, most in {**limits, resource.RLIMIT_CORE: 0}.items():
            with contextlib.suppress(ValueError, OSError):  # the system's own limit is lower
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    _limit_resources(int(sys.argv[2]))
    json.dump(_read(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout)
