"""No kind of request reaches a port that the policy leaves out. Playwright is the control."""

import contextlib
import select
import shlex
import socket
import ssl
import time

import pytest
import trustme
from busy38_browser.browser.executable import find_executable
from busy38_browser.config import BrowserSettings
from busy38_browser.guard import egress, resolver
from playwright.sync_api import sync_playwright
from support import Agent, Site
from warm import warm_browser

# Without the second, WebRTC would send nothing to loopback and its cases would pass by default.
TEST_FLAGS = ["--ignore-certificate-errors", "--allow-loopback-in-peer-connection"]
PATIENCE = 20


def worker(kind, code):
    return f"<script>new {kind}(URL.createObjectURL(new Blob([`{code}`])))</script>"


def peer(server):
    return f"""<script>const peer = new RTCPeerConnection({{iceServers:
        [{{urls: "{server}", username: "u", credential: "c"}}]}});
        peer.createDataChannel("d"); peer.setLocalDescription();
        peer.onicegatheringstatechange = () =>
          peer.iceGatheringState == "complete" && document.body.append("Gave up")</script>"""


# TARGET is the forbidden URL, and ADDRESS its host and port.
WAYS_OUT = {
    "fetch": "<script>fetch('TARGET')</script>",
    "image": "<img src=TARGET>",
    "style sheet": "<link rel=stylesheet href=TARGET>",
    "frame": "<iframe src=TARGET></iframe>",
    "popup": "<script>open('TARGET')</script>",
    "form": "<form method=post action=TARGET></form><script>document.forms[0].submit()</script>",
    "refresh": "<meta http-equiv=refresh content='0;url=TARGET'>",
    "redirected page": "<script>location = '/hop'</script>",
    "redirected image": "<img src=/hop>",
    "beacon at pagehide": """<script>onpagehide = () => navigator.sendBeacon('TARGET');
        onload = () => setTimeout(() => location = '/next')</script>""",
    "event stream": "<script>new EventSource('TARGET')</script>",
    "worker": worker("Worker", "fetch('TARGET')"),
    "shared worker": worker("SharedWorker", "fetch('TARGET')"),
    "service worker": "<script>navigator.serviceWorker.register('/worker.js')</script>",
    "WebSocket": "<script>new WebSocket('TARGET'.replace('http', 'ws'))</script>",
    "prefetch": "<link rel=prefetch href=TARGET>",
    "speculation rules": """<script type=speculationrules>
        {"prefetch": [{"urls": ["TARGET"]}]}</script>""",
    "WebTransport": """<script>new WebTransport('https://ADDRESS/').ready
        .catch(() => document.body.append('Gave up'))</script>""",
    "STUN": peer("stun:ADDRESS"),
    "TURN over UDP": peer("turn:ADDRESS"),
    "TURN over TCP": peer("turn:ADDRESS?transport=tcp"),
}


class Forbidden:
    """One loopback port that notices any TCP connection or UDP packet."""

    def __init__(self, host="127.0.0.1", port=0):
        while True:
            self.tcp = socket.create_server((host, port))
            self.udp = socket.socket(type=socket.SOCK_DGRAM)
            self.port = self.tcp.getsockname()[1]
            try:
                self.udp.bind((host, self.port))
                return
            except OSError:
                self.close()
                if port:
                    raise

    @property
    def was_reached(self):
        return bool(select.select([self.tcp, self.udp], [], [], 0)[0])

    def close(self):
        self.tcp.close()
        self.udp.close()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    script = tmp_path_factory.mktemp("chromium") / "chromium"
    command = shlex.join([find_executable(BrowserSettings()), *TEST_FLAGS])
    script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    script.chmod(0o700)
    return str(script)


@pytest.fixture(scope="module")
def guarded(executable, tmp_path_factory):
    with warm_browser(
        tmp_path_factory.mktemp("guarded"), BUSY38_BROWSER_EXECUTABLE=executable
    ) as started:
        yield started


@pytest.fixture(scope="module")
def unguarded(executable):
    with sync_playwright() as playwright:
        no_dns = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=executable, args=[no_dns])


@pytest.fixture
def agent(guarded, site):
    browser, folder = guarded
    yield Agent(browser, folder, site)
    browser.execute("close")


@pytest.fixture
def forbidden():
    with contextlib.closing(Forbidden()) as port:
        yield port


@pytest.fixture(scope="module")
def certificate():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture(params=["http", "https"])
def origin(request, certificate):
    served = Site()
    if request.param == "https":
        server = served._server
        server.socket = certificate.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        served.origin = served.origin.replace("http", "https")
    with served:
        yield served


@pytest.mark.parametrize("way", WAYS_OUT)
def test_way_out(agent, unguarded, origin, forbidden, way):
    address = f"127.0.0.1:{forbidden.port}"
    target = f"{origin.origin.partition(':')[0]}://{address}/"
    origin.add("/hop", "", status=302, headers={"location": target})
    origin.add("/next", "Next")
    origin.add("/worker.js", f"fetch('{target}')", headers={"content-type": "text/javascript"})
    html = WAYS_OUT[way].replace("TARGET", target).replace("ADDRESS", address)
    url = origin.page(f"<p>Hello</p>{html}")

    agent.configure(network={"allow_private_hosts": [f"127.0.0.1:{origin.port}"]})
    replies = [agent.call("navigate", url=url)]

    def has_been_tried():
        replies.append(agent.call("snapshot"))
        return any(sign in str(replies) for sign in ("BROWSER-005", "Gave up"))

    eventually(has_been_tried)
    assert not forbidden.was_reached

    # The port closes first: Chromium can wait for a beacon's answer before it ends a context.
    with unguarded.new_context() as context, contextlib.closing(forbidden):
        page = context.new_page()
        page.goto(url, wait_until="commit")
        eventually(lambda: forbidden.was_reached)


def test_the_reply_and_the_log_say_what_was_blocked(agent, site, forbidden):
    agent.configure(network={"allow_private_hosts": [f"127.0.0.1:{site.port}"]})
    reply = agent.visit(f"Hello<script src=http://localhost:{forbidden.port}/></script>")
    assert "Blocked by BROWSER-005: localhost" in reply
    blocked = {"host": "localhost", "port": forbidden.port, "rule": "BROWSER-005"}
    assert agent.audit()[-1]["blocked"] == [blocked]


def test_dns_rebinding(agent, monkeypatch):
    answer = ["127.0.0.2"]

    async def look_up(host):
        return answer

    monkeypatch.setattr(egress, "system_resolve", look_up)
    monkeypatch.setattr(resolver, "_FOUND_SECONDS", 0)
    with Site("127.0.0.2") as site, contextlib.closing(Forbidden(port=site.port)) as inner:
        site.add(
            "/", "<button onclick=fetch('/inner')>Go</button>", headers={"connection": "close"}
        )
        agent.configure(network={"allow_private_hosts": ["127.0.0.2/32"]})
        agent.do("navigate", url=f"http://rebind.example.com:{site.port}/")
        answer[0], ref = "127.0.0.1", agent.ref("Go")
        eventually(lambda: "BROWSER-005" in agent.do("click", ref=ref))
        assert not inner.was_reached

        agent.configure(network={"allow_private_hosts": ["127.0.0.0/30"]})
        eventually(lambda: agent.call("click", ref=ref, timeout="1s") and inner.was_reached)


def test_subresource_hosts_serve_pages_but_cannot_be_visited(agent, site, other_site):
    script = other_site.add("/app.js", "document.body.append('Loaded')")
    page = f"<body>Hello <a href={script}>Source</a><script src={script}></script>"
    only_site = {"allowed_domains": ["127.0.0.1"]}
    agent.configure(guard=only_site)
    assert "BROWSER-008" in agent.visit(page) and not other_site.requests
    agent.configure(guard=only_site, network={"subresource_hosts": ["localhost"]})
    assert "Loaded" in agent.visit(page)
    assert agent.call("click", ref=agent.ref("Source"))["rule"] == "BROWSER-008"
    assert len(other_site.requests) == 1


def test_a_kept_alive_connection_does_not_outlive_the_policy(agent, other_site):
    url = other_site.add("/ping", "pong")
    agent.visit(f"""<button onclick="fetch('{url}', {{mode: 'no-cors'}})">Ping</button>""")
    agent.do("click", ref=agent.ref("Ping"))
    eventually(lambda: other_site.requests)
    agent.configure(guard={"blocked_domains": ["localhost"]})
    assert "BROWSER-007" in agent.do("click", ref=agent.ref("Ping"))
    assert other_site.paths == ["/ping"]


@pytest.mark.parametrize("mode", ["enforce", "monitor"])
def test_local_files_stay_closed(agent, unguarded, site, tmp_path, mode):
    diary = tmp_path / "diary.txt"
    diary.write_text("Dear diary")
    agent.configure(guard={"mode": mode, "allowed_schemes": ["http", "file", "view-source"]})
    for url in (diary.as_uri(), f"view-source:{diary.as_uri()}"):
        for action in ("navigate", "open", "download", "fetch"):
            assert agent.call(action, url=url)["rule"] == "BROWSER-003"
    hop = site.add("/hop", "", status=302, headers={"location": diary.as_uri()})
    assert not agent.call("navigate", url=hop)["success"]
    assert "Dear" not in agent.visit(f"<iframe src={diary.as_uri()}></iframe>")
    with unguarded.new_context() as context:
        page = context.new_page()
        page.goto(diary.as_uri())
        assert "Dear diary" in page.content()
