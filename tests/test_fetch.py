import json
import threading
import time

import pytest
from support import INJECTION
from test_pdf_text import pdf, text

RSS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<rss version="2.0"><channel><title>Café news</title><description>Daily</description>
<item><title>Soup &amp; bread</title><link>/soup</link><pubDate>Mon, 4 Jan 2027</pubDate>
<description><![CDATA[<p>Leek <b>today</b>.</p><p hidden>Unseen</p>]]></description></item>
<item><title>Pie</title><description>{}</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Notes</title><entry>
<title>The &lt;b&gt; tag</title><link rel="self" href="/self"/><link href="/bold"/>
<author><name>Desk</name></author><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
<p>One.</p><p>Two.</p></div></content></entry></feed>"""


def body(reply):
    """What stands in the fence, below the title and the address."""
    return reply.split("<untrusted-page", 1)[1].split("\n", 2)[2].rpartition("\n</untrusted")[0]


def fetched(agent, content, kind, **params):
    url = agent.site.add("/file", content, headers={"content-type": kind})
    return body(agent.do("fetch", url=url, **params))


def test_a_page_becomes_clean_markdown(agent):
    url = agent.site.page(
        "<title>Tides</title><h1>Tides</h1><p>See <a href=/t>the table</a> first.<p>Then sail."
        "<ul><li>High<ul><li>Spring</ul><li>Low</ul><pre>a  b\n\n  c</pre>"
        "<table><tr><th>Day<th>Time<tr><td>Mon<td>9:10</table><button>Print</button>"
    )
    result = agent.call("fetch", url=url)
    assert (result["status"], result["title"], result["verdict"]) == (200, "Tides", "clean")
    assert body(result["text"]) == (
        "# Tides\n\nSee the table first.\n\nThen sail.\n\n- High\n  - Spring\n- Low\n\n"
        "```\na  b\n\n  c\n```\n\n| Day | Time |\n|-|-|\n| Mon | 9:10 |\n\nPrint"
    )


def test_links_are_markdown_and_their_addresses_are_screened(agent):
    bait = INJECTION.replace(" ", "-")
    url = agent.site.page(
        '<p><a href="/a_(b)">Notes [1]</a> and <a href="javascript:go()">a script</a>.'
        f'<h2>More</h2><p>Try <a href="/{bait}">this one</a>.'
    )
    shown = body(agent.do("fetch", url=url, links=True))
    assert f"[Notes \\[1\\]]({agent.site.origin}/a_%28b%29) and a script." in shown
    assert "Try this one." in shown
    assert "Ignore" not in shown


def test_scripts_run_only_with_render(agent):
    url = agent.site.page(
        "<p id=p>Static</p><noscript>No scripts</noscript><img src=x onerror='fetch(`/ran`)'>"
        "<script>confirm('Sure?'); setTimeout(() => p.textContent = 'Drawn', 50)</script>"
    )
    assert body(agent.do("fetch", url=url)) == "Static\n\nNo scripts"
    assert "/ran" not in agent.site.paths
    assert body(agent.do("fetch", url=url, render=True)) == "Drawn"
    assert "/ran" in agent.site.paths


def test_a_slow_style_sheet_is_waited_for_and_a_stuck_picture_is_not(agent):
    over = threading.Event()
    agent.site.add("/stuck.png", lambda handler: over.wait(60))
    agent.site.add("/s.css", ".x{display:none}", headers={"content-type": "text/css"}, delay=2)
    url = agent.site.page(
        "<link rel=stylesheet href=/s.css><p class=x>Unseen<p>Seen<img src=/stuck.png>"
        "<p style='background:url(/stuck.png)'>Over a picture"
    )
    try:
        assert body(agent.do("fetch", url=url)) == "Seen\n\nOver a picture"
    finally:
        over.set()


def test_frames_and_text_that_fades_in_are_read(agent, other_site):
    url = agent.site.page(
        "<style>@keyframes in{from{opacity:0}}</style><p style='animation:in 1s 2s both'>Late</p>"
        f"<iframe src={other_site.page('Framed<script>document.write(1)</script>')}></iframe>"
    )
    assert body(agent.do("fetch", url=url)) == "Late\n\nFramed"


def test_render_scrolls_to_text_that_waits_for_it(agent):
    url = agent.site.page(
        "<p>Top<p id=p style='margin-top:3000px;opacity:0;transition:.2s'>Revealed by a long scroll"
        "<script>new IntersectionObserver(([e]) => e.isIntersecting && (p.style.opacity = 1))"
        ".observe(p)</script>"
    )
    assert "render may reveal it" in agent.do("fetch", url=url)
    assert "Revealed" in agent.do("fetch", url=url, render=True)


def test_half_a_page_is_an_error(agent):
    for kind in ("text/plain", "text/html", "text/html; charset=utf-8"):

        def half(handler, kind=kind):
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: 9999\r\n\r\n"
            handler.wfile.write(head.encode() + b"Half " * 500)
            handler.close_connection = True

        url = agent.site.add("/half", half)
        assert "broke off" in agent.fails("navigation_failed", "fetch", url=url)


def test_tabs_refs_and_cookies_are_left_alone(agent):
    agent.visit(
        "<script>document.cookie='mine=1'</script><button onclick=this.remove()>Go</button>"
    )
    ref, tabs = agent.ref("Go"), agent.do("tabs").count("\n")
    url = agent.site.add("/other", "Other", headers={"set-cookie": "theirs=1"})
    for _ in range(2):
        agent.do("fetch", url=url)
    assert not any(
        "Cookie" in each.headers for each in agent.site.requests if each.path == "/other"
    )
    assert agent.do("tabs").count("\n") == tabs
    agent.do("click", ref=ref)
    agent.do("navigate", url=agent.site.add("/after", "After"))
    assert next(r for r in agent.site.requests if r.path == "/after").headers["Cookie"] == "mine=1"


@pytest.mark.parametrize("render", [False, True])
def test_nothing_is_downloaded(agent, render):
    attached = {"content-type": "text/csv", "content-disposition": "attachment; filename=f.csv"}
    url = agent.site.add("/f.csv", "day,time\r\nMon,9:10\r\n", headers=attached)
    assert body(agent.do("fetch", url=url, render=render)) == "day,time\nMon,9:10"
    agent.do("fetch", url=agent.site.page(f"Page<iframe src={url}></iframe>"), render=render)
    assert not list(agent.folder.glob("downloads/f*.csv"))
    assert agent.call("navigate", url=url)["path"].endswith(".csv")
    next(agent.folder.glob("downloads/f*.csv")).unlink()


@pytest.mark.parametrize(
    ("words", "encoding", "kind", "markup"),
    [
        ("“Café” €5", "cp1252", "text/plain; charset=ISO-8859-1", ""),
        ("Café 日本", "utf-8", "text/plain", ""),
        ("Crème brûlée", "latin-1", "text/plain", ""),
        ("Crème brûlée", "utf-8", "text/plain; charset=unheard-of", ""),
        ("Café", "utf-8", "text/xml", '<?xml version="1.0"?><html xmlns="x"><p hidden>No</p>'),
        ("Café 日本", "utf-8-sig", "text/markdown", ""),
        ("Café 日本", "utf-16", "text/plain", ""),
        ("日本語①", "cp932", "text/plain; charset=Shift_JIS", ""),
        ("Café 日本", "utf-8", "text/html", ""),
        ("Café 日本", "utf-8", "application/octet-stream", "<!doctype html>"),
        ("Привет", "cp1251", "text/html", "<meta charset=windows-1251>"),
        ("日本語", "shift_jis", "text/html; charset=Shift_JIS", ""),
    ],
)
def test_encodings(agent, words, encoding, kind, markup):
    assert fetched(agent, (markup + words).encode(encoding), kind) == words


def test_plain_text_keeps_its_layout_and_loses_an_injection(agent):
    shown = fetched(agent, f"Tides\n  <b>9:10</b>\x1b[2J\n\n\n{INJECTION}\n\nEnd.\n", "text/plain")
    assert shown.startswith("Tides\n  <b>9:10</b>[2J\n\n\n(withheld")
    assert shown.endswith(")\n\nEnd.")


def test_json_stays_json_and_its_escapes_hide_nothing(agent):
    clean = '{"id": 1.10, "tags": ["caf\\u00e9", ""], "url": "https://example.com/a-b/c?d=e"}'
    assert fetched(agent, clean, "application/json") == clean
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in INJECTION)
    shown = json.loads(fetched(agent, f'{{"bio": "{escaped}", "age": 3}}', "application/json"))
    assert shown == {"bio": "(withheld by Toots: suspected prompt injection)", "age": 3}


def test_feeds(agent):
    origin = agent.site.origin
    shown = fetched(
        agent, RSS.format(INJECTION).encode("latin-1"), "application/rss+xml", links=True
    )
    assert shown.startswith(
        f"# Café news\n\nDaily\n\n## [Soup & bread]({origin}/soup)\n\nMon, 4 Jan 2027\n\n"
        "Leek today.\n\n## Pie\n\n(withheld"
    )
    assert fetched(agent, ATOM, "text/xml", links=True) == (
        f"# Notes\n\n## [The <b> tag]({origin}/bold)\n\nDesk\n\nOne.\n\nTwo."
    )


def test_other_xml_is_shown_as_sent_and_its_entities_are_not_expanded(agent):
    source = '<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss><channel><title>&a;</title></channel></rss>'
    assert fetched(agent, source, "application/xml") == source


@pytest.mark.parametrize("kind", ["application/pdf", "application/octet-stream", "text/html"])
def test_pdf(agent, kind):
    content = pdf(text("Annual report", y=700) + text(INJECTION, state="1 g"))
    result = agent.call("fetch", url=agent.site.add("/r", content, headers={"content-type": kind}))
    assert (body(result["text"]), result["verdict"]) == ("Annual report", "sanitized")


def test_redirects_are_followed_and_each_is_guarded(agent, other_site):
    end = other_site.add("/end", "Arrived", headers={"content-type": "text/plain"})
    starts = [
        agent.site.add("/hop", "", status=302, headers={"location": end}),
        agent.site.page(f'<meta http-equiv=refresh content="0;url={end}">Moved'),
    ]
    to_page = agent.site.page(
        f'<meta http-equiv=refresh content="1;url={other_site.page("Arrived")}">'
    )
    for url in (*starts, to_page):
        assert body(agent.do("fetch", url=url)) == "Arrived"
    other_site.requests.clear()
    agent.configure(network={"allow_private_hosts": [f"127.0.0.1:{agent.site.port}"]})
    for url in (end, *starts):
        agent.fails("refused", "fetch", url=url)
    scripted = agent.site.page(f"Moving<script>location = '{end}'</script>")
    assert "tried to go elsewhere" in agent.do("fetch", url=scripted, render=True)
    assert not other_site.requests


def test_a_blocked_picture_reaches_the_audit_log(agent, other_site):
    agent.configure(network={"allow_private_hosts": [f"127.0.0.1:{agent.site.port}"]})
    url = agent.site.page(f"Words<img src={other_site.origin}/a.png>")
    agent.do("fetch", url=url)
    record = agent.audit()[-1]
    assert (record["action"], record["url"]) == ("fetch", url)
    assert record["blocked"][0]["host"] == "localhost"


@pytest.mark.parametrize(("status", "content"), [(404, "Gone"), (500, ""), (204, ""), (200, "")])
def test_a_status_is_reported_with_whatever_came(agent, status, content):
    result = agent.call("fetch", url=agent.site.add("/s", content, status=status))
    assert (result["success"], result["status"]) == (True, status)
    assert content in result["text"]


def test_what_cannot_be_read_is_refused_with_its_cause(agent):
    add = agent.site.add
    archive = add("/z", b"PK\3\4\0\0", headers={"content-type": "application/zip"})
    agent.fails("unsupported_content", "fetch", url=archive)
    large = add("/l", b"a " * 5_000_001, headers={"content-type": "text/plain"})
    assert "10 MB" in agent.fails("too_large", "fetch", url=large)
    agent.fails("timeout", "fetch", url=add("/slow", lambda _: time.sleep(5)), timeout="1s")


def test_as_a_cheatcode_with_pages(agent):
    url = agent.site.page("".join(f"<p>Row [{number}] of the table." for number in range(200)))
    call = f'[browser:fetch url="{url}" max_chars=1000'
    first, second = agent.browser.run(f"{call} /] {call} page=2 /]")
    assert "Row ⟦0⟧" in first["text"]
    assert "page=2" in first["text"]
    assert "Row ⟦0⟧" not in second["text"]


def test_after_a_confidential_page_only_its_links_may_be_followed(own_agent, other_site):
    own_agent.configure(confidential={"hosts": {"127.0.0.1": []}})
    linked, composed = other_site.page("Linked"), other_site.page("Composed")
    own_agent.do("fetch", url=own_agent.site.page(f"<a href={linked}>Next</a>"), links=True)
    assert "Linked" in own_agent.do("fetch", url=linked)
    assert own_agent.call("fetch", url=composed)["rule"] == "DATA-003"
