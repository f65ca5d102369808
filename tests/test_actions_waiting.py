"""An action waits for what it set off, with a cap; `wait` is for the rest."""

import threading

import pytest
from support import ref_in

SAY = "<p id=out>idle</p><script>const say = (text) => (out.textContent = text)</script>"


@pytest.fixture
def unanswered(site):
    """A path that is answered only once the test is over."""
    over = threading.Event()
    site.add("/never", lambda handler: over.wait())
    yield "/never"
    over.set()


def click_go(agent, script, before="", **params):
    page = agent.visit(f'{SAY}<button onclick="{script}">Go</button><script>{before}</script>')
    return agent.do("click", ref=ref_in(page, "Go"), **params)


@pytest.mark.parametrize(
    "script",
    [
        "fetch('/slow').then((r) => r.text()).then(say)",
        "const x = new XMLHttpRequest(); x.open('GET', '/slow');"
        "x.onload = () => say(x.response); x.send()",
        "setTimeout(() => fetch('/slow').then(() => setTimeout(say, 100, 'arrived')), 200)",
        "import('/slow.js')",
        "document.head.append(Object.assign(document.createElement('script'), {src: '/slow.js'}))",
        "out.textContent = 'arrived'; out.animate({opacity: [0, 0, 1]}, 400)",
        "let n = 0; const step = () => ++n < 10 ? requestAnimationFrame(step) : say('arrived');"
        "step()",
        "location = '/slow'",
        "setTimeout(() => location = '/slow', 200)",
    ],
)
def test_the_reply_shows_a_late_effect(agent, site, script):
    site.add("/slow", "arrived", delay=0.3)
    site.add("/slow.js", "say('arrived')", headers={"content-type": "text/javascript"}, delay=0.3)
    assert "arrived" in click_go(agent, script)


def test_a_streamed_answer_is_read_to_its_end(agent, site):
    def stream(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: a/b\r\ncontent-length: 2\r\n\r\n1")
        threading.Event().wait(0.3)
        handler.wfile.write(b"2")

    site.add("/stream", stream)
    script = """fetch('/stream').then(async (r) => { const reader = r.body.getReader();
        while (!(await reader.read()).done); say('arrived') })"""
    assert "arrived" in click_go(agent, script)


def test_a_frame_that_navigates_is_waited_for(agent, site, other_site):
    slow = other_site.add("/slow", "arrived", delay=0.3)
    inner = site.page(f"<a href={slow}>Next</a>")
    page = agent.visit(f"<iframe src={inner}></iframe>")
    assert "arrived" in agent.do("click", ref=ref_in(page, "Next"))


@pytest.mark.parametrize(
    "restless",
    [
        "setInterval(() => document.body.dataset.n = Math.random(), 10)",
        "(function again() { requestAnimationFrame(again) })()",
        "(function poll() { fetch('/quick').then(() => setTimeout(poll, 20)) })()",
        "fetch('/never')",
    ],
)
def test_work_older_than_the_action_is_not_waited_for(agent, site, unanswered, restless):
    site.add("/quick", "")
    reply = click_go(agent, "say('done')", restless)
    assert "done" in reply and "still" not in reply


@pytest.mark.parametrize(
    ("script", "note"),
    [("fetch('/never')", "still waiting"), ("setInterval(() => say(Date.now()), 20)", "changing")],
)
def test_endless_work_is_reported_within_the_timeout(agent, unanswered, script, note):
    assert note in click_go(agent, script, timeout="2s")


def test_a_page_that_spins_is_blamed_and_can_be_left(agent):
    page = agent.visit("<button onclick='for (;;);'>Spin</button>")
    error = agent.fails("timeout", "click", ref=ref_in(page, "Spin"), timeout="1s")
    assert "page's own script" in error
    assert "running" in agent.do("status")
    assert "Calm" in agent.visit("Calm")
    assert "closed" in agent.do("close")


@pytest.mark.parametrize(
    ("change", "condition"),
    [
        ("say('Order  shipped')", {"text": "order shipped"}),
        ("say('')", {"text_gone": "idle"}),
        ("history.pushState(0, '', '/orders/7/done')", {"url": "/orders/*/done"}),
    ],
)
def test_wait_returns_briefly_once_it_has_happened(agent, site, change, condition):
    go = threading.Event()
    site.add("/go", lambda handler: go.wait() and handler.reply(""))
    rows = "<p>A line of the long article.</p>" * 200
    agent.visit(f"{SAY}{rows}<script>fetch('/go').then(() => {change})</script>", wait_until="load")
    assert "not met" in agent.fails("timeout", "wait", timeout="500ms", **condition)
    go.set()
    assert len(agent.do("wait", **condition)) < 500


def test_wait_follows_a_navigation(agent, site):
    site.add("/next", "Welcome back")
    agent.visit("<meta http-equiv=refresh content='1;/next'>Redirecting")
    assert "Welcome back" in agent.do("wait", text="Welcome")


def test_wait_for_a_time(agent):
    agent.visit(SAY)
    assert "idle" not in agent.do("wait", time="100ms")


def test_wait_cannot_find_hidden_text(agent):
    agent.visit("<p>Shown</p><p style=color:#fff>Unseen</p>")
    agent.do("wait", text="Shown")
    agent.fails("timeout", "wait", text="Unseen", timeout="500ms")
    agent.fails("invalid_parameter", "wait", text=" ")
