"""The agent can use a secret, but never learns it."""

import base64
import logging
from pathlib import Path
from urllib.parse import parse_qs, quote

import pypdfium2
import pytest
from busy38_browser.guard import egress
from PIL import Image
from support import Agent
from warm import warm_browser

SECRET = "Tr0ub4dor & horse/7"
SHOP = {"env": "SHOP_PASSWORD", "hosts": ["127.0.0.1"]}
LOGIN = """<form method=post action=/session><input type=password name=p id=p aria-label=Password>
<input name=c id=c aria-label=Comment></form>
<button onclick="p.type = 'text'">Show</button><p id=out></p>"""
ECHOES = {
    "text": "out.textContent = p.value",
    "letters apart": "for (const c of p.value) out.append(Object.assign("
    "document.createElement('b'), {textContent: c}))",
    "base64": "out.textContent = btoa('user:' + p.value)",
    "title and address": "document.title = p.value; location.hash = encodeURIComponent(p.value)",
    "field": "c.value = p.value",
    "attribute": "out.innerHTML = '<a>x</a>'; out.firstChild.href = '/?' + escape(p.value)",
    "alert": "alert(p.value)",
    "console": "console.log(p.value); fetch('/?' + encodeURIComponent(p.value)); throw p.value",
    "file name": "Object.assign(document.createElement('a'), "
    "{href: 'data:text/plain,x', download: p.value}).click()",
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with warm_browser(tmp_path_factory.mktemp("secrets"), SHOP_PASSWORD=SECRET) as started:
        yield started


@pytest.fixture
def agent(browser, site):
    user = Agent(*browser, site)
    configure(user)
    yield user
    user.call("close")


def configure(agent, shop=SHOP, **sections):
    agent.configure(security_level="moderate", secrets={"shop": shop}, **sections)


def assert_absent(text):
    encoded = base64.b64encode(f"user:{SECRET}".encode()).decode()[8:-4]
    for form in ("Tr0ub4dor", quote(SECRET), encoded):
        assert form not in text


def test_it_reaches_its_site_and_status_gives_only_its_name(agent, site):
    agent.visit(LOGIN.replace("<input name=c", "<input hidden"))
    reply = agent.do("type", ref=agent.ref("Password"), secret="shop")
    agent.do("press", key="Tab")
    assert "filled" in reply
    site.add("/session", lambda handler: handler.reply("Welcome"))
    agent.visit("<form method=post action=/session><input type=password name=p></form>")
    assert "Welcome" in agent.do("type", ref=agent.ref("password"), secret="shop", submit=True)
    posted = next(each for each in site.requests if each.method == "POST")
    assert parse_qs(posted.body.decode())["p"] == [SECRET]
    assert "Secrets: shop" in agent.do("status")


@pytest.mark.parametrize("echo", ECHOES)
def test_an_echo_is_in_no_reply_or_log(agent, caplog, echo):
    caplog.set_level(logging.DEBUG, "busy38_browser")
    configure(agent, reader={"message_bodies": True})
    agent.visit(f'{LOGIN}<button onclick="{ECHOES[echo]}">Echo</button>')
    calls = [
        ("type", {"ref": agent.ref("Password"), "secret": "shop"}),
        ("click", {"ref": agent.ref("Echo")}),
        *(("snapshot", {"format": each, "urls": True}) for each in ("ai", "aria", "text", "html")),
        *((name, {}) for name in ("tabs", "status", "console", "requests")),
        ("evaluate", {"fn": "[...document.documentElement.outerHTML + location].join('~~~~~')"}),
    ]
    seen = "".join(agent.do(action, **params) for action, params in calls).replace("~~~~~", "")
    assert "redacted" in seen
    assert "No visible text" in agent.do("find", text="Tr0ub")
    assert_absent(seen + str(agent.audit()) + caplog.text)


@pytest.mark.parametrize(
    "show",
    [
        "out.textContent = WORDS",
        "c.value = WORDS",
        "p.type = 'text'; p.value = WORDS",
        "c.placeholder = WORDS",
        "out.textContent = WORDS; out.insertAdjacentHTML('afterend', `<div style='position:fixed;"
        "inset:0;background:#0005'></div><p style='position:fixed;top:50%;background:#fff'>Hi`)",
    ],
)
def test_it_is_in_no_picture(agent, show):
    def shown(words):
        script = show.replace("WORDS", repr(words))
        agent.visit(f"<body style=font-family:monospace>{LOGIN}<script>{script}</script>")
        return Image.open(agent.call("screenshot")["media"]).tobytes()

    assert shown(SECRET.upper()) == shown(SECRET)
    with pypdfium2.PdfDocument(Path(agent.call("pdf")["path"])) as document:
        assert_absent(document[0].get_textpage().get_text_range())
    if "p.type" not in show:
        assert shown("Plain words") != shown("PLAIN WORDS")


def test_only_a_password_field_in_a_frame_of_its_host(agent, site, other_site):
    agent.visit(LOGIN)
    assert agent.call("type", ref=agent.ref("Comment"), secret="shop")["rule"] == "SECRET-004"
    agent.fails("unknown_secret", "type", ref=agent.ref("Password"), secret="bank")
    for frame in (f"src={other_site.page(LOGIN)}", f"sandbox src={site.page(LOGIN)}"):
        agent.visit(f"<iframe {frame}></iframe>")
        assert agent.call("type", ref=agent.ref("Password"), secret="shop")["rule"] == "SECRET-002"
        assert "filled" not in agent.do("snapshot")


def test_never_over_plain_http(agent, site, monkeypatch):
    async def look_up(host):
        return ["127.0.0.1"]

    monkeypatch.setattr(egress, "system_resolve", look_up)
    hosts = ["shop.example.com"]
    configure(agent, {**SHOP, "hosts": hosts}, network={"allow_private_hosts": hosts})
    agent.do("navigate", url=site.page(LOGIN).replace("127.0.0.1", hosts[0]))
    assert agent.call("type", ref=agent.ref("Password"), secret="shop")["rule"] == "SECRET-003"


def test_the_page_cannot_move_it_to_another_field(agent):
    agent.visit(f"{LOGIN}<script>p.onfocus = () => setTimeout(() => c.focus())</script>")
    agent.call("type", ref=agent.ref("Password"), secret="shop")
    assert "(redacted)" not in agent.do("snapshot")


def test_it_cannot_be_shortened_until_it_is_no_longer_recognised(agent):
    configure(agent, {**SHOP, "any_field": True})
    agent.visit(f"{LOGIN}<script>c.oninput = () => out.textContent = c.value</script>")
    ref = agent.ref("Comment")
    assert_absent(agent.do("type", ref=ref, secret="shop"))
    for key in ("Backspace", "Control+x", "a"):
        assert agent.call("press", key=key)["rule"] == "SECRET-005"
    assert agent.call("type", ref=ref, text="x", clear=False)["rule"] == "SECRET-005"
    assert "Plain" in agent.do("type", ref=ref, text="Plain")


def test_an_agent_that_knows_it_cannot_write_it_out(agent, site):
    agent.visit(LOGIN)
    results = [
        agent.call("type", ref=agent.ref("Comment"), text=SECRET),
        agent.call("navigate", url=f"{site.origin}/?q={quote(SECRET)}"),
    ]
    assert [each["rule"] for each in results] == ["SECRET-001"] * 2
    assert_absent(str(results) + str(agent.audit()) + str(site.paths))


def test_a_password_that_the_agent_types_is_in_no_reply_or_log(agent):
    agent.visit(LOGIN)
    ref, word = agent.ref("Password"), "marmalade-19"
    results = [
        agent.call("type", ref=ref, text=word),
        agent.call("fill", fields={ref: word}),
        agent.call("click", ref=agent.ref("Show")),
        agent.call("snapshot", format="html"),
    ]
    assert "marmalade" not in str(results)
    word = "quince-jelly-23"  # not known to be a password: each of these calls fails first
    agent.call("type", ref=9999999, text=word)
    agent.call("type", ref=ref, txt=word)
    agent.call("typ", ref=ref, text=word)
    agent.call("fill", fields=f"password={word}")
    agent.call("press", key=word)
    agent.browser.run(f'[browser:type ref="{ref}" text="{word} /]')
    agent.browser.run(f'[browser:type ref="{ref}" {word} /]')
    assert "marmalade" not in str(agent.audit())
    assert [each for each in agent.audit() if "quince" in str(each)] == []


def test_the_log_does_not_tell_one_key_from_another(agent):
    agent.visit(LOGIN)
    ref, logged = agent.ref("Password"), []
    for key in ("KeyA", "KeyB"):
        agent.do("press", ref=ref, key=key)
        logged.append([agent.audit()[-2][name] for name in ("params", "proof_hash")])
    assert logged[0] == logged[1]
