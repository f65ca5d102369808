"""At a limit a call works; past it the refusal names the limit, and the next call works."""

import asyncio
import gzip

import psutil
from support import ref_in


def test_response_bytes(agent):
    agent.configure(limits={"response_mb": 1})
    for _ in range(3):  # together they pass the limit, on one connection
        assert "The end" in agent.visit(f"<!--{'x' * 600_000}--><p>The end")
    url = agent.site.page(f"<p>The start<!--{'x' * 3_000_000}--><p>The end")
    assert "limits.response_mb" in agent.fails("refused", "navigate", url=url)
    assert "Small" in agent.visit("<p>Small")


def test_elements_even_from_a_small_compressed_response(agent):
    agent.configure(limits={"elements": 1000})
    assert "Few" in agent.visit("<p>Few" + "<i></i>" * 900)
    packed = gzip.compress(b"<p>Many" + b"<i></i>" * 100_000)
    url = agent.site.add("/many", packed, headers={"content-encoding": "gzip"})
    before = psutil.Process().memory_info().rss
    assert "limits.elements" in agent.fails("too_many_elements", "navigate", url=url)
    assert psutil.Process().memory_info().rss - before < 50 * 2**20
    assert "Small" in agent.visit("<p>Small")


def test_frames(agent):
    agent.configure(limits={"frames": 2})
    text = agent.visit("".join(f"<iframe srcdoc='<p>Panel {n}'></iframe>" for n in range(5)))
    assert text.count("Panel") == 2
    assert "3 frame" in text


def test_tabs_follow_a_changed_limit(agent):
    url = agent.site.page("<a href=? target=_blank>More</a>")
    agent.do("navigate", url=url)
    text = agent.do("open", url=url)
    agent.configure(limits={"tabs": 2})
    assert "limits.tabs" in agent.fails("limit_reached", "open", url=url)
    assert "limits.tabs" in agent.do("click", ref=ref_in(text, "More"))
    agent.do("close", tab=1)
    agent.do("open", url=url)


async def test_sessions_even_when_they_start_together(own_agent):
    own_agent.configure(limits={"sessions": 2})
    call = own_agent.browser.aexecute
    results = await asyncio.gather(*(call("navigate", url="about:blank", session=n) for n in "abc"))
    assert [each.get("code") for each in results] == [None, None, "limit_reached"]
    assert "limits.sessions" in results[2]["error"]
    own_agent.do("close", session="a")
    own_agent.do("navigate", url="about:blank", session="c")


def test_cheatcode_length(agent):
    [result] = agent.browser.run(f'[browser:find text="{"x" * 20_000_000}" /]')
    assert result["code"] == "malformed_cheatcode"
    assert "200,000" in result["error"]
    assert "200,000" in agent.fails("invalid_parameter", "find", text="x" * 20_000_000)


def test_script_size(agent):
    agent.configure(limits={"script_chars": 100})
    agent.visit("<p>Hello")
    assert "42" in agent.do("evaluate", fn="42".ljust(100))
    assert "limits.script_chars" in agent.call("evaluate", fn="1+" * 50 + "1")["error"]
