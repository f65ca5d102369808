"""Hostile pages and servers: the call answers with the true cause, and the next call works."""

import asyncio
import os
import ssl
import threading
import time

import pytest
import trustme
from processes import eventually
from support import Site, ref_in

SPIN = "<button onclick='for(;;);'>Spin</button><p>Still here"


def assert_works(agent, **params):
    assert "All is well" in agent.visit("<p>All is well</p>", **params)


@pytest.fixture
def silent(site):
    """An address whose server never answers."""
    over = threading.Event()
    yield site.add("/silent", lambda handler: over.wait())
    over.set()


def test_a_spinning_script_is_blamed_and_stopped_and_the_page_is_kept(agent):
    ref = ref_in(agent.visit(SPIN), "Spin")
    assert "page's own script" in agent.fails("timeout", "click", ref=ref, timeout="2s")
    assert "Still here" in agent.do("snapshot")


def test_a_page_that_spins_as_it_loads(agent):
    url = agent.site.page("<p>Hello<script>for(;;);</script>")
    assert "page's own script" in agent.fails("timeout", "navigate", url=url, timeout="2s")
    assert_works(agent)


def test_a_page_that_spins_again_when_stopped_is_closed(agent):
    url = agent.site.page("<script>setInterval(() => { for(;;); }); for(;;);</script>")
    agent.fails("timeout", "navigate", url=url, timeout="2s")
    text = agent.visit("<p>All is well")
    assert "All is well" in text
    assert "would not respond" in text


def spin_unwatched(agent):
    """The page starts to spin between two calls."""
    go = threading.Event()
    agent.site.add("/go", lambda handler: (go.wait(), handler.reply("")))
    spin = "navigator.sendBeacon('/spinning'); for(;;);"
    agent.visit(f'<p>Calm</p><img src=/go onerror="{spin}">', wait_until="domcontentloaded")
    go.set()
    assert eventually(lambda: "/spinning" in agent.site.paths)


def test_navigating_away_from_a_spinning_page_just_works(agent):
    spin_unwatched(agent)
    assert_works(agent)


def test_evaluate_blames_a_spinning_page_rather_than_the_script(agent):
    spin_unwatched(agent)
    assert "page's own script" in agent.fails("timeout", "evaluate", fn="1", timeout="1s")
    assert "Calm" in agent.do("snapshot")


async def test_a_stuck_session_holds_up_neither_another_nor_status_nor_close(agent):
    spin_unwatched(agent)
    stuck = asyncio.ensure_future(agent.browser.aexecute("snapshot", timeout="120s"))
    await asyncio.sleep(0)
    assert_works(agent, session="other")
    assert "default" in agent.do("status")
    assert not stuck.done()
    agent.do("close")
    assert (await stuck)["code"] == "session_closed"
    assert_works(agent)


def test_an_alert_loop(agent):
    url = agent.site.page("<script>for(;;) alert('Buy now')</script>")
    assert "kept opening" in agent.fails("page_unresponsive", "navigate", url=url)
    assert_works(agent)


def test_a_confirm_loop_does_not_hold_the_agent(agent):
    text = agent.visit("<button onclick='for(;;) confirm(`Stay?`)'>Ask</button>")
    assert "Stay?" in agent.do("click", ref=ref_in(text, "Ask"))
    assert_works(agent)


def test_beforeunload_does_not_stop_a_navigation(agent):
    text = agent.visit("<button onclick='onbeforeunload = e => e.preventDefault()'>Edit</button>")
    agent.do("click", ref=ref_in(text, "Edit"))
    assert_works(agent)


def test_a_server_that_never_answers(agent, silent):
    agent.visit("<p>The earlier page")
    assert "server did not answer" in agent.fails("timeout", "navigate", url=silent, timeout="1s")
    assert "The earlier page" in agent.do("snapshot")


def test_a_server_that_stops_half_way(agent):
    over = threading.Event()

    def stall(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<p>The first half")
        over.wait()

    url = agent.site.add("/half", stall)
    assert "still loading" in agent.fails("timeout", "navigate", url=url, timeout="3s")
    assert "The first half" in agent.do("snapshot")
    over.set()


def test_endless_html_is_cut_off(agent):
    agent.configure(limits={"response_mb": 1})

    def pour(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<p>Start")
        while True:
            handler.wfile.write(b"<!--" + b"x" * 60_000 + b"-->")

    error = agent.fails("refused", "navigate", url=agent.site.add("/endless", pour))
    assert "limits.response_mb" in error
    assert_works(agent)


async def test_a_cancelled_call_is_recorded_and_frees_its_session(agent, silent):
    running = asyncio.ensure_future(agent.browser.aexecute("navigate", url=silent, timeout="120s"))
    queued = asyncio.ensure_future(agent.browser.aexecute("resize", width=300, height=300))
    assert await asyncio.to_thread(eventually, lambda: "/silent" in agent.site.paths)
    queued.cancel()
    running.cancel()
    await asyncio.wait([running, queued])
    assert_works(agent)
    cancelled = {each["action"] for each in agent.audit() if each.get("code") == "cancelled"}
    assert cancelled >= {"navigate", "resize"}


def test_a_bad_certificate(agent):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    secure = Site()
    secure._server.socket = context.wrap_socket(secure._server.socket, server_side=True)
    with secure:
        url = secure.page("<p>Forged").replace("http:", "https:")
        assert "certificate" in agent.fails("navigation_failed", "navigate", url=url)
    assert secure.paths == []
    assert_works(agent)


def test_a_redirect_loop(agent):
    url = agent.site.add("/loop", "", status=302, headers={"location": "/loop"})
    assert "too many redirects" in agent.fails("navigation_failed", "navigate", url=url)
    assert_works(agent)


def test_a_page_that_reloads_for_ever(agent):
    url = agent.site.page("<script>location.reload()</script>")
    result = agent.call("navigate", url=url, timeout="5s")
    assert result["success"] or "keeps navigating" in result["error"], result
    assert_works(agent)


def test_a_popup_storm(agent):
    agent.configure(limits={"tabs": 3})
    url = agent.site.page("<p>An advert")
    text = agent.visit(
        f"<button onclick='for (let n = 0; n < 15; n++) window.open(`{url}`)'>Win</button>"
    )
    said = agent.do("click", ref=ref_in(text, "Win"), timeout="60s")
    said += (listed := agent.do("tabs"))
    assert "limits.tabs" in said
    assert "3 open" in listed
    assert_works(agent)


def test_a_download_storm(agent):
    storm = """for (let n = 0; n < 60; n++) Object.assign(document.createElement(`a`),
        {href: window.URL.createObjectURL(new Blob([n])), download: `storm${n}.txt`}).click()"""
    agent.do("click", ref=ref_in(agent.visit(f"<button onclick='{storm}'>Get</button>"), "Get"))
    assert_works(agent)
    assert 0 < len(list((agent.folder / "downloads").glob("storm*"))) <= 20


def test_old_screenshots_are_deleted_and_other_files_are_not(agent, tmp_path):
    agent.configure(files={"screenshot_folder": str(tmp_path)})
    old, theirs = tmp_path / "page-20200101-000000-0123abcd.png", tmp_path / "holiday.png"
    for path in (old, theirs):
        path.touch()
        os.utime(path, (0, time.time() - 25 * 3600))
    assert_works(agent)
    agent.do("screenshot")
    assert (old.exists(), theirs.exists()) == (False, True)
