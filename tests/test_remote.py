"""Browsers that somebody else started, and a company's proxy. All are real, and on loopback."""

import base64
import contextlib
import os
import select
import shlex
import socket
import socketserver
import sys
import threading

import pytest
from busy38_browser.browser.executable import find_executable
from busy38_browser.browser.launching import FLAGS
from busy38_browser.config import BrowserSettings
from processes import eventually, program
from support import ref_in
from test_egress import TEST_FLAGS, WAYS_OUT, Forbidden

# As on another machine, nothing of ours is at its 127.0.0.1. It reaches the site as localhost.
FAR_AWAY = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextlib.contextmanager
def server(folder, port, protocol, *flags):
    """Yields the policy's browser section."""
    executable = folder / "chromium"
    real = shlex.join([find_executable(BrowserSettings()), *TEST_FLAGS])
    executable.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
    executable.chmod(0o700)
    if protocol == "cdp":
        command = [executable, "--headless", "--no-sandbox", f"--remote-debugging-port={port}"]
        command += [f"--user-data-dir={folder / 'remote'}", *flags, "about:blank"]
    else:
        command = [sys.executable, "-m", "playwright", "run-server", "--host", "127.0.0.1"]
        command += ["--port", port, *flags]

    def is_up():
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", port)) == 0

    with program(*command, env={**os.environ, "TMPDIR": str(folder)}):
        assert eventually(is_up)
        endpoint = f"{'http' if protocol == 'cdp' else 'ws'}://127.0.0.1:{port}/"
        yield {"endpoint": endpoint, "endpoint_protocol": protocol, "executable": str(executable)}


def assert_no_way_out(agent, **policy):
    """test_egress.py shows that each of these gets out of an unguarded browser."""
    site = agent.site
    agent.configure(network={"allow_private_hosts": [site.origin]}, **policy)
    with contextlib.closing(Forbidden()) as forbidden:
        address = f"127.0.0.1:{forbidden.port}"
        target = f"http://{address}/"
        site.add("/hop", "", status=302, headers={"location": target})
        site.add("/next", "Next")
        site.add("/worker.js", f"fetch('{target}')", headers={"content-type": "text/javascript"})
        for way, html in WAYS_OUT.items():
            session = way.replace(" ", "-")
            url = site.page(
                "<p>Hello</p>" + html.replace("TARGET", target).replace("ADDRESS", address)
            )
            replies = [agent.call("navigate", url=url, session=session)]

            def has_been_tried(replies=replies, session=session):
                replies.append(agent.call("snapshot", session=session))
                return any(sign in str(replies) for sign in ("BROWSER-005", "Gave up"))

            assert eventually(has_been_tried), (way, replies[0])
            assert not forbidden.was_reached, way
            agent.do("close", session=session)


@pytest.mark.parametrize(("protocol", "flags"), [("playwright", ["--unsafe"]), ("cdp", FLAGS)])
def test_a_remote_browser_works_is_kept_in_and_reconnects(own_agent, port, protocol, flags):
    agent, site = own_agent, own_agent.site
    with server(agent.folder, port, protocol, *flags) as remote:
        agent.configure(browser=remote)
        agent.visit("<p>Connected")
        assert_no_way_out(agent, browser=remote)

        text = agent.visit("<button onclick='this.textContent = `Pressed`'>Press</button>")
        assert "Pressed" in agent.do("click", ref=ref_in(text, "Press"))
        assert "42" in agent.do("evaluate", fn="6 * 7")
        assert agent.do("screenshot").startswith("MEDIA: ")
        saved = agent.call("download", url=site.add("/notes.txt", "notes"))
        with open(saved["path"]) as file:
            assert file.read() == "notes"
    assert "remote browser dropped" in agent.fails("connection_failed", "navigate", url=site.origin)
    with server(agent.folder, port, protocol, *flags):
        assert "Back" in agent.visit("<p>Back")


def test_a_browser_that_lacks_our_flags_needs_the_operators_word(own_agent, port):
    with server(own_agent.folder, port, "cdp", FLAGS[0]) as remote:
        own_agent.configure(browser=remote)
        assert "WebRTC" in own_agent.fails("remote_unfiltered", "navigate", url="about:blank")
        own_agent.configure(browser={**remote, "remote_network_is_filtered": True})
        assert "Hello" in own_agent.visit("<p>Hello")
        own_agent.configure(browser=remote)
        assert "settings in the policy changed" in own_agent.fails("no_page", "snapshot")


def test_a_browser_that_cannot_reach_our_proxy_needs_it_too(own_agent, other_site, port):
    agent, closed = own_agent, f"http://localhost:{own_agent.site.port}"
    with server(agent.folder, port, "cdp", FAR_AWAY) as remote:
        agent.configure(browser=remote)
        assert "cannot reach" in agent.fails("remote_unfiltered", "navigate", url="about:blank")
        filtered = {**remote, "remote_network_is_filtered": True}
        agent.configure(browser=filtered, network={"allow_private_hosts": [other_site.origin]})
        url = other_site.page(f"<p>Hello<img src={closed}/image>")
        assert "Hello" in agent.do("navigate", url=url)
        hop = other_site.add("/hop", "", status=302, headers={"location": closed})
        agent.fails("refused", "navigate", url=hop)
        assert agent.site.paths == []
        agent.configure(browser=filtered)
        agent.do("navigate", url=url)
        assert "/image" in agent.site.paths


@pytest.mark.parametrize("protocol", ["playwright", "cdp"])
def test_an_endpoints_token_is_in_no_error(own_agent, protocol):
    endpoint = f"ws://ada:hunter2@127.0.0.1:{own_agent.site.port}/hunter2?token=hunter2"
    own_agent.configure(browser={"endpoint": endpoint, "endpoint_protocol": protocol})
    error = own_agent.fails("connection_failed", "navigate", url="about:blank")
    assert f"127.0.0.1:{own_agent.site.port}" in error
    assert "hunter2" not in error + str(own_agent.audit())


@pytest.fixture
def company_proxy(site, monkeypatch):
    """An HTTP proxy that alone knows where names are, as on a closed company network."""

    async def unknown(host):
        return []

    monkeypatch.setattr("busy38_browser.guard.egress.system_resolve", unknown)

    class Tunnel(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            head = b"".join(iter(self.rfile.readline, b"\r\n"))
            if base64.b64encode(b"ada:p@ss") not in head:
                self.wfile.write(b"HTTP/1.1 407 Who are you\r\n\r\n")
                return
            proxy.asked.append(head.split()[1].decode())
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", site.port)) as origin:
                other = {origin: self.request, self.request: origin}
                with contextlib.suppress(OSError):
                    while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                        other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads, proxy.asked = True, []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_pages_come_through_an_upstream_proxy_and_the_policy_still_holds(agent, company_proxy):
    def use(password):
        address = f"http://ada:{password}@127.0.0.1:{company_proxy.server_address[1]}"
        agent.configure(
            network={"upstream_proxy": address}, guard={"blocked_domains": ["ads.test"]}
        )

    agent.site.add("/news", "<p>The news<img src='http://ads.test/banner'>")
    use("p%40ss")
    assert "The news" in agent.do("navigate", url="http://paper.test/news")
    assert set(company_proxy.asked) == {"paper.test:80"}
    use("hunter2")
    error = agent.fails("navigation_failed", "navigate", url="http://paper.test/news")
    assert "did not accept the user name and password" in error
    assert "hunter2" not in error
