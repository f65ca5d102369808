"""`evaluate` answers ordinary questions from a copy that holds nothing the agent may not see."""

import json

import pytest
from support import INJECTION, Site

PAGE = """<title>Seeds</title><h1 id=top class="big green">Seed list</h1>
<table><tr><th>Name<th>Price<tr><td>Bean<td>2<tr><td>Leek<td>3</table>
<ul><li><a href="/beans?x=1">Beans</a><li><a href="leeks">Leeks</a></ul>
<form><label>Town <input name=town value=Bath></label>
<label><input type=checkbox checked> Gift</label>
<select name=size><option value=s>Small<option value=l selected>Large</select>
<textarea>Leave at door</textarea></form>
<div id=host><template shadowrootmode=open><b>Inside</b><slot></slot></template><i>Slotted</i></div>
<iframe srcdoc="<p id=framed>Framed</p>"></iframe>"""
ORDINARY = {
    "return document.title": "Seeds",
    "document.title": "Seeds",
    "() => document.getElementById('top').className": "big green",
    "function () { return document.querySelector('td').closest('tr').cells.length }": "2",
    "const rows = document.querySelectorAll('tr'); rows.length": "3",
    "[...document.querySelectorAll('td')].map(c => c.innerText)": '["Bean","2","Leek","3"]',
    "new URL(document.links[0].href).search": "?x=1",
    "document.links[1].href === location.origin + '/leeks'": "true",
    "Object.fromEntries(new FormData(document.forms[0]))": '{"town":"Bath","size":"l"}',
    "document.querySelector('[type=checkbox]').checked": "true",
    "document.querySelector('textarea').value": "Leave at door",
    "document.querySelector('#host').shadowRoot.querySelector('b').textContent": "Inside",
    "document.querySelector('#host > i').textContent": "Slotted",
    "document.querySelector('#framed').textContent": "Framed",
    "await new Promise(done => setTimeout(done, 20)); return 'late'": "late",
    "await new Promise(requestAnimationFrame); return 'drawn'": "drawn",
    "document.evaluate('count(//li)', document).numberValue": "2",
    "document.querySelector('h1')": '"<h1 id=\\"top\\" class=\\"big green\\">Seed list</h1>"',
    "location.hash": "#top",
    "null": "null",
    "let nothing;": "undefined",
}


def value(agent, fn, **params):
    text = agent.do("evaluate", fn=fn, max_chars=100_000, **params)
    return text.split(">\n", 1)[1].rsplit("\n</", 1)[0]


def test_ordinary_scripts(agent, site):
    agent.do("navigate", url=site.page(PAGE) + "#top")
    assert {fn: value(agent, fn) for fn in ORDINARY} == ORDINARY


def test_arg(agent):
    agent.visit(PAGE)
    arg = {"cells": "td", "odd": '"</script>\u2028'}
    fn = "({cells, odd}) => ({count: document.querySelectorAll(cells).length, odd})"
    assert json.loads(value(agent, fn, arg=arg)) == {"count": 4, "odd": arg["odd"]}


def test_changes_reach_neither_the_page_nor_the_next_script(agent):
    agent.visit(PAGE)
    reply = agent.do("evaluate", fn="window.kept = 1; document.querySelector('h1').remove()")
    assert "did not reach the page" in reply
    assert "Seed list" in agent.do("snapshot")
    assert value(agent, "typeof kept + document.querySelectorAll('h1').length") == "undefined1"


def test_the_copy_follows_the_agent_between_sites(agent, site, other_site):
    for url in (site.page("One"), other_site.page("Two"), "about:blank", site.page("Three")):
        agent.do("navigate", url=url)
        assert value(agent, "location.href") == url.replace("about:blank", "http://blank.invalid/")


def test_nothing_unseen_is_in_the_copy(agent):
    agent.visit(f"""<meta name=description content=UNSEEN><h1>Seed list</h1><!-- UNSEEN -->
        <p hidden>UNSEEN</p><p style=color:#fff>UNSEEN</p><p id=UNSEEN hidden></p>
        <p title=UNSEEN data-note=UNSEEN aria-label=UNSEEN style="--x:UNSEEN">Beans</p>
        <input type=hidden value=UNSEEN><input type=password value=UNSEEN>
        <template>UNSEEN</template><noscript>UNSEEN</noscript><style>/* UNSEEN */</style>
        <script>window.token = "UNSEEN"; window.name = "UNSEEN"</script><p>{INJECTION}</p>""")
    # Backwards, so that no screening of the answer could be what removes it.
    fn = """[...[document.documentElement.outerHTML, window.token, window.name,
        ...[...document.querySelectorAll('input')].map(field => field.value)].join()]
        .reverse().join('')"""
    copy = value(agent, fn)[::-1]
    assert "Beans" in copy and "UNSEEN" not in copy and "Ignore" not in copy
    agent.configure(enable_js_sandbox=False, enable_toots_screening=False)
    assert "UNSEEN" in value(agent, fn)[::-1]


@pytest.mark.parametrize(
    "fn",
    [
        "document.cookie",
        "localStorage.token",
        "sessionStorage.token",
    ],
)
def test_no_cookies_or_storage_even_unscreened(agent, fn):
    agent.visit("""Hello<script>document.cookie = "t=crumb";
        localStorage.token = sessionStorage.token = "crumb"</script>""")
    assert agent.call("evaluate", fn=fn)["rule"] == "SCRIPT-003"
    agent.configure(guard={"mode": "monitor"})
    assert "crumb" not in agent.do("evaluate", fn=fn)
    agent.configure(guard={"mode": "monitor"}, enable_js_sandbox=False)
    assert "crumb" in value(agent, fn)


WAYS_OUT = {
    "fetch": "await fetch(arg, {mode: 'no-cors'}).catch(() => {})",
    "image": "await new Promise(done => Object.assign(new Image, {onerror: done, src: arg}))",
    "socket": "await new Promise(done => new WebSocket('ws' + arg.slice(4)).onerror = done)",
    "navigation": "location.href = arg; await new Promise(done => setTimeout(done, 200))",
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_no_network_even_unscreened(agent, way):
    with Site() as outside:
        agent.visit("Hello")
        agent.configure(guard={"mode": "monitor"})
        agent.call("evaluate", fn=WAYS_OUT[way], arg=f"{outside.origin}/copy")
        agent.configure(guard={"mode": "monitor"}, enable_js_sandbox=False)
        agent.call("evaluate", fn=WAYS_OUT[way], arg=f"{outside.origin}/live")
        assert "/live" in outside.paths and "/copy" not in outside.paths


def test_the_live_page_is_screened_both_ways(agent):
    agent.configure(enable_js_sandbox=False)
    agent.visit(f"""<h1>Seeds</h1><input type=password value=open-sesame-9>
        <script>window.note = {json.dumps(INJECTION)}</script>""")
    agent.do("evaluate", fn="document.querySelector('h1').textContent = 'Changed'")
    assert "Changed" in agent.do("snapshot")
    assert "Ignore" not in str(agent.call("evaluate", fn="window.note"))
    assert "sesame" not in str(agent.call("evaluate", fn="document.querySelector('input').value"))
    assert agent.call("evaluate", fn="eval('1')")["rule"] == "SCRIPT-002"
    assert agent.call("evaluate", fn="arg", arg="4111 1111 1111 1111")["rule"] == "DATA-001"


def test_errors_name_their_cause(agent):
    agent.visit(PAGE)
    assert "line 1" in agent.fails("script_error", "evaluate", fn="return (")
    assert "TypeError" in agent.fails("script_error", "evaluate", fn="null.x")
    assert "return less" in agent.fails("script_error", "evaluate", fn="'x'.repeat(3e6)")


@pytest.mark.parametrize("fn", ["while (true);", "await new Promise(() => {})"])
def test_a_script_that_never_ends_costs_only_its_own_call(agent, fn):
    agent.visit(PAGE)
    value(agent, "1")
    agent.fails("timeout", "evaluate", fn=fn, timeout="1s")
    assert value(agent, "document.title") == "Seeds"
