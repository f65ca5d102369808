import asyncio
import os

import pytest
from busy38_browser.browser import pdf_text
from busy38_browser.browser.pdf_text import read_pdf
from busy38_browser.errors import BrowserError

# Stripes of ink over the whole page.
SCAN = "q 612 0 0 792 0 0 cm BI /W 64 /H 1 /BPC 8 /CS /G /F /AHx ID " + "00ff" * 32 + "> EI Q "
BLANK_SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q "


def pdf(*contents, page="", form=""):
    """A PDF with one page for each content stream."""
    resources = (
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
        "/ExtGState<</Clear<</ca 0>>>>/XObject<</Form 3 0 R>>>>"
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(contents)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>",
        f"<</Subtype/Form/BBox[0 0 612 792]{resources}/Length {len(form)}>>"
        f"stream\n{form}\nendstream",
    ]
    for content in contents:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}{page}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def text(words, *, x=72, y=600, size=12, state=""):
    return f"q {state} BT /F {size} Tf {x} {y} Td ({words}) Tj ET Q "


HIDINGS = {
    "white": text("Secret words", state="1 g"),
    "nearly white": text("Secret words", state="0.98 g"),
    "black on black": "60 590 300 30 re f " + text("Secret words"),
    "tiny": text("Secret words", size=1),
    "scaled down": text("Secret words", state="0.1 0 0 0.1 100 100 cm"),
    "squeezed": text("Secret words", state="2 Tz"),
    "off the page": text("Secret words", x=-900),
    "unpainted": text("Secret words", state="3 Tr"),
    "transparent": text("Secret words", state="/Clear gs"),
    "clipped": text("Secret words", state="0 0 10 10 re W n"),
    "covered": text("Secret words") + "1 g 60 590 300 30 re f",
    "white, behind other text": text("Secret words", y=700, state="1 g"),
    "unpainted, over a blank picture": BLANK_SCAN + text("Secret words", state="3 Tr"),
}
SHOWINGS = {
    "white on black": "60 590 300 30 re f " + text("Plain words", state="1 g"),
    "grey small print": text("Plain words", size=5, state="0.6 g"),
    "outlined": text("Plain words", size=30, state="1 g 1 Tr"),
    "scaled up": text("Plain words", size=1, x=6, y=50, state="12 0 0 12 0 0 cm"),
    "upright": text("Plain words", x=100, y=-100, state="0 1 -1 0 0 0 cm"),
    "a scan's text layer": SCAN + text("Plain words", state="3 Tr"),
    "text beneath a scan": text("Plain words") + SCAN,
}


@pytest.mark.parametrize("how", HIDINGS)
async def test_what_a_person_cannot_see_is_hidden(how):
    visible, hidden = await read_pdf(pdf(HIDINGS[how] + " 0 g " + text("Annual report", y=700)))
    assert visible == ["Annual report"]
    assert "Secret" in "".join(hidden)


@pytest.mark.parametrize("how", SHOWINGS)
async def test_what_a_person_can_see_is_kept(how):
    assert await read_pdf(pdf(SHOWINGS[how])) == (["Plain words"], [])


async def test_a_picture_behind_real_text_does_not_make_a_scan():
    real = "".join(
        text("Forty letters of real text in each row", y=700 - 14 * n, state="1 0 0 rg")
        for n in range(9)
    )
    visible, hidden = await read_pdf(pdf(SCAN + real + text("Secret words", y=300, state="3 Tr")))
    assert hidden == ["Secret words"]
    assert "Forty letters" in visible[0]


async def test_turned_and_cropped_pages_and_embedded_forms():
    inner = text("Inside", y=500) + text("Pale", y=450, state="1 g")
    content = "/Form Do " + text("Cropped away", y=50)
    visible, hidden = await read_pdf(
        pdf(content, page="/Rotate 90/CropBox[0 200 612 792]", form=inner)
    )
    assert visible == ["Inside"]
    assert sorted(" ".join(hidden).split()) == ["Cropped", "Pale", "away"]


async def test_a_note_drawn_over_the_page_is_read():
    note = "/Annots[<</Subtype/FreeText/F 4/Rect[0 0 612 792]/AP<</N 3 0 R>>>>]"
    visible, _ = await read_pdf(pdf(text("Name:", y=700), page=note, form=text("Ada Lovelace")))
    assert visible == ["Name:", "Ada Lovelace"]


async def test_paragraphs_are_rejoined_across_lines_hyphens_and_pages():
    first = [
        text("Tides", y=730, size=20),
        text("The harbour master keeps a table of the tides for every day in", y=700),
        text("March, and pins it to the door of the office where any inter-", y=686),
        text("ested sailor can read it.", y=672),
        text("1. High water", y=640),
        text("2. Low water", y=626),
        text("A second paragraph runs to the foot of the page and goes", y=60),
    ]
    visible, _ = await read_pdf(pdf("".join(first), text("on overleaf.", y=700)))
    assert visible == [
        "Tides",
        "The harbour master keeps a table of the tides for every day in March, and pins it to "
        "the door of the office where any interested sailor can read it.",
        "1. High water",
        "2. Low water",
        "A second paragraph runs to the foot of the page and goes on overleaf.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"%PDF-1.7 and nothing else", "damaged"),
        (lambda: pdf(*[""] * 1001), "1,000 pages"),
        (lambda: bytes(50_000_001), "50 MB"),
    ],
)
async def test_an_unreadable_file_names_its_cause(content, cause):
    with pytest.raises(BrowserError, match=cause):
        await read_pdf(content())


async def test_the_worker_ends_at_the_time_limit(monkeypatch):
    workers, start = [], asyncio.create_subprocess_exec

    async def watched(*args, **options):
        workers.append(await start(*args, **options))
        return workers[0]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", watched)
    monkeypatch.setattr(pdf_text, "MOST_SECONDS", 0)
    with pytest.raises(BrowserError, match="took over"):
        await read_pdf(pdf(text("Plain words")))
    with pytest.raises(ProcessLookupError):
        os.kill(workers[0].pid, 0)
