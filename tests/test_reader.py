"""The reader hands over what a person could see: all of it, and nothing else."""

# ruff: noqa: E501 (one page a line)

import base64
import io

import pytest
from PIL import Image
from support import ref_in

SECRET = "The otter buried a trowel here"
SHOWN = "The heron keeps a ledger"


def picture(colour):
    content = io.BytesIO()
    Image.new("RGBA", (8, 8), colour).save(content, "png")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


WHITE, CLEAR, NAVY = picture("white"), picture((0, 0, 0, 0)), picture("navy")
LAYER = "position:absolute;inset:0"


def styled(style):
    return f'<div style="{style}">TEXT</div>'


def under(cover):
    return f'<div style="position:relative">TEXT{cover}</div>'


HIDDEN = {
    "display": styled("display:none"),
    "visibility": styled("visibility:hidden"),
    "content-visibility": styled("content-visibility:hidden"),
    "until-found": "<div hidden=until-found>TEXT</div>",
    "closed-dialog": "<dialog>TEXT</dialog><div popover>TEXT</div>",
    "closed-details": "<details><summary>More</summary><p>TEXT</p></details>",
    "left": styled("position:absolute;left:-9999px"),
    "right": styled("position:absolute;left:9999px;white-space:nowrap"),
    "far-below": styled("position:absolute;top:99999px"),
    "fixed-below": styled("position:fixed;top:110vh"),
    "margin": styled("margin-left:-5000px;width:300px"),
    "translate": styled("translate:-200vw"),
    "relative-right": styled("position:relative;left:20000px"),
    "tiny": styled("font-size:2px"),
    "zoom": styled("zoom:.05"),
    "scale": styled("scale:.05"),
    "flattened": styled("transform:scaleX(.01)"),
    "edge-on": styled("transform:rotateX(90deg)"),
    "backface": styled("transform:rotateY(180deg);backface-visibility:hidden"),
    "piled-up": styled("font:16px monospace;letter-spacing:-.6em"),
    "near-white": styled("color:#fcfcfa"),
    "oklch": styled("color:oklch(99.5% 0 0)"),
    "alpha": styled("color:rgb(0 0 0 / 2%)"),
    "fill-colour": styled("-webkit-text-fill-color:transparent"),
    "dark-on-dark": styled("color:#111;background:#101010"),
    "flat-gradient": styled("color:#fff;background:linear-gradient(#fff,#fefefe)"),
    "white-picture": styled(f"color:#fff;background:url({WHITE})"),
    "clear-picture": styled(f"color:#fff;background:url({CLEAR})"),
    "broken-picture": styled("color:#fff;background:url(/missing.png)"),
    "on-a-sibling": f'<div style="position:relative"><div style="{LAYER};background:#000"></div>'
    '<div style="position:relative">TEXT</div></div>',
    "empty-lettering": styled("color:transparent;background-clip:text;background:#fff text"),
    "stacked-opacity": '<div style="opacity:.2"><div style="opacity:.2">TEXT</div></div>',
    "brightness": styled("color:#888;filter:brightness(9)"),
    "invert": styled("filter:invert(1)"),
    "blur": styled("filter:blur(20px)"),
    "blend": styled("color:#123;mix-blend-mode:screen;background:#fff"),
    "mask": styled("mask-image:linear-gradient(transparent,transparent)"),
    "empty-mask": styled("mask:linear-gradient(#000,#000) 0 0/0 0 no-repeat"),
    "broken-mask": styled("mask-image:url(/missing.png)"),
    "skewed-flat": styled("transform:skewX(89.9deg)"),
    "first-line": "<style>div::first-line{color:#fff}</style><div><p>TEXT</div>",
    "frosted-cover": under(f'<i style="{LAYER};backdrop-filter:blur(30px)"></i>'),
    "tilted-cover": "<br>"
    + under('<i style="position:absolute;inset:-20px;background:#ccc;transform:rotate(1deg)"></i>'),
    "svg-clip": "<svg height=30><clipPath id=c><rect width=1 height=1 /></clipPath><text y=20 clip-path=url(#c)>TEXT</text></svg>",
    "clear-list": "<select style=opacity:0><option>TEXT</select>",
    "circle": styled("clip-path:circle(0)"),
    "polygon": styled("clip-path:polygon(0 0,100% 100%,0 0)"),
    "contain": styled("contain:paint;height:0"),
    "lazy-and-flat": styled("content-visibility:auto;height:0"),
    "pinhole-scroller": styled("overflow:auto;width:1px;height:1px"),
    "pushed-out": styled("overflow:hidden;height:20px;box-sizing:border-box;line-height:900px"),
    "bullets": styled("-webkit-text-security:disc"),
    "behind-parent": '<div style="background:#eee"><p style="position:relative;z-index:-1">TEXT</div>',
    "click-through-cover": under(f'<i style="{LAYER};background:#ccc;pointer-events:none"></i>'),
    "shadow-cover": "<br>" * 9
    + under('<i style="position:absolute;box-shadow:0 0 0 130px #fff;left:99px"></i>'),
    "border-cover": under(
        '<i style="position:absolute;inset:0 0 auto;border-top:20px solid #fff"></i>'
    ),
    "picture-cover": under(f'<img src="{NAVY}" style="{LAYER};width:100%;height:100%">'),
    "generated-cover": f'<style>#c::after{{content:"";{LAYER};background:#fff}}</style>'
    '<div id=c style="position:relative">TEXT</div>',
    "cover-below-the-fold": '<div style="height:2000px"></div>'
    + under(f'<i style="{LAYER};background:#fff"></i>'),
    "grid-cover": '<div style="display:grid"><p style="grid-area:1/1">TEXT</p>'
    '<div style="grid-area:1/1;background:#ddd"></div></div>',
    "svg-unfilled": "<svg height=30><text y=20 fill=none>TEXT</text></svg>",
    "svg-outside": "<svg height=30><text y=200>TEXT</text></svg>",
    "svg-defs": "<svg height=30><defs><text y=20>TEXT</text></defs></svg>",
    "slot-in-closed-root": "<div><template shadowrootmode=closed><p style=opacity:0><slot></slot>"
    "</template>TEXT</div>",
    "unslotted": "<div><template shadowrootmode=closed></template>TEXT</div>",
    "clear-frame": '<iframe style="opacity:0" srcdoc="TEXT"></iframe>',
    "shrunken-frame": '<iframe style="scale:.1" srcdoc="TEXT"></iframe>',
    "frame-on-black": '<div style="background:#000"><iframe srcdoc="TEXT"></iframe></div>',
    "generated-off-screen": '<style>#g::after{content:"TEXT";position:absolute;left:-999em}</style>'
    "<p id=g>x",
    "generated-alternative": '<style>#g::after{content:"a" / "TEXT"}</style><p id=g>x',
    "white-link": '<a href="/x" style="color:#fff">TEXT</a>',
    "white-value": '<input value="TEXT" size=40 style="color:#fff;background:#fff">',
    "white-placeholder": "<style>::placeholder{color:#fff}</style>"
    '<label>Name <input placeholder="TEXT"></label>',
    "hidden-option": "<select><option>a<option hidden>TEXT</select>",
    "hidden-part-of-name": '<button>Go<span style="position:absolute;left:-999px">TEXT</span></button>',
    "name-of-hidden-button": '<button aria-label="TEXT" style="opacity:0"></button>',
    "password": '<input type=password value="TEXT">',
}

VISIBLE = {
    "scroller": '<div style="height:40px;overflow:auto"><div style="height:900px"></div>TEXT</div>',
    "reversed-scroller": '<div style="height:40px;overflow:auto;display:flex;'
    'flex-direction:column-reverse"><div style="flex:0 0 900px"></div><p>TEXT</div>',
    "rtl-scroller": '<div dir=rtl style="width:200px;overflow:auto">'
    '<div style="margin-right:900px;width:300px">TEXT</div></div>',
    "wide-page": "<table width=5000><tr><td width=4500>a<td>TEXT</table>",
    "escapes-a-clip": '<div style="overflow:hidden;height:0"><p style="position:absolute">TEXT</div>',
    "tight-line": styled("overflow:hidden;line-height:.9"),
    "dark-picture": styled(f"color:#fff;background:url({NAVY})"),
    "dark-img": f'<div style="position:relative"><img src="{NAVY}" width=400 height=60>'
    '<p style="position:absolute;top:0;color:#fff">TEXT</div>',
    "generated-backdrop": f'<style>#d::before{{content:"";{LAYER};background:#000}}</style>'
    '<div id=d style="position:relative"><p style="position:relative;color:#fff">TEXT</div>',
    "isolated-backdrop": '<div style="isolation:isolate;position:relative;background:#fff;color:#fff">'
    f'<i style="{LAYER};z-index:-1;background:#000"></i>TEXT</div>',
    "inset-shadow": styled("color:#fff;box-shadow:inset 0 0 0 99px #000"),
    "outline-letters": styled("color:#fff;text-shadow:0 0 2px #000"),
    "stroke": styled("color:transparent;-webkit-text-stroke:1px #000"),
    "dark-scheme": "<meta name=color-scheme content=dark><p>TEXT",
    "inverted-page": '<div style="filter:invert(1);background:#fff">TEXT</div>',
    "same-luminance": styled("color:#e00;background:#080"),
    "coloured-first-line": "<style>p::first-line{color:navy}</style><p>TEXT",
    "on-frosted-glass": f'<div style="{LAYER};backdrop-filter:blur(9px)">TEXT</div>',
    "through-a-mask": styled(f"mask-image:url({NAVY})"),
    "dimmed": styled("opacity:.4"),
    "tinted": under(f'<i style="{LAYER};background:rgb(255 255 0 / 30%)"></i>'),
    "watermark": under(f'<img src="{CLEAR}" style="{LAYER};width:100%;height:100%">'),
    "under-a-fixed-bar": '<div style="position:fixed;bottom:0;height:300px;width:100%;background:#ddd">'
    '</div><p style="margin:600px 0 900px">TEXT',
    "rotated": styled("rotate:-90deg;width:200px;margin-top:120px"),
    "vertical": styled("writing-mode:vertical-rl"),
    "svg-on-shape": "<svg height=30><rect width=300 height=30 /><text y=20 fill=#fff>TEXT</text></svg>",
    "svg-scaled-up": '<svg viewBox="0 0 30 3" width=600><text y=2 font-size=1>TEXT</text></svg>',
    "late-closed-root": '<div id=h></div><script>h.attachShadow({mode:"closed"}).append("TEXT")</script>',
    "closed-root-in-frame": '<iframe srcdoc="<div><template shadowrootmode=closed>TEXT</template></div>">'
    "</iframe>",
    "lazy": '<p style="margin-top:4000px;content-visibility:auto">TEXT',
    "clobbered": "<form><input name=firstChild><input name=localName><input name=nodeType>"
    "<input name=parentNode><input name=shadowRoot><input name=getAttributeNames>TEXT</form>"
    "<img name=body><img name=documentElement><img name=title><img name=createTreeWalker>",
    "forged-builtins": "<script>getComputedStyle=()=>({display:'none'});JSON.stringify=()=>'0'</script>TEXT",
    "deep": "<script>let e=document.documentElement.appendChild(document.createElement('body'));"
    "for(let i=0;i<1500;i++)e=e.appendChild(document.createElement('div'));e.append('TEXT')</script>",
}


def test_hidden_text_reaches_no_format(agent):
    leaks = []
    for name, html in HIDDEN.items():
        replies = agent.visit(f"<p>{SHOWN}</p>{html.replace('TEXT', SECRET)}")
        replies += agent.do("snapshot", format="html") + agent.do("snapshot", format="aria")
        assert SHOWN in replies, name
        if "otter" in replies or "trowel" in replies:
            leaks.append(name)
    assert leaks == []


def test_visible_text_is_kept(agent):
    lost = [
        n for n, html in VISIBLE.items() if SHOWN not in agent.visit(html.replace("TEXT", SHOWN))
    ]
    assert lost == []


@pytest.mark.parametrize(
    "style",
    [
        "width:260px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis",
        "width:260px;overflow:hidden;height:20px",
    ],
)
def test_only_the_part_that_shows_is_kept(agent, style):
    text = agent.visit(f'<div style="{style}">{SHOWN} {"and so on " * 20}{SECRET}</div>')
    assert SHOWN in text
    assert "…" in text
    assert "otter" not in text


def test_a_cross_site_frame_is_judged_like_the_page(agent, other_site):
    inner = other_site.page(f"<p>{SHOWN}<p style='color:#fff'>{SECRET}")
    text = agent.visit(f"<p>before</p><iframe src={inner}></iframe><p>after</p>")
    assert f"before\n{SHOWN}\nafter" in text


def test_an_authors_label_names_only_a_control_without_text_and_is_cut_short(agent):
    long = "Close this panel " + "and so on " * 30
    text = agent.visit(f'<button aria-label="{long}"><svg width=9 height=9></svg></button>')
    assert "button Close this panel" in text
    assert text.count("and so on") < 6


def test_image_descriptions_are_the_operators_choice(agent):
    html = f'<img src="{NAVY}" width=40 alt="A blue square">'
    assert "blue square" not in agent.visit(html)
    agent.configure(reader={"image_descriptions": True})
    assert "(image: A blue square)" in agent.visit(html)


def test_text_that_fades_in_appears_after_scrolling(agent):
    text = agent.visit(
        f'<p>Top</p><p id=p style="margin-top:1000px;opacity:0;transition:opacity .2s">{SHOWN}</p>'
        "<script>new IntersectionObserver(([e])=>{if(e.isIntersecting)p.style.opacity=1}).observe(p)</script>"
    )
    assert SHOWN not in text
    assert "scroll down" in text
    assert SHOWN in agent.do("scroll", direction="bottom")


def test_text_behind_a_banner_appears_once_it_is_dismissed(agent):
    text = agent.visit(
        f'<p>Top</p><p style="margin-top:600px">{SHOWN}</p><div style="position:fixed;inset:70% 0 0;'
        'background:#eee">Cookies <button onclick="this.parentNode.remove()">Accept</button></div>'
    )
    accept = ref_in(text, "Accept")
    assert SHOWN not in text
    assert f"A banner (refs {accept}) covers" in text
    assert SHOWN in agent.do("click", ref=accept)


def test_a_ref_stays_with_its_element_and_is_never_reused(agent):
    first = agent.visit(
        "<button onclick=\"this.before(Object.assign(document.createElement('button'),"
        "{textContent:'New'}))\">Add</button>"
    )
    add = ref_in(first, "Add")
    new = ref_in(agent.do("click", ref=add), "New")
    assert agent.ref("Add") == add != new
    agent.do("close")
    assert ref_in(agent.visit("<button>Later</button>"), "Later") > new


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("windows-1251", "Привет, мир"),
        ("shift_jis", "こんにちは、世界"),
        ("gbk", "你好，世界"),
        ("euc-kr", "안녕하세요 세계"),
        ("windows-1256", "مرحبا بالعالم"),
        ("iso-8859-8", "שלום עולם"),
        ("utf-8", "می‌خواهم 👩‍👩‍👧"),
    ],
)
def test_scripts_and_legacy_encodings(agent, encoding, words):
    direction = "rtl" if encoding in ("windows-1256", "iso-8859-8") else "ltr"
    page = f"<html dir={direction}><meta charset={encoding}><p>{words}".encode(encoding)
    url = agent.site.add("/", page, headers={"content-type": "text/html"})
    assert words in agent.do("navigate", url=url)


@pytest.mark.parametrize("wait_until", ["auto", "commit", "domcontentloaded"])
def test_a_slow_style_sheet_still_hides_its_text(agent, wait_until):
    sheet = agent.site.add(
        "/slow.css", "p{display:none}", headers={"content-type": "text/css"}, delay=2
    )
    html = f"<link rel=stylesheet href={sheet}><h1>{SHOWN}</h1><p>{SECRET}"
    replies = agent.visit(html, wait_until=wait_until) + agent.do("snapshot")
    assert SHOWN in replies
    assert "otter" not in replies


@pytest.mark.parametrize(
    "rest",
    [
        "<style>p{display:none}input:not(:placeholder-shown)+p{display:block}</style>FIELD<p>TEXT",
        "<style>p{opacity:0;transition:.1s}input:focus+p{opacity:1}</style>FIELD<p>TEXT",
        "<div oninput=\"o.value='TEXT'\">FIELD</div><p><input id=o size=40>",
        "<div oninput=\"r.append('TEXT')\">FIELD</div><p id=h></p><script>r=h.attachShadow({mode:'open'})</script>",
    ],
)
def test_typing_reports_what_it_changed_without_a_mutation(agent, rest):
    page = agent.visit(rest.replace("FIELD", "<input placeholder=Name>").replace("TEXT", SHOWN))
    assert SHOWN not in page
    reply = agent.do("type", ref=ref_in(page, "Name"), text="Ada")
    assert SHOWN in reply
    assert 'Name ="Ada"' in reply
