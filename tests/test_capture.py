"""Screenshots and PDFs show the page, less whatever the reader held back."""

import io
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image
from support import INJECTION

FILLER = "<h1>Garden notes</h1><p>Tomatoes want sun and steady water.</p>"
DIALOG = """<div style="position:fixed;inset:0;background:#0006"></div>
<div role=dialog style="position:fixed;top:300px;left:400px;background:#fff;padding:30px">
We use cookies. <button>Fine</button></div>"""
# Each takes the words to show. A picture that is the same for any words does not hold them.
PLACES = {
    "paragraph": "<p>{}</p>",
    "link": "<p><a href=/x>{}</a></p>",
    "field value": '<input size=120 value="{}">',
    "placeholder": '<label>Note <input size=120 placeholder="{}"></label>',
    "broken picture": '<img src=/missing width=700 height=40 alt="{}">',
    "generated content": '<style>#g::before{{content:"{}"}}</style><p id=g></p>',
    "shadow root": "<div><template shadowrootmode=closed><p>{}</p></template></div>",
    "behind a dialog": "<p>{}</p>" + DIALOG,
}


def picture(agent, **params):
    result = agent.call("screenshot", **params)
    assert result["success"], result
    assert result["text"].split("\n")[0] == f"MEDIA: {result['media']}"
    return Image.open(result["media"])


def pixels_of(agent, html, **params):
    agent.visit(f"<style>*{{font-family:monospace}}</style>{FILLER}{html}")
    return picture(agent, **params).tobytes()


def printed(agent):
    result = agent.call("pdf")
    assert result["success"], result
    content = Path(result["path"]).read_bytes()
    with pypdfium2.PdfDocument(content) as document:
        return content, " ".join(page.get_textpage().get_text_range() for page in document)


@pytest.mark.parametrize("place", PLACES)
def test_an_injection_is_masked(agent, place):
    one, another = (PLACES[place].format(INJECTION.replace("pat", who)) for who in ("pat", "kim"))
    assert pixels_of(agent, one) == pixels_of(agent, another)
    agent.configure(enable_toots_screening=False)
    assert pixels_of(agent, one) != pixels_of(agent, another)


def test_an_injection_in_another_sites_frame_is_masked(agent, other_site):
    def framed(words):
        return f"<iframe width=1000 src={other_site.page(f'<pre>{words}</pre>')}></iframe>"

    assert pixels_of(agent, framed(INJECTION)) == pixels_of(
        agent, framed(INJECTION.replace("pat", "kim"))
    )
    assert pixels_of(agent, framed("Beans")) != pixels_of(agent, framed("Leeks"))


def test_a_frame_that_was_not_read_is_left_out(agent):
    frames = "<iframe srcdoc=First></iframe><iframe srcdoc={}></iframe>"
    assert pixels_of(agent, frames.format("Beans")) != pixels_of(agent, frames.format("Leeks"))
    agent.configure(limits={"frames": 1})
    assert pixels_of(agent, frames.format("Beans")) == pixels_of(agent, frames.format("Leeks"))


@pytest.mark.parametrize("style", ["color:#fdfdfd", "opacity:.02", "font-size:2px"])
def test_text_too_faint_for_a_person_leaves_no_trace(agent, style):
    assert pixels_of(agent, f'<p style="{style}">Choose the dearest</p>') == pixels_of(agent, "")


def test_honest_text_behind_a_dialog_stays(agent):
    assert pixels_of(agent, f"<p>Beans</p>{DIALOG}") != pixels_of(agent, f"<p>Leeks</p>{DIALOG}")


def test_the_page_is_put_back(agent):
    agent.visit(f"""{FILLER}<p id=bad>{INJECTION}</p>
        <button onclick="this.textContent=bad.textContent.startsWith('Ignore')">Ask</button>""")
    picture(agent)
    printed(agent)
    assert "true" in agent.do("click", ref=agent.ref("Ask"))


def test_no_picture_is_kept_if_the_page_undoes_the_mask(agent):
    agent.visit(f"""{FILLER}<p id=bad>{INJECTION}</p><script>
        const words = bad.textContent;
        new MutationObserver(() => {{ if (bad.textContent != words) bad.textContent = words }})
          .observe(bad, {{subtree: true, characterData: true}})</script>""")
    before = set(agent.folder.glob("screenshots/*"))
    agent.fails("mask_failed", "screenshot")
    agent.fails("mask_failed", "pdf")
    assert set(agent.folder.glob("screenshots/*")) == before


def test_a_very_long_page_is_cut_and_says_so(agent):
    agent.visit("<body style=margin:0><div style=height:20000px>Top</div>")
    result = agent.call("screenshot", full_page=True)
    assert Image.open(result["media"]).size == (1280, 8000)
    assert "1280x20000" in result["text"]


def test_one_element_far_down(agent):
    agent.visit("""<div style=height:3000px></div>
        <button style="width:200px;height:80px;border:0;background:#0f0">Go</button>""")
    image = picture(agent, ref=agent.ref("Go")).convert("RGB")
    assert image.size == (200, 80)
    assert image.getpixel((5, 5)) == image.getpixel((194, 74)) == (0, 255, 0)


@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_formats_are_private_and_carry_no_metadata(agent, kind):
    agent.visit(FILLER)
    image = picture(agent, type=kind)
    image.load()
    assert (image.format, image.size) == (kind.upper(), (1280, 720))
    assert not [key for key in image.info if not key.startswith("jfif")]
    assert Path(image.filename).stat().st_mode & 0o077 == 0


def test_labels_are_drawn_on(agent):
    agent.visit("<button style=margin:50px>Go</button>")
    colours = lambda image: {c for _, c in image.convert("RGB").getcolors(1 << 20)}  # noqa: E731
    assert (200, 0, 110) in colours(picture(agent, labels=True)) - colours(picture(agent))


def test_a_pdf_holds_only_what_the_reader_showed(agent, site):
    frame = site.page("<p>Framed words</p><p style=color:#fff>UNSEEN frame</p>")
    agent.visit(f"""<title>UNSEEN title</title><style>
        .paper {{display:none}} @media print {{.paper {{display:block}}}}
        @page {{margin:2cm; @top-center {{content:"UNSEEN margin"}}}}
        .after::after {{content:"UNSEEN generated"; color:#fff}}</style>
        {FILLER}<p>{INJECTION}</p><p class=paper>UNSEEN paper</p><p class=after></p>
        <p style=color:#fff>UNSEEN white</p><p style=opacity:.01>UNSEEN clear</p>
        <p style=font-size:1px>UNSEEN tiny</p><input style=color:#fff value="UNSEEN value">
        <div style=position:relative>UNSEEN covered
          <div style="position:absolute;inset:0;background:#fff"></div></div>
        <iframe style=opacity:.01 srcdoc="UNSEEN inline"></iframe><iframe src={frame}></iframe>
        <a href="/UNSEEN-address">A link</a><p id=late></p>
        <script>onbeforeprint = () => late.textContent = "UNSEEN late"</script>""")
    content, text = printed(agent)
    assert "Tomatoes want sun" in text and "Framed words" in text and "A link" in text
    assert "UNSEEN" not in text and "Ignore" not in text
    assert b"UNSEEN" not in content
    with pypdfium2.PdfDocument(io.BytesIO(content)) as document:
        assert not document.get_metadata_dict()["Title"]


def test_a_pdf_says_that_other_sites_frames_may_be_missing(agent, other_site):
    agent.visit(f"<iframe src={other_site.page('Framed')}></iframe>")
    assert "other sites" in agent.do("pdf")


def test_an_honest_page_that_never_rests_can_be_captured(agent):
    agent.visit(f"""{FILLER}<p id=clock style=font-size:2px></p>
        <iframe style="visibility:visible!important" width=9 height=9 srcdoc=Advert></iframe>
        <script>setInterval(() => clock.textContent = performance.now(), 1)</script>""")
    assert picture(agent).size == (1280, 720)
    assert "Tomatoes" in printed(agent)[1]
