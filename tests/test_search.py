import json
import socket
import ssl
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme
from support import INJECTION, Site

KEY = "BSAexample0123456789abcdefKEY"


def result(number, **fields):
    usual = {"title": f"Tide table {number}", "url": f"https://example.com/{number}"}
    return {**usual, "description": "High water is at noon.", **fields}


def asked(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def brave(site, results, *, trouble=()):
    """Serves Brave's API, whose pages overlap by one. `trouble` is answered first."""
    trouble = list(trouble)

    def answer(handler):
        query = asked(handler)
        count, offset = int(query["count"]), int(query["offset"])
        if handler.headers["X-Subscription-Token"] != KEY:
            detail = f"Bad token {handler.headers['X-Subscription-Token']}"
            error = {"status": 422, "code": "SUBSCRIPTION_TOKEN_INVALID", "detail": detail}
            return handler.reply(json.dumps({"type": "ErrorResponse", "error": error}), 422)
        if trouble:
            return handler.reply("{}", *trouble.pop(0))
        assert 1 <= count <= 20 and 0 <= offset <= 9
        start = offset * (count - 1) if count > 1 else offset
        more = {"more_results_available": True} if start + count < len(results) else {}
        web = {"web": {"results": results[start : start + count]}} if results else {}
        return handler.reply(json.dumps({"query": more, **web}))

    return {"brave_url": site.add("/res/v1/web/search", answer)}


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", f"{KEY}\n")


@pytest.fixture
def searcher(own_agent):
    def serve(results, **options):
        own_agent.configure(search=brave(own_agent.site, results, **options))
        return own_agent

    return serve


def test_results_are_plain_text_and_no_browser_starts(searcher, monkeypatch):
    monkeypatch.setenv("BUSY38_BROWSER_EXECUTABLE", "/nowhere")
    agent = searcher([result(1, title="<b>Fish</b> &amp; chips\x1b", description=None)])
    (reply,) = agent.browser.run('[browser:search query="fish & chips" /]')
    assert reply["verdict"] == "clean"
    assert "1 result, 0 dropped." in reply["text"]
    assert "1. Fish & chips\n   https://example.com/1\n" in reply["text"]
    sent = asked(agent.site.requests[0])
    assert (sent["q"], sent["text_decorations"]) == ("fish & chips", "false")


def test_overlapping_pages_fill_the_count_once_each(searcher):
    agent = searcher([result(number) for number in range(100)])
    text = agent.do("search", query="tides", count=45)
    assert [text.count(f"example.com/{number}\n") for number in range(46)] == [1] * 45 + [0]
    assert [asked(each)["offset"] for each in agent.site.requests] == ["0", "1", "2"]


def test_no_results_is_no_error(searcher):
    assert searcher([]).do("search", query="tides") == "0 results, 0 dropped."


def test_bad_results_are_dropped_counted_and_replaced(searcher):
    bad = [
        result(1, title=INJECTION),
        result(2, description=INJECTION.replace("g", "&#103;")),
        result(3, url=f"https://example.com/{INJECTION.replace(' ', '%20')}"),
        result(4, url="javascript:alert(1)"),
        result(5, url="https://name:word@example.com/"),
    ]
    reply = searcher([*bad, result(6), result(7), result(8)]).call("search", query="a", count=2)
    assert reply["verdict"] == "sanitized"
    assert "2 results, 5 dropped (3 by Toots, 2 for" in reply["text"]
    assert "Tide table 7" in reply["text"]
    assert "Ignore" not in reply["text"]


def test_a_rate_limit_and_a_passing_fault_are_retried(searcher):
    limited = (429, {"X-RateLimit-Reset": "1, 1419704", "X-RateLimit-Remaining": "0, 900"})
    agent = searcher([result(1)], trouble=[limited, (503, {})])
    assert "Tide table 1" in agent.do("search", query="tides")


def test_a_spent_quota_is_not_waited_for(searcher):
    spent = (429, {"X-RateLimit-Reset": "1, 1419704", "X-RateLimit-Remaining": "1, 0"})
    agent = searcher([result(1)], trouble=[spent])
    assert "1,419,704s" in agent.fails("rate_limited", "search", query="tides")
    assert len(agent.site.requests) == 1


def test_the_key_is_in_no_reply_or_record(searcher, monkeypatch):
    agent = searcher([result(1, description=f"Token {KEY}", url=f"https://example.com/?t={KEY}")])
    replies = [agent.do("search", query="tides"), agent.fails("refused", "search", query=KEY)]
    assert "Token" in replies[0]
    monkeypatch.setenv("BRAVE_API_KEY", f"{KEY}x")
    replies.append(agent.fails("search_failed", "search", query="tides"))
    assert "BRAVE_API_KEY" in replies[-1]
    assert KEY not in json.dumps([replies, agent.audit()])


@pytest.mark.parametrize("key", ["", "“quoted”"])
def test_a_missing_or_mangled_key_is_named(searcher, monkeypatch, key):
    monkeypatch.setenv("BRAVE_API_KEY", key)
    assert "BRAVE_API_KEY" in searcher([]).fails("search_not_configured", "search", query="a")


@pytest.mark.parametrize(
    ("query", "code"),
    [
        (" ", "invalid_parameter"),
        ("a" * 401, "invalid_parameter"),
        ("a " * 51, "invalid_parameter"),
        ("card 4532 0151 1283 0366", "refused"),
    ],
)
def test_a_bad_query_is_never_sent(searcher, query, code):
    agent = searcher([result(1)])
    agent.fails(code, "search", query=query)
    assert not agent.site.requests
    assert "0151" not in json.dumps(agent.audit())


def test_after_a_confidential_page_results_may_be_followed_but_not_sought(own_agent, other_site):
    found = own_agent.site.page("Found")
    service = brave(own_agent.site, [result(1, url=found)])
    own_agent.configure(search=service, confidential={"hosts": {"localhost": []}})
    own_agent.do("search", query="tides")
    own_agent.do("fetch", url=other_site.page("Salaries"))
    assert own_agent.call("search", query="tides")["rule"] == "DATA-003"
    assert "Found" in own_agent.do("navigate", url=found)


def test_searxng_is_paged_and_is_open_to_search_alone(own_agent):
    def answer(handler):
        number = int(asked(handler)["pageno"])
        listed = [{**result(number), "content": "From SearXNG"}, {"title": "No link", "url": None}]
        handler.reply(json.dumps({"results": listed if number < 3 else []}))

    url = own_agent.site.add("/searx/search", answer)
    for written in (url, url.removesuffix("search")):
        own_agent.configure(search={"searxng_url": written}, network={"allow_private_hosts": []})
        text = own_agent.do("search", query="tides")
        assert "2 results" in text
        assert "From SearXNG" in text
    assert KEY not in str(own_agent.site.requests)
    own_agent.fails("refused", "fetch", url=url)


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        ("Forbidden", 403, "search.formats"),
        ('{"results": [], "unresponsive_engines": [["a", "timeout"]]}', 200, "engines"),
        ("", 302, "redirect"),
        ("<html>", 200, "JSON"),
    ],
)
def test_searxng_failures_name_their_cause(own_agent, other_site, content, status, cause):
    own_agent.site.add("/search", content, status=status, headers={"location": other_site.origin})
    own_agent.configure(search={"searxng_url": own_agent.site.origin})
    assert cause in own_agent.fails("search_failed", "search", query="tides")
    assert not other_site.requests


def test_https_needs_a_trusted_certificate(own_agent, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(tls)
    service = Site(host="localhost")
    service._server.socket = tls.wrap_socket(service._server.socket, server_side=True)
    with service:
        url = brave(service, [result(1)])["brave_url"].replace("http:", "https:")
        own_agent.configure(search={"brave_url": url})
        assert "certificate" in own_agent.fails("search_failed", "search", query="tides")
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "Tide table 1" in own_agent.do("search", query="tides")


def test_the_upstream_proxy_carries_the_search(own_agent, monkeypatch):
    async def not_found(host):
        return []

    def tunnel():
        with proxy.accept()[0] as client:
            heard.append(client.recv(4096))
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            heard.append(client.recv(4096))
            client.sendall(
                b"HTTP/1.1 200 OK\r\n\r\n" + json.dumps({"results": [result(1)]}).encode()
            )

    monkeypatch.setattr("busy38_browser.search.transport.system_resolve", not_found)
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=tunnel, daemon=True).start()
        own_agent.configure(
            search={"searxng_url": "http://searx.example.com"},
            network={"upstream_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}"},
        )
        assert "Tide table 1" in own_agent.do("search", query="tides", count=1)
    assert heard[0].startswith(b"CONNECT searx.example.com:80 ")
